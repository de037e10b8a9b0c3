"""Sine, cosine and tangent: a reduction by a multiple of pi/2, then a polynomial."""

from __future__ import annotations

import math
from functools import cache

from pyjava.runtime_lib.java.lang.strict_math.basics import (
    constants,
    high_word,
    leading_part,
    polynomial,
    with_high_word,
)
from pyjava.runtime_lib.registry import NativeClass

natives = NativeClass("java/lang/StrictMath")

_SINE = constants(
    "-1.5555555555549p-3 1.111111110f8a6p-7 -1.a01a019c161d5p-13 1.71de357b1fe7dp-19 -1.ae5e68a2b9cebp-26 "
    "1.5d93a5acfd57cp-33"
)
_COSINE = constants(
    "1.555555555554cp-5 -1.6c16c16c15177p-10 1.a01a019cb159p-16 -1.27e4f809c52adp-22 1.1ee9ebdb4b1c4p-29 "
    "-1.8fae9be8838d4p-37"
)
_TANGENT = constants(
    "1.5555555555563p-2 1.111111110fe7ap-3 1.ba1ba1bb341fep-5 1.664f48406d637p-6 1.226e3e96e8493p-7 "
    "1.d6d22c9560328p-9 1.7dbc8fee08315p-10 1.344d8f2f26501p-11 1.026f71a8d1068p-12 1.47e88a03792a6p-14 "
    "1.2b80f32f0a7e9p-14 -1.375cbdb605373p-16 1.b2a7074bf7ad4p-16"
)
# Successive 33-bit pieces of pi/2, and what remains of it after each.
_PIECES = constants("1.921fb544p0 1.0b4611a6p-34 1.3198a2ep-69")
_REMAINDERS = constants("1.0b4611a626331p-34 1.3198a2e037073p-69 1.b839a252049c1p-104")
_TWO_OVER_PI, _QUARTER_PI_TAIL = constants("1.45f306dc9c883p-1 1.1a62633145c07p-55")
_QUARTER_PI_WORD = 0x3FE921FB
_PRECISION = 1300  # bits: enough to reduce the largest double


@natives.leaf("sin(D)D")
def sin(x: float) -> float:
    return _shifted_sine(x, 0)


@natives.leaf("cos(D)D")
def cos(x: float) -> float:
    return _shifted_sine(x, 1)


@natives.leaf("tan(D)D")
def tan(x: float) -> float:
    if not math.isfinite(x):
        return math.nan
    quadrant, head, tail = _reduce(x)
    return _tangent(head, tail, -1 if quadrant & 1 else 1)


def _shifted_sine(x: float, quadrants: int) -> float:
    if not math.isfinite(x):
        return math.nan
    quadrant, head, tail = _reduce(x)
    quadrant += quadrants
    value = _cosine(head, tail) if quadrant & 1 else _sine(head, tail, high_word(x) > _QUARTER_PI_WORD)
    return -value if quadrant & 2 else value


def _reduce(x: float) -> tuple[int, float, float]:
    """The nearest multiple of pi/2, and the distance from it as the sum of two doubles."""
    word = high_word(x)
    if word <= _QUARTER_PI_WORD:
        return 0, x, 0.0
    if x < 0.0:
        quadrant, head, tail = _reduce(-x)
        return -quadrant, -head, -tail
    if word > 0x413921FB:
        return _reduce_exactly(x)
    if word < 0x4002D97C:
        rest, last = x - _PIECES[0], _REMAINDERS[0]
        if word == 0x3FF921FB:
            rest, last = rest - _PIECES[1], _REMAINDERS[1]
        return 1, rest - last, (rest - (rest - last)) - last
    quadrant = int(x * _TWO_OVER_PI + 0.5)
    rest, last = x - quadrant * _PIECES[0], quadrant * _REMAINDERS[0]
    if quadrant >= 32 or word == high_word(quadrant * math.pi / 2):
        for step, tolerated_loss in ((1, 16), (2, 49)):
            if (word >> 20) - (high_word(rest - last) >> 20) <= tolerated_loss:
                break
            before, piece = rest, quadrant * _PIECES[step]
            rest = before - piece
            last = quadrant * _REMAINDERS[step] - ((before - rest) - piece)
    return quadrant, rest - last, (rest - (rest - last)) - last


def _reduce_exactly(x: float) -> tuple[int, float, float]:
    half_pi, unit = _scaled_half_pi(), 1 << _PRECISION
    quadrant, rest = divmod(_scaled(x) + half_pi // 2, half_pi)
    rest -= half_pi // 2
    head = rest / unit
    return quadrant, head, (rest - _scaled(head)) / unit


def _scaled(x: float) -> int:
    numerator, denominator = x.as_integer_ratio()
    return (numerator << _PRECISION) // denominator


@cache
def _scaled_half_pi() -> int:
    """By Machin's formula."""

    def arctangent_of_inverse(n: int) -> int:
        return sum((1 - k % 4 // 2 * 2) * ((1 << _PRECISION) // (k * n**k)) for k in range(1, _PRECISION // 2, 2))

    return 8 * arctangent_of_inverse(5) - 2 * arctangent_of_inverse(239)


def _sine(x: float, tail: float, was_reduced: bool) -> float:
    if high_word(x) < 0x3E400000:
        return x
    square = x * x
    cube, series = square * x, polynomial(square, _SINE[1:])
    if was_reduced:
        return x - ((square * (0.5 * tail - cube * series) - tail) - cube * _SINE[0])
    return x + cube * (_SINE[0] + square * series)


def _cosine(x: float, tail: float) -> float:
    word, square = high_word(x), x * x
    if word < 0x3E400000:
        return 1.0
    correction = square * (square * polynomial(square, _COSINE)) - x * tail
    shift = 0.0 if word < 0x3FD33333 else 0.28125 if word > 0x3FE90000 else with_high_word(0.0, word - 0x00200000)
    return (1.0 - shift) - ((0.5 * square - shift) - correction)


def _tangent(x: float, tail: float, power: int) -> float:
    """tan(x), or -1/tan(x) where `power` is -1."""
    word, sign = high_word(x), math.copysign(1.0, x)
    if word < 0x3E300000:
        return x if power == 1 else _negated_inverse(x, tail)
    is_large = word >= 0x3FE59428
    if is_large:
        x, tail = (math.pi / 4 - sign * x) + (_QUARTER_PI_TAIL - sign * tail), 0.0
    square = x * x
    fourth, cube = square * square, square * x
    series = polynomial(fourth, _TANGENT[1::2]) + square * polynomial(fourth, _TANGENT[2::2])
    rest = tail + square * (cube * series + tail) + _TANGENT[0] * cube
    total = x + rest
    if is_large:
        return sign * (power - 2.0 * (x - (total * total / (total + power) - rest)))
    return total if power == 1 else _negated_inverse(x, rest)


def _negated_inverse(head: float, tail: float) -> float:
    leading, estimate = leading_part(head + tail), -1.0 / (head + tail)
    rough = leading_part(estimate)
    return rough + estimate * ((1.0 + rough * leading) + rough * (tail - (leading - head)))
