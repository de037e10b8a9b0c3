"""Checks of the attributes that only a class has (JVMS 4.7)."""

from __future__ import annotations

from collections.abc import Callable
from io import BytesIO

from pyjava.vm.classfile import format, model
from pyjava.vm.classfile.checks import names
from pyjava.vm.classfile.checks.attributes import IN_CLASS, IN_COMPONENT, checked_attributes, read_whole
from pyjava.vm.classfile.checks.flags import check_class_flags
from pyjava.vm.classfile.checks.subject import Subject
from pyjava.vm.classfile.field_types import read
from pyjava.vm.classfile.model import CLASS, UTF8, ClassFileError
from pyjava.vm.classfile.parser import INNER_CLASS_FLAGS, RawAttributes

# JVMS table 4.4-C
_LOADABLE = frozenset(
    {model.INTEGER, model.FLOAT, model.LONG, model.DOUBLE, CLASS, model.STRING}
    | {model.METHOD_HANDLE, model.METHOD_TYPE, model.DYNAMIC}
)


def check_class_attributes(subject: Subject, raw: RawAttributes) -> None:
    found = checked_attributes(subject, raw, IN_CLASS)
    nest_attributes = [name for name in found if name in ("NestHost", "NestMembers")]
    if len(nest_attributes) == 2:
        raise subject.error(f"Conflicting {' and '.join(nest_attributes)} attributes")
    for name, info in found.items():
        if name in _COUNTED and info is raw[-1][1]:
            read(_COUNTED[name], BytesIO(info))  # HotSpot goes by the counts, and so meets the end of the file
        if name in _CHECKS:
            _CHECKS[name](subject, info)
    if "BootstrapMethods" not in found and _bootstrap_methods_needed(subject):
        raise subject.error("Missing BootstrapMethods attribute")


def _check_source_file(subject: Subject, info: bytes) -> None:
    index = read_whole(subject, format.pool_index, info, "Wrong SourceFile attribute length")
    subject.text(UTF8, index, "Invalid SourceFile attribute at constant pool index {}")


def _check_inner_classes(subject: Subject, info: bytes) -> None:
    if subject.major >= 49:
        entries = read_whole(subject, format.inner_classes, info, "Wrong InnerClasses attribute length")
    else:
        entries = read(format.inner_classes, BytesIO(info))
    for inner, outer, name, flags in entries:
        subject.text(CLASS, inner, "inner_class_info_index {} has bad constant type")
        if outer and subject.text(CLASS, outer, "outer_class_info_index {} has bad constant type").startswith("["):
            raise subject.error("Outer class is an array class")
        if name:
            subject.text(UTF8, name, "inner_name_index {} has bad constant type")
        if inner == outer:
            raise subject.error("Class is both outer and inner class")
        check_class_flags(subject, flags, INNER_CLASS_FLAGS)
    if subject.major >= 49 and len({(*entry[:3], entry[3] & INNER_CLASS_FLAGS) for entry in entries}) < len(entries):
        raise subject.error("Duplicate entry in InnerClasses attribute")


def _check_enclosing_method(subject: Subject, info: bytes) -> None:
    wrong_length = f"Wrong EnclosingMethod attribute length {len(info)}"
    class_index, method_index = read_whole(subject, format.enclosing_method, info, wrong_length)
    if not class_index:
        raise subject.error("Invalid class index in EnclosingMethod attribute")
    subject.text(CLASS, class_index, "Invalid or out-of-bounds class index in EnclosingMethod attribute")
    if method_index and not subject.is_a(model.NAME_AND_TYPE, method_index):
        raise subject.error("Invalid or out-of-bounds method index in EnclosingMethod attribute")


def _bootstrap_methods_needed(subject: Subject) -> int:
    dynamic = (model.DYNAMIC, model.INVOKE_DYNAMIC)
    return max([entry[1] + 1 for entry in subject.pool if entry[0] in dynamic], default=0)


def _check_bootstrap_methods(subject: Subject, info: bytes) -> None:
    if len(info) < 2:
        raise subject.error(f"Invalid BootstrapMethods attribute length {len(info)}")
    if int.from_bytes(info[:2]) < _bootstrap_methods_needed(subject):
        raise subject.error("Short length on BootstrapMethods")
    pool = subject.pool
    for method, arguments in read_whole(subject, format.bootstrap_methods, info, "Bad length on BootstrapMethods"):
        if not subject.is_a(model.METHOD_HANDLE, method):
            raise subject.error(f"bootstrap_method_index {method} has bad constant type")
        for index in arguments:
            if index >= len(pool) or pool[index][0] not in _LOADABLE:
                raise subject.error(f"argument_index {index} has bad constant type")


def _check_nest_host(subject: Subject, info: bytes) -> None:
    index = read_whole(subject, format.pool_index, info, "Wrong NestHost attribute length")
    subject.text(CLASS, index, "Nest-host class_info_index {} has bad constant type")


def _check_nest_members(subject: Subject, info: bytes) -> None:
    for index in read_whole(subject, format.class_indices, info, "Wrong NestMembers attribute length"):
        subject.text(CLASS, index, "Nest member class_info_index {} has bad constant type")


def _check_record(subject: Subject, info: bytes) -> None:
    components = read_whole(subject, format.record, info, "Record attribute has wrong length")
    for name_index, descriptor_index, attributes in components:
        name = subject.text(UTF8, name_index, "Invalid constant pool index {} for name in Record attribute")
        names.check_field_name(subject, name)
        problem = "Invalid constant pool index {} for descriptor in Record attribute"
        names.check_field_descriptor(subject, name, subject.text(UTF8, descriptor_index, problem))
        checked_attributes(subject, attributes, IN_COMPONENT)


def _check_permitted_subclasses(subject: Subject, info: bytes) -> None:
    if subject.flags & model.ACC_FINAL:
        raise ClassFileError(f"PermittedSubclasses attribute in final class file {subject.name}")
    for index in read_whole(subject, format.class_indices, info, "Wrong PermittedSubclasses attribute length"):
        subject.text(CLASS, index, "Permitted subclass class_info_index {} has bad constant type")


_COUNTED = {
    "InnerClasses": format.inner_classes,
    "NestMembers": format.class_indices,
    "PermittedSubclasses": format.class_indices,
    "Record": format.record,
}
_CHECKS: dict[str, Callable[[Subject, bytes], None]] = {
    "BootstrapMethods": _check_bootstrap_methods,
    "EnclosingMethod": _check_enclosing_method,
    "InnerClasses": _check_inner_classes,
    "NestHost": _check_nest_host,
    "NestMembers": _check_nest_members,
    "PermittedSubclasses": _check_permitted_subclasses,
    "Record": _check_record,
    "SourceFile": _check_source_file,
}
