"""java.lang.Float: a value's bits.

A float is held as a double. The processor's conversion would change a signalling NaN, so NaNs are converted by hand.
"""

from __future__ import annotations

from struct import Struct

from pyjava.runtime_lib.java.lang.double import bits_of_double, double_from_bits
from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.execution.machine_forms import AsInstructions

natives = NativeClass("java/lang/Float")

_FLOAT, _INT = Struct("f"), Struct("i")
_EXPONENT, _FRACTION = 0x7F800000, 0x007FFFFF
_DOUBLE_EXPONENT = 0x7FF << 52
_EXTRA_FRACTION_BITS = 29


@natives.leaf("floatToRawIntBits(F)I", compiled=AsInstructions("same_bits"))
def bits_of_float(value: float) -> int:
    if value == value:
        return _INT.unpack(_FLOAT.pack(value))[0]  # type: ignore[no-any-return]
    wide = bits_of_double(value)
    return wide >> 63 << 31 | _EXPONENT | wide >> _EXTRA_FRACTION_BITS & _FRACTION


@natives.leaf("intBitsToFloat(I)F", compiled=AsInstructions("same_bits"))
def float_from_bits(bits: int) -> float:
    if bits & _EXPONENT != _EXPONENT:
        return _FLOAT.unpack(_INT.pack(bits))[0]  # type: ignore[no-any-return]
    return double_from_bits(bits >> 31 << 63 | _DOUBLE_EXPONENT | (bits & _FRACTION) << _EXTRA_FRACTION_BITS)
