"""The functions whose result IEEE 754 fixes exactly, and what the other modules share."""

from __future__ import annotations

import math

from pyjava.runtime_lib.java.lang.double import bits_of_double, double_from_bits
from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.execution.machine_forms import AsInstructions

natives = NativeClass("java/lang/StrictMath")


@natives.leaf("sqrt(D)D", compiled=AsInstructions("sqrt"))
def sqrt(x: float) -> float:
    return math.nan if x < 0.0 else math.sqrt(x)


@natives.leaf("IEEEremainder(DD)D")
def remainder(x: float, divisor: float) -> float:
    return math.nan if divisor == 0.0 or math.isinf(x) else math.remainder(x, divisor)


def constants(text: str) -> tuple[float, ...]:
    return tuple(map(float.fromhex, text.split()))


def polynomial(x: float, coefficients: tuple[float, ...]) -> float:
    """By Horner's rule, with the constant term first."""
    total = coefficients[-1]
    for coefficient in coefficients[-2::-1]:
        total = coefficient + x * total
    return total


def high_word(x: float) -> int:
    """The upper 32 bits of the magnitude, by which fdlibm tells its ranges apart."""
    return bits_of_double(x) >> 32 & 0x7FFFFFFF


def with_high_word(x: float, word: int) -> float:
    return double_from_bits(word << 32 | bits_of_double(x) & 0xFFFFFFFF)


def leading_part(x: float) -> float:
    """Few enough bits that its square is exact."""
    return double_from_bits(bits_of_double(x) & ~0xFFFFFFFF)
