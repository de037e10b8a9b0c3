"""Java values as a recording has them: as text, or as the number of an object. No Java code runs for them."""

from __future__ import annotations

import json
from functools import lru_cache
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from pyjava.diagnostics.explain.life.values import value_text
from pyjava.diagnostics.explain.listing import short_type
from pyjava.vm.classfile.model import ACC_ENUM
from pyjava.vm.heap.objects import Header, JavaObject, JavaString, header_of
from pyjava.vm.heap.strings import LATIN1, text_of
from pyjava.vm.invoke.boxing import WRAPPED

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass

Value = str | dict[str, int]

_LONGEST_TEXT = 60


class Values:
    """Objects are numbered in the order in which they are met. They are known by their headers, and not kept alive."""

    def __init__(self) -> None:
        self.types: dict[str, str] = {}  # by number
        self._numbers: WeakKeyDictionary[Header, int] = WeakKeyDictionary()

    def of(self, value: Any, descriptor: str = "L") -> Value:
        if descriptor[0] not in "L[":
            return primitive_text(value, descriptor)
        if value is None:
            return "null"
        return _as_a_value(value) or {"ref": self.number_of(value)}

    def number_of(self, target: JavaObject) -> int:
        header = header_of(target)
        if (number := self._numbers.get(header)) is None:
            number = self._numbers[header] = len(self.types) + 1
            self.types[str(number)] = type_name(target.vm_class)
        return number

    def known(self, target: JavaObject) -> int | None:
        return self._numbers.get(header_of(target))

    def text(self, value: Any, descriptor: str = "L") -> str:
        return shown(self.of(value, descriptor), self.types)


def shown(value: Value, types: dict[str, str]) -> str:
    return value if isinstance(value, str) else f"{types[str(value['ref'])]}#{value['ref']}"


def type_name(klass: JavaClass) -> str:
    """Without its package, or the address that ends a hidden class's name."""
    name = short_type(klass.descriptor)
    return name.partition("+")[0] if klass.is_hidden else name


def primitive_text(value: Any, descriptor: str) -> str:
    """Bytecode may keep any int in a variable that its table calls a boolean or a char."""
    fits = (descriptor == "Z" and value in (0, 1)) or (descriptor == "C" and 0 <= value <= 0xFFFF)
    return value_text(value, descriptor) if fits or descriptor in "FD" else f"{value:d}"


def characters_text(data: Any, coder: int, length: int, longest: int = _LONGEST_TEXT) -> str:
    """The bytes of a string or a builder as a literal. Only what is shown is decoded."""
    start = data[: min(length, longest) << coder].tobytes()
    return _literal(start, coder) + (f"... ({length} characters)" if length > longest else "")


@lru_cache(maxsize=4096)
def _literal(data: bytes, coder: int) -> str:
    text = data.decode("latin-1" if coder == LATIN1 else "utf-16-le", "surrogatepass")
    return json.dumps(text, ensure_ascii=False).encode("utf-8", "backslashreplace").decode()  # a lone surrogate too


def string_text(string: JavaObject, longest: int = _LONGEST_TEXT) -> str:
    return characters_text(string.value.data, string.coder, len(string.value.data) >> string.coder, longest)


def _as_a_value(target: JavaObject) -> str | None:
    """Strings, boxes, classes and enum constants, once they have been constructed."""
    if isinstance(target, JavaString):
        return string_text(target) if target.value else None
    klass = target.vm_class
    if klass.loader.object is None:
        if descriptor := WRAPPED.get(klass.name):
            return primitive_text(target.value, descriptor)
        if klass.name == "java/lang/Class" and target.vm_peer:
            return f"{type_name(target.vm_peer)}.class"
    if klass.flags & ACC_ENUM:
        for each in klass.superclasses():
            if each.superclass and each.superclass.name == "java/lang/Enum" and target.name:
                return f"{type_name(each)}.{text_of(target.name)}"
    return None
