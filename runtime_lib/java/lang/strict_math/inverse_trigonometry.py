"""Arc sine, arc cosine and arc tangent."""

from __future__ import annotations

import math
from bisect import bisect

from pyjava.runtime_lib.java.lang.strict_math.basics import constants, high_word, leading_part, polynomial
from pyjava.runtime_lib.registry import NativeClass

natives = NativeClass("java/lang/StrictMath")

_HALF_PI, _HALF_PI_TAIL = constants("1.921fb54442d18p0 1.1a62633145c07p-54")
_NUMERATOR = constants(
    "1.5555555555555p-3 -1.4d61203eb6f7dp-2 1.9c1550e884455p-3 -1.48228b5688f3bp-5 1.9efe07501b288p-11 "
    "1.23de10dfdf709p-15"
)
_DENOMINATOR = constants("1 -1.33a271c8a2d4bp1 1.02ae59c598ac8p1 -1.6066c1b8d0159p-1 1.3b8c5b12e9282p-4")
_ARCTANGENT = constants(
    "1.555555555550dp-2 -1.999999998ebc4p-3 1.24924920083ffp-3 -1.c71c6fe231671p-4 1.745cdc54c206ep-4 "
    "-1.3b0f2af749a6dp-4 1.10d66a0d03d51p-4 -1.dde2d52defd9ap-5 1.97b4b24760debp-5 -1.2b4442c6a6c2fp-5 "
    "1.0ad3ae322da11p-6"
)
# The arc tangents of 0.5, 1, 1.5 and infinity, and the arguments from which each is the starting point.
_ANCHORS = constants("1.dac670561bb4fp-2 1.921fb54442d18p-1 1.f730bd281f69bp-1 1.921fb54442d18p0")
_ANCHOR_TAILS = constants("1.a2b7f222f65e2p-56 1.1a62633145c07p-55 1.007887af0cbbdp-56 1.1a62633145c07p-54")
_ANCHOR_RANGES = (0.4375, 0.6875, 1.1875, 2.4375)


def _ratio(square: float) -> float:
    return square * polynomial(square, _NUMERATOR) / polynomial(square, _DENOMINATOR)


@natives.leaf("asin(D)D")
def asin(x: float) -> float:
    size = abs(x)
    if not size < 1.0:
        return x * _HALF_PI if size == 1.0 else math.nan
    if size < 0.5:
        return x if high_word(x) < 0x3E400000 else x + x * _ratio(x * x)
    square = (1.0 - size) * 0.5
    root, ratio = math.sqrt(square), _ratio(square)
    if high_word(x) >= 0x3FEF3333:
        return math.copysign(_HALF_PI - (2.0 * (root + root * ratio) - _HALF_PI_TAIL), x)
    head = leading_part(root)
    small = 2.0 * root * ratio - (_HALF_PI_TAIL - 2.0 * ((square - head * head) / (root + head)))
    return math.copysign(_HALF_PI / 2 - (small - (_HALF_PI / 2 - 2.0 * head)), x)


@natives.leaf("acos(D)D")
def acos(x: float) -> float:
    size = abs(x)
    if not size < 1.0:
        return 0.0 if x == 1.0 else math.pi if x == -1.0 else math.nan
    if size < 0.5:
        return _HALF_PI - (x - (_HALF_PI_TAIL - x * _ratio(x * x)))
    square = (1.0 - size) * 0.5
    root, ratio = math.sqrt(square), _ratio(square)
    if x < 0.0:
        return math.pi - 2.0 * (root + (ratio * root - _HALF_PI_TAIL))
    head = leading_part(root)
    return 2.0 * (head + (ratio * root + (square - head * head) / (root + head)))


@natives.leaf("atan(D)D")
def atan(x: float) -> float:
    if x != x or high_word(x) < 0x3E200000:
        return x
    size = abs(x)
    anchor = bisect(_ANCHOR_RANGES, size) - 1
    if anchor < 0:
        return x - x * _arctangent_series(x)
    if anchor == 3:
        offset = -1.0 / size
    elif anchor == 0:
        offset = (2.0 * size - 1.0) / (2.0 + size)
    else:
        point = (anchor + 1) / 2
        offset = (size - point) / (1.0 + point * size)
    return math.copysign(_ANCHORS[anchor] - ((offset * _arctangent_series(offset) - _ANCHOR_TAILS[anchor]) - offset), x)


def _arctangent_series(x: float) -> float:
    square = x * x
    fourth = square * square
    return square * polynomial(fourth, _ARCTANGENT[::2]) + fourth * polynomial(fourth, _ARCTANGENT[1::2])


@natives.leaf("atan2(DD)D")
def atan2(y: float, x: float) -> float:
    if not (x and y and math.isfinite(x) and math.isfinite(y)):
        return math.atan2(y, x)  # a fixed angle, the same in every library
    exponent_gap = high_word(y) - high_word(x) >> 20
    angle = _HALF_PI if exponent_gap > 60 else 0.0 if x < 0.0 and exponent_gap < -60 else atan(abs(y / x))
    return math.copysign(math.pi - (angle - 2 * _HALF_PI_TAIL) if x < 0.0 else angle, y)
