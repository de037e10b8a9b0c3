"""Logarithms, exp(x) - 1, and the hyperbolic functions that are built on it."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from pyjava.runtime_lib.java.lang.strict_math.basics import constants, high_word, polynomial
from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.classfile.model import ACC_NATIVE
from pyjava.vm.execution.functions import native_function

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Function, Method
    from pyjava.vm.machine import Machine

natives = NativeClass("java/lang/StrictMath")

_LN2, _LN2_TAIL, _INVERSE_LN2 = constants("1.62e42feep-1 1.a39ef35793c76p-33 1.71547652b82fep0")
_INVERSE_LN10, _LOG10_2, _LOG10_2_TAIL = constants("1.bcb7b1526e50ep-2 1.34413509f6p-2 1.9fef311f12b36p-42")
_LARGEST_EXPONENT, _LARGEST_HYPERBOLIC = constants("1.62e42fefa39efp9 1.633ce8fb9f87dp9")
_LOGARITHM = constants(
    "1.5555555555593p-1 1.999999997fa04p-2 1.2492494229359p-2 1.c71c51d8e78afp-3 1.7466496cb03dep-3 "
    "1.39a09d078c69fp-3 1.2f112df3e5244p-3"
)
_EXPONENTIAL = constants(
    "1 -1.11111111110f4p-5 1.a01a019fe5585p-10 -1.4ce199eaadbb7p-14 1.0cfca86e65239p-18 -1.afdb76e09c32dp-23"
)
_FRACTION = 0xFFFFF  # of a high word


def _outside_domain(x: float) -> float:
    return -math.inf if x == 0.0 else x if x > 0.0 else math.nan


def _split(x: float, halved_from: int) -> tuple[float, int, int]:
    """x is (1 + f) * 2**k, with 1 + f near 1. Gives f, k and the leading bits of x's fraction."""
    mantissa, exponent = math.frexp(x)
    fraction = high_word(mantissa) & _FRACTION
    if fraction >= halved_from:
        return mantissa - 1.0, exponent, fraction
    return 2.0 * mantissa - 1.0, exponent - 1, fraction


@natives.leaf("log(D)D")
def log(x: float) -> float:
    if not 0.0 < x < math.inf:
        return _outside_domain(x)
    f, k, fraction = _split(x, 0x6A09C)
    if fraction + 2 & _FRACTION < 3:
        return k * _LN2 - ((f * f * (0.5 - f * (1 / 3)) - k * _LN2_TAIL) - f)
    s = f / (2.0 + f)
    square = s * s
    fourth = square * square
    series = square * polynomial(fourth, _LOGARITHM[::2]) + fourth * polynomial(fourth, _LOGARITHM[1::2])
    if 0x6147A <= fraction <= 0x6B851:
        half_square = 0.5 * f * f
        return k * _LN2 - ((half_square - (s * (half_square + series) + k * _LN2_TAIL)) - f)
    return k * _LN2 - ((s * (f - series) - k * _LN2_TAIL) - f)


@natives.leaf("log10(D)D")
def log10(x: float) -> float:
    if not 0.0 < x < math.inf:
        return _outside_domain(x)
    mantissa, exponent = math.frexp(x)
    if exponent > 0:
        mantissa, exponent = 2.0 * mantissa, exponent - 1
    return (exponent * _LOG10_2_TAIL + _INVERSE_LN10 * log(mantissa)) + exponent * _LOG10_2


@natives.leaf("log1p(D)D")
def log1p(x: float) -> float:
    if not -1.0 < x < math.inf:
        return _outside_domain(x + 1.0)
    word = high_word(x)
    if word < 0x3E200000:
        return x if word < 0x3C900000 else x - x * x * 0.5
    f, k, lost, is_near_power_of_two = x, 0, 0.0, False
    if word >= (0x3FDA827A if x > 0.0 else 0x3FD2BEC4):
        total = 1.0 + x if word < 0x43400000 else x
        if word < 0x43400000:
            lost = (1.0 - (total - x) if total >= 2.0 else x - (total - 1.0)) / total
        f, k, fraction = _split(total, 0x6A09E)
        is_near_power_of_two = fraction == 0 or fraction > _FRACTION - 3
    half_square, tail = 0.5 * f * f, k * _LN2_TAIL + lost if k else 0.0
    if is_near_power_of_two:
        return k * _LN2 - ((half_square * (1.0 - f * (2 / 3)) - tail) - f)
    s = f / (2.0 + f)
    series = s * s * polynomial(s * s, _LOGARITHM)
    return k * _LN2 - ((half_square - (s * (half_square + series) + tail)) - f)


@natives.leaf("expm1(D)D")
def expm1(x: float) -> float:
    word = high_word(x)
    if x != x or word < 0x3C900000:
        return x
    if x > _LARGEST_EXPONENT or (x < 0.0 and word >= 0x4043687A):
        return math.inf if x > 0.0 else -1.0
    k, lost = 0, 0.0
    if word > 0x3FD62E42:
        k = int(math.copysign(1.0, x) if word < 0x3FF0A2B2 else _INVERSE_LN2 * x + math.copysign(0.5, x))
        head, tail = x - k * _LN2, k * _LN2_TAIL
        x = head - tail
        lost = (head - x) - tail
    half_square = x * (0.5 * x)
    series = polynomial(half_square, _EXPONENTIAL)
    t = 3.0 - series * (0.5 * x)
    error = half_square * ((series - t) / (6.0 - x * t))
    if k == 0:
        return x - (x * error - half_square)
    return _rescale(x, (x * (error - lost) - lost) - half_square, k)


def _rescale(x: float, error: float, k: int) -> float:
    """2**k * (1 + x - error) - 1, in the order that loses least."""
    if k == -1:
        return 0.5 * (x - error) - 0.5
    if k == 1:
        return -2.0 * (error - (x + 0.5)) if x < -0.25 else 1.0 + 2.0 * (x - error)
    if k <= -2 or k > 56:
        return math.ldexp(1.0 - (error - x), k) - 1.0
    return math.ldexp((1.0 - 2.0**-k) - (error - x) if k < 20 else (x - (error + 2.0**-k)) + 1.0, k)


def _exp(vm: Machine, x: float) -> float:
    """The library has this one in Java."""
    return vm.calls.static("java/lang/StrictMath", "exp(D)D", x)  # type: ignore[no-any-return]


def _half_exp(vm: Machine, size: float) -> float:
    if high_word(size) < 0x40862E42:
        return 0.5 * _exp(vm, size)
    if size <= _LARGEST_HYPERBOLIC:
        root = _exp(vm, 0.5 * size)
        return 0.5 * root * root
    return size * math.inf


def sinh(vm: Machine, x: float) -> float:
    size = abs(x)
    if not size < 22.0:
        return math.copysign(_half_exp(vm, size), x)
    if high_word(x) < 0x3E300000:
        return x
    t = expm1(size)
    return math.copysign(0.5, x) * (2.0 * t - t * t / (t + 1.0) if size < 1.0 else t + t / (t + 1.0))


def cosh(vm: Machine, x: float) -> float:
    size = abs(x)
    if not size < 22.0:
        return _half_exp(vm, size)
    if high_word(x) < 0x3FD62E43:
        t = expm1(size)
        return 1.0 + t * t / ((1.0 + t) + (1.0 + t))
    t = _exp(vm, size)
    return 0.5 * t + 0.5 / t


@natives.factory("sinh(D)D", "cosh(D)D")
def make_hyperbolic(vm: Machine, method: Method) -> Function | None:
    """Where the library has these in Java, its own are the quicker."""
    implementation = sinh if method.name == "sinh" else cosh
    return native_function(method, implementation, (None,), None) if method.flags & ACC_NATIVE else None


@natives.leaf("tanh(D)D")
def tanh(x: float) -> float:
    size = abs(x)
    if x != x or high_word(x) < 0x3C800000:
        return x
    if size >= 22.0:
        return math.copysign(1.0, x)
    t = expm1(2.0 * size if size >= 1.0 else -2.0 * size)
    return math.copysign(1.0 - 2.0 / (t + 2.0) if size >= 1.0 else -t / (t + 2.0), x)
