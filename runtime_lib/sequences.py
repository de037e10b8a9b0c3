"""Loops over an array's elements that intrinsics share, each as a few calls into C."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, compress, count
from operator import mul, ne
from typing import Any

_STRIDE = 128
_POWERS_OF_31 = list(accumulate([31] * _STRIDE, lambda power, factor: power * factor & 0xFFFFFFFF, initial=1))
_WINDOW = 512


def hash_of(values: Sequence[int], result: int = 0) -> int:
    """`result = 31 * result + value` for each value, as an int."""
    if len(values) <= _STRIDE:
        result = result * _POWERS_OF_31[len(values)] + sum(map(mul, values[::-1], _POWERS_OF_31))
        return (result + 0x80000000 & 0xFFFFFFFF) - 0x80000000
    for start in range(0, len(values), _STRIDE):
        result = hash_of(values[start : start + _STRIDE], result)
    return result


def find(data: Any, needle: bytes | int, start: int, end: int) -> int:
    """`bytes.find` on an array of bytes, in time that grows with the distance to the match and not with the array."""
    width = _WINDOW
    overlap = 0 if isinstance(needle, int) else len(needle)
    while start < end:
        found: int = data[start : min(start + width + overlap, end)].tobytes().find(needle)
        if found >= 0:
            return start + found
        start += width
        width *= 2
    return -1


def first_difference(left: Sequence[int], right: Sequence[int]) -> int:
    """-1 if the shorter is a prefix of the longer."""
    return next(compress(count(), map(ne, left, right)), -1)
