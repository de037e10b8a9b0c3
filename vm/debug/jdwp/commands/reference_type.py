"""The ReferenceType set."""

from __future__ import annotations

from typing import Any

from pyjava.vm.classes.java_class import LOADED, JavaClass
from pyjava.vm.classes.members import Field, Method
from pyjava.vm.classfile import modified_utf8
from pyjava.vm.classfile.model import ACC_SUPER, ACC_SYNTHETIC
from pyjava.vm.debug.jdwp.commands.table import command
from pyjava.vm.debug.jdwp.constants import Error, require
from pyjava.vm.debug.jdwp.descriptions import prepared_types, signature_of, status_of
from pyjava.vm.debug.jdwp.encoding import counted, tagged_type
from pyjava.vm.debug.jdwp.pool_bytes import pool_bytes
from pyjava.vm.debug.jdwp.values import Value, read_field
from pyjava.vm.heap.objects import JavaObject

SET = 2

_SYNTHETIC = -0x10000000  # the top four bits


@command(SET, 1)
def signature(klass: JavaClass) -> str:
    return signature_of(klass)


@command(SET, 13)
def signature_with_generic(klass: JavaClass) -> tuple[str, str]:
    return signature_of(klass), klass.attributes.get("Signature", "")


@command(SET, 2)
def class_loader(klass: JavaClass) -> JavaObject | None:
    return klass.loader.object


@command(SET, 3)
def modifiers(klass: JavaClass) -> int:
    return klass.modifiers | klass.flags & ACC_SUPER


def _members(klass: JavaClass, members: dict[Any, Any], with_generic: bool) -> list[Any]:
    require(klass.state != LOADED, Error.CLASS_NOT_PREPARED)
    return [_describe(each, with_generic) for each in members.values()]


def _describe(member: Field | Method, with_generic: bool) -> tuple[Any, ...]:
    generic = [member.attributes.get("Signature", "")] if with_generic else []
    flags = member.flags | (_SYNTHETIC if member.flags & ACC_SYNTHETIC else 0)
    return member, member.name, member.descriptor, *generic, flags


@command(SET, 4)
def fields(klass: JavaClass) -> list[Any]:
    return _members(klass, klass.fields, with_generic=False)


@command(SET, 14)
def fields_with_generic(klass: JavaClass) -> list[Any]:
    return _members(klass, klass.fields, with_generic=True)


@command(SET, 5)
def methods(klass: JavaClass) -> list[Any]:
    return _members(klass, klass.methods, with_generic=False)


@command(SET, 15)
def methods_with_generic(klass: JavaClass) -> list[Any]:
    return _members(klass, klass.methods, with_generic=True)


@command(SET, 6)
def get_values(klass: JavaClass, wanted: list[Field]) -> list[Value]:
    require(all(each.is_static and each.owner in klass.supertypes for each in wanted), Error.INVALID_FIELDID)
    return [read_field(each, None) for each in wanted]


@command(SET, 7)
def source_file(klass: JavaClass) -> str:
    require("SourceFile" in klass.attributes, Error.ABSENT_INFORMATION)
    return str(klass.attributes["SourceFile"])


@command(SET, 8)
def nested_types(klass: JavaClass) -> list[Any]:
    """The members and local classes that are directly in it, which compilers name `Outer$Member` and `Outer$1Local`."""
    outer = klass.name + "$"
    found = [each for each in prepared_types(klass.vm) if each.loader is klass.loader and each.name.startswith(outer)]
    names = [each.name.removeprefix(outer) for each in found]
    return [
        tagged_type(each) for each, name in zip(found, names, strict=True) if "$" not in name and not name.isdigit()
    ]


@command(SET, 9)
def status(klass: JavaClass) -> int:
    return status_of(klass)


@command(SET, 10)
def interfaces(klass: JavaClass) -> list[JavaClass]:
    return [] if klass.component else list(klass.interfaces)


@command(SET, 11)
def class_object(klass: JavaClass) -> JavaObject:
    return klass.mirror


@command(SET, 12)
def source_debug_extension(klass: JavaClass) -> str:
    require("SourceDebugExtension" in klass.attributes, Error.ABSENT_INFORMATION)
    data: bytes = klass.attributes["SourceDebugExtension"]
    try:
        return modified_utf8.decode(data)
    except UnicodeDecodeError:  # the format checks leave this attribute alone
        return data.decode(errors="replace")


@command(SET, 17)
def class_file_version(klass: JavaClass) -> tuple[int, int]:
    require(not klass.component and not klass.is_primitive, Error.ABSENT_INFORMATION)
    return klass.pool.file.major_version, klass.pool.file.minor_version


@command(SET, 18)
def constant_pool(klass: JavaClass) -> tuple[int, bytes]:
    require(not klass.component and not klass.is_primitive, Error.ABSENT_INFORMATION)
    return len(klass.pool.entries), counted(pool_bytes(klass.pool.entries))


@command(SET, 19)
def module(klass: JavaClass) -> JavaObject | None:
    return klass.module.object
