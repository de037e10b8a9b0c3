"""What a jmethodID and a jfieldID are the addresses of. Their class owns them, so they are unloaded with it."""

from __future__ import annotations

from ctypes import c_float
from functools import cached_property
from struct import Struct, calcsize
from typing import TYPE_CHECKING, Any, TypeVar

from pyjava.vm.classfile.descriptors import split_method_descriptor
from pyjava.vm.classfile.model import ACC_PRIVATE
from pyjava.vm.execution.dispatch import selector_for
from pyjava.vm.host.layout import WORD
from pyjava.vm.host.raw_memory import ADDRESS_SPACE
from pyjava.vm.native.registers import Rest, read_rest

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Field, Method
    from pyjava.vm.native.environment import Environment

_CODES = {"Z": "?", "B": "b", "C": "H", "S": "h", "I": "i", "J": "q", "F": "f", "D": "d", "L": "Q", "[": "Q"}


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

    @cached_property
    def selector(self) -> str | None:
        """None if nothing can override it."""
        method = self.method
        return None if method.flags & ACC_PRIVATE or method.name == "<init>" else selector_for(method)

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


def id_of(env: Environment, kind: type[Id], member: Any) -> Id:
    with env.vm.classes.lock:
        known = member.owner.native_ids = member.owner.native_ids or {}
        found: Id = known.get(member) or known.setdefault(member, kind(member))
    if env.checks:
        env.interface.checked_ids[id(found)] = found
    return found
