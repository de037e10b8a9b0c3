"""Intrinsics of java.lang.Math.

HotSpot replaces six functions with routines of its own, which are more accurate than the bytecode. The C library is
as accurate, and so gives HotSpot's result more often than the bytecode would.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.execution.machine_forms import AS_BYTECODE, AsInstructions

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Function
    from pyjava.vm.machine import Machine

natives = NativeClass("java/lang/Math")

_ALL_WHOLE = 2.0**52  # from here up, every double is a whole number


def _from_c_library(function: Function) -> Function:
    def make(vm: Machine, original: Function) -> Function:
        def run(value: float) -> Any:
            try:
                return function(value)
            except (ValueError, OverflowError):  # where Java gives NaN or an infinity
                return original(value)

        return run

    return make


for _function in (math.sin, math.cos, math.tan, math.exp, math.log, math.sqrt):
    natives.intrinsic(f"{_function.__name__}(D)D", compiled=AsInstructions(_function.__name__))(
        _from_c_library(_function)
    )


@natives.intrinsic("pow(DD)D", compiled=AsInstructions("power"))
def power(vm: Machine, original: Function) -> Function:
    def run(base: float, exponent: float) -> Any:
        if exponent == 2.0:
            return base * base
        if exponent == 0.5 and base > 0.0:  # as in HotSpot; C's pow can be one bit off
            return math.sqrt(base)
        try:
            return math.pow(base, exponent) if math.isfinite(exponent) else original(base, exponent)
        except (ValueError, OverflowError):
            return original(base, exponent)

    return run


def _rounding(to_integer: Function) -> Function:
    return lambda value: math.copysign(to_integer(value), value) if -_ALL_WHOLE < value < _ALL_WHOLE else value


natives.leaf("floor(D)D", compiled=AsInstructions("floor"))(_rounding(math.floor))
natives.leaf("ceil(D)D", compiled=AsInstructions("ceil"))(_rounding(math.ceil))
natives.leaf("rint(D)D", compiled=AsInstructions("round_even"))(_rounding(round))
natives.leaf("abs(D)D", "abs(F)F", compiled=AsInstructions("abs"))(math.fabs)
natives.leaf("multiplyHigh(JJ)J", compiled=AsInstructions("multiply_high"))(lambda left, right: left * right >> 64)
natives.only_compiled(AsInstructions("min"), "min(II)I")
natives.only_compiled(AsInstructions("max"), "max(II)I")


@natives.leaf("round(D)J", compiled=AS_BYTECODE)
def round_half_up(value: float) -> int:
    if -_ALL_WHOLE < value < _ALL_WHOLE:
        return (math.floor(value * 2.0) + 1) >> 1
    return int(max(-(2**63), min(value, 2**63 - 1))) if value == value else 0
