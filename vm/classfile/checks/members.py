"""Checks of fields (JVMS 4.5) and methods (JVMS 4.6)."""

from __future__ import annotations

from pyjava.vm.classfile import format, model
from pyjava.vm.classfile.checks import names
from pyjava.vm.classfile.checks.attributes import IN_FIELD, IN_METHOD, checked_attributes, read_whole
from pyjava.vm.classfile.checks.code import check_code
from pyjava.vm.classfile.checks.flags import check_field_flags, check_method_flags
from pyjava.vm.classfile.checks.subject import Subject
from pyjava.vm.classfile.descriptors import slot_count, split_method_descriptor
from pyjava.vm.classfile.model import ACC_ABSTRACT, ACC_INTERFACE, ACC_NATIVE, ACC_STATIC, CLASS, UTF8, ClassFileError
from pyjava.vm.classfile.parser import RawMember, method_flags

MAX_ARGUMENT_SLOTS = 255

# JVMS table 4.7.2-A
_CONSTANT_TAGS = {"J": model.LONG, "F": model.FLOAT, "D": model.DOUBLE} | dict.fromkeys("BCISZ", model.INTEGER)
_IN_INSTANCE_FIELD = IN_FIELD._replace(
    known={name: since for name, since in IN_FIELD.known.items() if name != "ConstantValue"}
)


def check_members(subject: Subject, fields: list[RawMember], methods: list[RawMember]) -> None:
    _check_distinct(subject, "field", [_check_field(subject, field) for field in fields])
    _check_distinct(subject, "method", [_check_method(subject, method) for method in methods])


def _check_distinct(subject: Subject, kind: str, members: list[tuple[str, str]]) -> None:
    seen = set()
    for member in members:
        if member in seen:
            raise subject.error(f'Duplicate {kind} name "{member[0]}" with signature "{member[1]}"')
        seen.add(member)


def _check_field(subject: Subject, field: RawMember) -> tuple[str, str]:
    flags, name_index, descriptor_index, attributes = field
    check_field_flags(subject, flags)
    name = subject.text(UTF8, name_index, "Invalid constant pool index {} for field name")
    names.check_field_name(subject, name)
    descriptor = subject.text(UTF8, descriptor_index, "Invalid constant pool index {} for field signature")
    names.check_field_descriptor(subject, name, descriptor)
    found = checked_attributes(subject, attributes, IN_FIELD if flags & ACC_STATIC else _IN_INSTANCE_FIELD)
    if "ConstantValue" in found:
        _check_constant_value(subject, descriptor, found["ConstantValue"])
    return name, descriptor


def _check_constant_value(subject: Subject, descriptor: str, info: bytes) -> None:
    if len(info) != 2:
        raise subject.error(f"Invalid ConstantValue field attribute length {len(info)}")
    index = int.from_bytes(info)
    if not 0 < index < len(subject.pool):
        raise subject.error(f"Bad initial value index {index} in ConstantValue attribute")
    if descriptor.startswith("["):
        raise subject.error(f"Unable to set initial value {index}")
    if descriptor.startswith("L"):
        if descriptor != "Ljava/lang/String;" or not subject.is_a(model.STRING, index):
            raise subject.error("Bad string initial value")
    elif not subject.is_a(_CONSTANT_TAGS[descriptor], index):
        raise subject.error("Inconsistent constant value type")


def _check_method(subject: Subject, method: RawMember) -> tuple[str, str]:
    flags, name_index, descriptor_index, attributes = method
    name = subject.text(UTF8, name_index, "Illegal constant pool index {} for method name")
    names.check_method_name(subject, name)
    descriptor = subject.text(UTF8, descriptor_index, "Illegal constant pool index {} for method signature")
    check_method_flags(subject, name, flags)
    if name[0] == "<":
        _check_initialiser(subject, name, descriptor)
        flags = method_flags(flags, name, subject.major)
    names.check_method_descriptor(subject, name, descriptor)
    argument_slots = sum(map(slot_count, split_method_descriptor(descriptor)[0])) + (not flags & ACC_STATIC)
    if argument_slots > MAX_ARGUMENT_SLOTS:
        raise subject.error("Too many arguments in method signature")

    found = checked_attributes(subject, attributes, IN_METHOD)
    if flags & (ACC_NATIVE | ACC_ABSTRACT):
        if "Code" in found:
            raise subject.error("Code attribute in native or abstract methods")
    elif "Code" in found:
        check_code(subject, found["Code"], argument_slots)
    else:
        raise subject.error("Absent Code attribute in method that is not native or abstract")
    if "Exceptions" in found:
        wrong_length = "Exceptions attribute has wrong length"
        for index in read_whole(subject, format.class_indices, found["Exceptions"], wrong_length):
            subject.text(CLASS, index, "Exception name has bad type at constant pool {}")
    # Reflection checks the names and flags of parameters when it is asked for them.
    parameters = found.get("MethodParameters")
    if parameters is not None and (not parameters or len(parameters) != 1 + 4 * parameters[0]):
        raise ClassFileError(f"Invalid MethodParameters method attribute length {len(parameters)} in class file")
    return name, descriptor


def _check_initialiser(subject: Subject, name: str, descriptor: str) -> None:
    """JVMS 2.9"""
    if name == "<init>" and subject.flags & ACC_INTERFACE:
        raise ClassFileError(f"Interface cannot have a method named <init>, class file {subject.name}")
    if not descriptor.endswith("V") or (name == "<clinit>" and subject.major >= 51 and descriptor != "()V"):
        raise names.illegal_descriptor(subject, "Method", name, descriptor)
