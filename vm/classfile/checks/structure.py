"""Reads an untrusted class file part by part, and checks each part before it reads the next (JVMS 4.1)."""

from __future__ import annotations

import struct
from io import BytesIO
from typing import Any

from pyjava.vm.classfile import format, model
from pyjava.vm.classfile.checks.class_attributes import check_class_attributes
from pyjava.vm.classfile.checks.constants import checked_pool
from pyjava.vm.classfile.checks.flags import check_class_flags
from pyjava.vm.classfile.checks.members import check_members
from pyjava.vm.classfile.checks.subject import Subject
from pyjava.vm.classfile.field_types import UnknownTagError, read
from pyjava.vm.classfile.model import CLASS, ClassFile, ClassFileError
from pyjava.vm.classfile.parser import CLASS_FLAGS, ClassBuilder

OLDEST_MAJOR = 45
PREVIEW_MINOR = 0xFFFF
_FIRST_MAJOR_WITH_PREVIEWS = 56
_OBJECT = "java/lang/Object"


def parse_checked(data: bytes, name: str | None, max_major: int, preview: bool) -> ClassFile:
    """Parse any bytes, or raise ClassFileError. `name`, the class that was asked for, is only used in messages."""
    subject = Subject(name)
    stream = BytesIO(data)
    try:
        magic, minor, subject.major = read(format.header, stream)
        if magic != format.MAGIC:
            raise subject.error(f"Incompatible magic value {magic}")
        _check_version(subject, minor, max_major, preview)
        if data[8:10] == b"\0\0":
            raise subject.error("Illegal constant pool size 0")
        subject.pool = checked_pool(subject, read(format.constant_pool, stream))
        declaration = read(format.declaration, stream)
        _check_declaration(subject, declaration)
        fields, methods, attributes = body = read(format.body, stream)
        check_members(subject, fields, methods)
        check_class_attributes(subject, attributes)
    except struct.error:
        raise ClassFileError("Truncated class file") from None
    except UnknownTagError as error:
        raise subject.error(f"Unknown constant tag {error}") from None
    if stream.tell() != len(data):
        raise ClassFileError(f"Extra bytes at the end of class file {subject.name}")
    class_file = ClassBuilder(minor, subject.major, subject.pool).class_file(declaration, body)
    if subject.flags & model.ACC_INTERFACE and class_file.super_name not in (_OBJECT, None):
        raise subject.error("Interfaces must have java.lang.Object as superclass")
    if _nests_in_a_circle(class_file):
        del class_file.attributes["InnerClasses"]  # as HotSpot does, so that reflection cannot loop for ever
    return class_file


def _check_version(subject: Subject, minor: int, max_major: int, preview: bool) -> None:
    name, major = subject.name, subject.major
    version = f"(class file version {major}.{minor})"
    if major < OLDEST_MAJOR:
        message = f"{name} {version} was compiled with an invalid major version"
    elif major > max_major:
        message = (
            f"{name} has been compiled by a more recent version of the Java Runtime {version}, "
            f"this version of the Java Runtime only recognizes class file versions up to {max_major}.0"
        )
    elif major < _FIRST_MAJOR_WITH_PREVIEWS or minor == 0:
        return
    elif minor != PREVIEW_MINOR:
        message = f"{name} {version} was compiled with an invalid non-zero minor version"
    elif major != max_major:
        message = (
            f"{name} {version} was compiled with preview features that are unsupported. This version of the "
            f"Java Runtime only recognizes preview features for class file version {max_major}.{PREVIEW_MINOR}"
        )
    elif preview:
        return
    else:
        message = f"Preview features are not enabled for {name} {version}. Try running with '--enable-preview'"
    raise ClassFileError(message, "java/lang/UnsupportedClassVersionError")


def _check_declaration(subject: Subject, declaration: tuple[Any, ...]) -> None:
    subject.flags, this_index, super_index, interface_indices = declaration
    check_class_flags(subject, subject.flags, CLASS_FLAGS)
    for entry in subject.pool:
        if entry[0] >= model.MODULE:  # only a module descriptor may have these, and one was refused just above
            raise subject.error(f"Unknown constant tag {entry[0]}")
    name = subject.text(CLASS, this_index, "Invalid this class index {} in constant pool")
    if name.startswith("["):
        raise subject.error("Bad class name")
    subject.name = name
    if (super_index or name != _OBJECT) and subject.text(CLASS, super_index, "Invalid superclass index {}")[0] == "[":
        raise subject.error("Bad superclass name")
    interfaces = set()
    for index in interface_indices:
        interface = subject.text(CLASS, index, "Interface name has bad constant pool index {}")
        if interface.startswith("["):
            raise subject.error("Bad interface name")
        if interface in interfaces:
            raise subject.error(f'Duplicate interface name "{interface}"')
        interfaces.add(interface)
    if interfaces and name == _OBJECT:
        raise subject.error("java.lang.Object cannot implement an interface")


def _nests_in_a_circle(class_file: ClassFile) -> bool:
    pool = class_file.pool
    entries = class_file.attributes.get("InnerClasses", ())
    outer_of = {pool[inner][1]: pool[outer][1] for inner, outer, _, _ in entries if outer}
    while outer_of:
        inner, outer = outer_of.popitem()
        chain = {inner}
        while outer in outer_of:
            chain.add(outer)
            outer = outer_of.pop(outer)
        if outer in chain:
            return True
    return False
