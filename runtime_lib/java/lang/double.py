"""java.lang.Double: a value's bits."""

from __future__ import annotations

from struct import Struct

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.execution.machine_forms import AsInstructions

natives = NativeClass("java/lang/Double")

_DOUBLE, _LONG = Struct("d"), Struct("q")


@natives.leaf("doubleToRawLongBits(D)J", compiled=AsInstructions("same_bits"))
def bits_of_double(value: float) -> int:
    return _LONG.unpack(_DOUBLE.pack(value))[0]  # type: ignore[no-any-return]


@natives.leaf("longBitsToDouble(J)D", compiled=AsInstructions("same_bits"))
def double_from_bits(bits: int) -> float:
    return _DOUBLE.unpack(_LONG.pack(bits))[0]  # type: ignore[no-any-return]
