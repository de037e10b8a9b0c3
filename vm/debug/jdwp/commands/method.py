"""The Method set."""

from __future__ import annotations

from struct import iter_unpack
from typing import Annotated, Any

from pyjava.vm.classes.java_class import JavaClass
from pyjava.vm.classes.members import Method
from pyjava.vm.classfile.bytecode import local_variables
from pyjava.vm.classfile.descriptors import slot_count, split_method_descriptor
from pyjava.vm.classfile.model import ACC_NATIVE, Code
from pyjava.vm.debug.jdwp.commands.table import command
from pyjava.vm.debug.jdwp.constants import Error, Refusal, require
from pyjava.vm.debug.jdwp.encoding import counted, long
from pyjava.vm.debug.jdwp.reader import Reader

SET = 6


def _code_of(method: Method) -> Code:
    if code := method.code:
        return code
    raise Refusal(Error.NATIVE_METHOD if method.flags & ACC_NATIVE else Error.ABSENT_INFORMATION)


@command(SET, 1)
def line_table(klass: JavaClass, method: Method) -> tuple[bytes, bytes, list[Any]]:
    require(not method.flags & ACC_NATIVE, Error.NATIVE_METHOD)
    if not (code := method.code):
        return long(-1), long(-1), []
    lines = [(long(offset), line) for offset, line in iter_unpack(">HH", code.line_numbers)]
    return long(0), long(len(code.bytecode) - 1), lines


def _variables(method: Method, with_generic: bool) -> tuple[int, list[Any]]:
    code, pool = _code_of(method), method.pool.entries
    variables = local_variables(code, pool)
    parameter_slots = sum(map(slot_count, split_method_descriptor(method.descriptor)[0])) + (not method.is_static)
    require(variables or (not parameter_slots and _has_variable_tables(method.owner)), Error.ABSENT_INFORMATION)
    types = local_variables(code._replace(local_variables=code.local_variable_types), pool)  # it has the same layout
    generic = {(each.start, each.slot): each.descriptor for each in types}
    return parameter_slots, [
        (long(start), name, descriptor, *[generic.get((start, slot), "")] * with_generic, end - start, slot)
        for start, end, name, descriptor, slot in variables
    ]


def _has_variable_tables(klass: JavaClass) -> bool:
    """A method with no variables has no table, even in a class that was compiled with them."""
    return any((code := each.code) and code.local_variables for each in klass.methods.values())


@command(SET, 2)
def variable_table(klass: JavaClass, method: Method) -> tuple[int, list[Any]]:
    return _variables(method, with_generic=False)


@command(SET, 5)
def variable_table_with_generic(klass: JavaClass, method: Method) -> tuple[int, list[Any]]:
    return _variables(method, with_generic=True)


@command(SET, 3)
def bytecodes(klass: JavaClass, method: Method) -> bytes:
    code = method.code
    return counted(code.bytecode if code else b"")


@command(SET, 4)
def is_obsolete(klass: JavaClass, method: Annotated[Method | None, Reader.method_or_null]) -> bool:
    """As in HotSpot, a method's id always means its newest version, and every obsolete one has the null id."""
    return method is None
