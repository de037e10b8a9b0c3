"""Java's primitive types. Calling one is a Java cast, so `JByte(200)` is -56. Methods return these too."""

from __future__ import annotations

import operator
from array import array
from collections.abc import Callable
from functools import partial
from typing import Any, Self

from pyjava.api.primitives import is_char
from pyjava.jpype.classes import StandIn


def _number(value: Any, java_type: type) -> Any:
    if isinstance(value, Char):
        return ord(value)
    if not (isinstance(value, str) or any(hasattr(value, name) for name in ("__float__", "__index__", "__int__"))):
        raise TypeError(f"cannot convert {type(value).__name__} to {java_type.__name__}")
    return value


class _Integer(int):
    bits: int

    def __new__(cls, value: Any) -> Self:
        half = 1 << cls.bits - 1
        return super().__new__(cls, (int(_number(value, cls)) + half) % (2 * half) - half)


class Boolean(int):
    """What `JBoolean` and `java.lang.Boolean` share."""

    def __repr__(self) -> str:
        return repr(bool(self))

    __str__ = __repr__


class Char(str):
    """What `JChar` and `java.lang.Character` share: a string of one letter that is also its number."""

    def __int__(self) -> int:
        return ord(self)

    __index__ = __int__

    def __float__(self) -> float:
        return float(ord(self))

    def __bool__(self) -> bool:
        return ord(self) != 0

    def __hash__(self) -> int:
        return str.__hash__(self)


def _char_operator(operation: Callable[..., Any], is_reflected: bool = False) -> Callable[..., Any]:
    def operate(self: Char, *others: Any) -> Any:
        if any(isinstance(each, str) and not isinstance(each, Char) for each in others):
            operands = [str.__str__(self), *others]
        elif all(isinstance(each, int | float | Char) for each in others):
            operands = [ord(each) if isinstance(each, Char) else each for each in (self, *others)]
        else:
            return NotImplemented
        return operation(*reversed(operands) if is_reflected else operands)

    return operate


for _name in ("add", "sub", "mul", "floordiv", "divmod", "lshift", "rshift", "and", "or", "xor"):
    _operation = getattr(operator, f"__{_name}__", divmod)
    setattr(Char, f"__{_name}__", _char_operator(_operation))
    setattr(Char, f"__r{_name}__", _char_operator(_operation, is_reflected=True))
for _name in ("eq", "ne", "lt", "le", "gt", "ge", "neg", "pos", "abs", "invert"):
    setattr(Char, f"__{_name}__", _char_operator(getattr(operator, f"__{_name}__")))


class JBoolean(Boolean, metaclass=StandIn, stands_for="boolean"):
    def __new__(cls, value: Any) -> Self:
        return super().__new__(cls, bool(value))


class JChar(Char, metaclass=StandIn, stands_for="char"):
    def __new__(cls, value: Any) -> Self:
        if not isinstance(value, str):
            value = chr(int(_number(value, cls)) & 0xFFFF)
        if not is_char(value):
            raise TypeError(f"{value!r} is not one Java char")
        return super().__new__(cls, value)


class JByte(_Integer, metaclass=StandIn, stands_for="byte"):
    bits = 8


class JShort(_Integer, metaclass=StandIn, stands_for="short"):
    bits = 16


class JInt(_Integer, metaclass=StandIn, stands_for="int"):
    bits = 32


class JLong(_Integer, metaclass=StandIn, stands_for="long"):
    bits = 64


class JFloat(float, metaclass=StandIn, stands_for="float"):
    def __new__(cls, value: Any) -> Self:
        return super().__new__(cls, array("f", [float(_number(value, cls))])[0])


class JDouble(float, metaclass=StandIn, stands_for="double"):
    def __new__(cls, value: Any) -> Self:
        return super().__new__(cls, _number(value, cls))


PRIMITIVES: dict[str, Any] = dict(
    zip("ZCBSIJFD", (JBoolean, JChar, JByte, JShort, JInt, JLong, JFloat, JDouble), strict=True)
)
# From the VM's values, which need no check.
READERS: dict[str, Callable[[Any], Any]] = {
    "Z": bool,
    "C": lambda unit: str.__new__(JChar, chr(unit)),
    **{letter: partial(int.__new__, PRIMITIVES[letter]) for letter in "BSIJ"},
    **{letter: partial(float.__new__, PRIMITIVES[letter]) for letter in "FD"},
}
