"""Numbers and characters with a Java type of their own, where Python's plain ones would get another."""

from __future__ import annotations

import math
from array import array
from operator import index
from typing import ClassVar, Self, SupportsFloat, SupportsIndex

from pyjava.vm.classfile.descriptors import PRIMITIVE_NAMES

RANGES = {letter: range(-(1 << bits - 1), 1 << bits - 1) for letter, bits in zip("BSIJ", (8, 16, 32, 64), strict=True)}


def fitted_integer(descriptor: str, value: SupportsIndex) -> int:
    if (number := index(value)) not in RANGES[descriptor]:
        shown = number if number.bit_length() < 200 else f"a number of {number.bit_length()} bits"
        raise OverflowError(f"{shown} is out of range for a Java {PRIMITIVE_NAMES[descriptor]}")
    return number


def fitted_float(value: SupportsFloat) -> float:
    rounded = array("f", [float(value)])[0]
    if math.isinf(rounded) and not math.isinf(value):
        raise OverflowError(f"{value} is out of range for a Java float")
    return rounded


def is_char(text: str) -> bool:
    return len(text) == 1 and text <= "\uffff"


class _Integer(int):
    descriptor: ClassVar[str]

    def __new__(cls, value: SupportsIndex) -> Self:
        return super().__new__(cls, fitted_integer(cls.descriptor, value))


class JByte(_Integer):
    """An int that Java takes as a `byte` or a `Byte`."""

    descriptor = "B"


class JShort(_Integer):
    """An int that Java takes as a `short` or a `Short`."""

    descriptor = "S"


class JInt(_Integer):
    """An int that Java takes as an `int` or an `Integer`."""

    descriptor = "I"


class JLong(_Integer):
    """An int that Java takes as a `long` or a `Long`."""

    descriptor = "J"


class JFloat(float):
    """A float that Java takes as a `float` or a `Float`."""

    descriptor = "F"

    def __new__(cls, value: SupportsFloat) -> Self:
        return super().__new__(cls, fitted_float(value))


class JDouble(float):
    """A float that Java takes as a `double` or a `Double`."""

    descriptor = "D"


class JChar(str):
    """A str of one UTF-16 unit that Java takes as a `char` or a `Character`."""

    descriptor = "C"

    def __new__(cls, text: str) -> Self:
        if not is_char(text):
            raise ValueError(f"{text!r} is not one Java char")
        return super().__new__(cls, text)


MARKED_TYPES = (JByte, JShort, JInt, JLong, JFloat, JDouble, JChar)
