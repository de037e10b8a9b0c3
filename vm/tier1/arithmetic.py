"""The arithmetic that translated code does not spell out in place (JVMS 2.8 and chapter 6)."""

from __future__ import annotations

from array import array
from math import copysign, fmod, inf, isinf, nan
from struct import unpack

from pyjava.vm.host.atomics import atomic

_FLOAT = array("f", [0.0])
_FLOAT_SIGNIFICAND_BITS = 24


def wrap_int(value: int) -> int:
    return (value + 0x8000_0000 & 0xFFFF_FFFF) - 0x8000_0000


def wrap_long(value: int) -> int:
    return (value + 0x8000_0000_0000_0000 & 0xFFFF_FFFF_FFFF_FFFF) - 0x8000_0000_0000_0000


def divide(dividend: int, divisor: int) -> int:
    """Rounds towards zero."""
    return dividend // divisor if (dividend < 0) == (divisor < 0) else -(-dividend // divisor)


def remainder(dividend: int, divisor: int) -> int:
    """Has the sign of the dividend."""
    return dividend % abs(divisor) if dividend >= 0 else -(-dividend % abs(divisor))


def compare(left: float, right: float, unordered: int) -> int:
    return -1 if left < right else 1 if left > right else 0 if left == right else unordered


@atomic
def to_float(value: float) -> float:
    """Round to single precision."""
    _FLOAT[0] = value  # Atomic with the load, so all threads can share the cell
    return _FLOAT[0]


def long_to_float(value: int) -> float:
    """Going through a double would round twice, so the bits that a double would lose are folded into one."""
    magnitude = abs(value)
    excess = magnitude.bit_length() - _FLOAT_SIGNIFICAND_BITS - 2
    if excess > 0 and magnitude & (1 << excess) - 1:
        magnitude = (magnitude >> excess | 1) << excess
    return to_float(magnitude if value >= 0 else -magnitude)


def to_int(value: float) -> int:
    if -2147483648.0 < value < 2147483647.0:
        return int(value)
    return 0x7FFF_FFFF if value > 0 else -0x8000_0000 if value < 0 else 0


def to_long(value: float) -> int:
    if -9223372036854775808.0 < value < 9223372036854775808.0:
        return int(value)
    return 0x7FFF_FFFF_FFFF_FFFF if value > 0 else -0x8000_0000_0000_0000 if value < 0 else 0


def nan_with_bits(bits: int) -> float:
    return unpack(">d", bits.to_bytes(8))[0]  # type: ignore[no-any-return]


def divide_by_zero(dividend: float, zero: float) -> float:
    return dividend * copysign(inf, zero)


def float_remainder(dividend: float, divisor: float) -> float:
    return nan if not divisor or isinf(dividend) else fmod(dividend, divisor)
