"""What a jmethodID and a jfieldID are the addresses of. Their class owns them, so they are unloaded with it."""

from __future__ import annotations

from ctypes import c_float
from struct import Struct, calcsize
from typing import TYPE_CHECKING, Any, TypeVar

from pyjava.vm.classes.selection import select_method
from pyjava.vm.classfile.descriptors import split_method_descriptor
from pyjava.vm.heap.arrays import TYPECODES
from pyjava.vm.host.layout import WORD
from pyjava.vm.host.raw_memory import ADDRESS_SPACE
from pyjava.vm.native.registers import Rest, read_rest

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Field, Method
    from pyjava.vm.native.environment import Environment

_CODES = {**TYPECODES, "Z": "?", "L": "Q", "[": "Q"}


class FieldId:
    def __init__(self, field: Field) -> None:
        self.field = field


class MethodId:
    def __init__(self, method: Method) -> None:
        self.method = method
        self.parameters = split_method_descriptor(method.descriptor)[0]
        codes = [_CODES[each[0]] for each in self.parameters]
        self._references = [index for index, code in enumerate(codes) if code == "Q"]
        self._floats = [index for index, code in enumerate(codes) if code == "f"]
        self._union = Struct("<" + "".join([f"{code}{WORD - calcsize(code)}x" for code in codes]))
        self._readers = [(Struct("<" + code.replace("f", "d")), code in "fd") for code in codes]

    def selected_for(self, receiver: JavaClass) -> Method:
        return self.method if self.method.name == "<init>" else select_method(receiver, self.method)

    def arguments(self, env: Environment, given: Rest | int) -> list[Any]:
        """From a variadic call, where a float is a double, or from the address of an array of jvalue."""
        values: list[Any]
        if not self.parameters:
            return []
        if isinstance(given, int):
            values = list(self._union.unpack_from(ADDRESS_SPACE, given))
        else:
            values = read_rest(given, self._readers)
            for index in self._floats:
                values[index] = c_float(values[index]).value
        for index in self._references:
            if env.checks:
                env.checks.argument(env, values[index])
            values[index] = env.resolve(values[index])
        return values


Id = TypeVar("Id", FieldId, MethodId)


def ids_of(klass: JavaClass) -> dict[Any, Any]:
    """The ID of each of its members, and by a method's ID, the method that a call on this class selects."""
    with klass.vm.classes.lock:
        if klass.native_ids is None:
            klass.native_ids = {}
        return klass.native_ids


def id_of(env: Environment, kind: type[Id], member: Any) -> Id:
    known = member.owner.native_ids or ids_of(member.owner)
    found: Id = known.get(member) or known.setdefault(member, kind(member))
    if env.checks:
        env.interface.checked_ids[id(found)] = found
    return found
