"""BigInteger's costly operations, on Python's integers. Zero, and whatever throws, is left to the library."""

from __future__ import annotations

import math
import operator
from array import array
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from pyjava.runtime_lib.registry import NativeClass

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Function
    from pyjava.vm.machine import Machine

natives = NativeClass("java/math/BigInteger")

_BIG = "Ljava/math/BigInteger;"
_LONGEST = 1 << 16  # words; Python's division is quadratic, and no other thread runs until it ends
_LONGEST_DECIMAL = 64  # words; Python's conversion can be limited to 640 digits


def _value(number: Any) -> int:
    """`mag` has the most significant word first."""
    magnitude = int.from_bytes(number.mag.data[::-1], "little")
    return -magnitude if number.signum < 0 else magnitude


def _is_ordinary(number: Any) -> bool:
    return number is not None and 0 < len(number.mag.data) < _LONGEST


def _maker(vm: Machine) -> Callable[[int], Any]:
    klass = vm.classes.boot_class("java/math/BigInteger")
    allocate, allocate_words, zero = klass.allocator(), vm.classes.boot_class("[I").allocator(), klass.field("ZERO")

    def make(value: int) -> Any:
        if not value:
            return zero.value
        length = value.bit_length() + 31 >> 5
        created = allocate()
        created.signum, created.mag = -1 if value < 0 else 1, allocate_words(length)
        created.mag.data = array("i", abs(value).to_bytes(4 * length, "little"))[::-1]
        return created

    return make


def _divide(dividend: int, divisor: int) -> tuple[int, int]:
    """Towards zero."""
    quotient, remainder = divmod(abs(dividend), abs(divisor))
    return quotient if (dividend < 0) == (divisor < 0) else -quotient, -remainder if dividend < 0 else remainder


def _binary(operation: Callable[[int, int], int | None]) -> Function:
    """The operation gives None where the library must decide."""

    def make_intrinsic(vm: Machine, original: Function) -> Function:
        make = _maker(vm)

        def run(this: Any, other: Any) -> Any:
            result = operation(_value(this), _value(other)) if _is_ordinary(this) and _is_ordinary(other) else None
            return original(this, other) if result is None else make(result)

        return run

    return make_intrinsic


def _inverse(value: int, modulus: int) -> int | None:
    return pow(value, -1, modulus) if modulus > 0 and math.gcd(value, modulus) == 1 else None


_OPERATIONS: dict[str, Callable[[int, int], int | None]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": lambda dividend, divisor: _divide(dividend, divisor)[0],
    "remainder": lambda dividend, divisor: _divide(dividend, divisor)[1],
    "mod": lambda value, modulus: value % modulus if modulus > 0 else None,
    "modInverse": _inverse,
    "gcd": math.gcd,
}
for _name, _operation in _OPERATIONS.items():
    natives.intrinsic(f"{_name}({_BIG}){_BIG}")(_binary(_operation))


@natives.intrinsic(f"divideAndRemainder({_BIG})[{_BIG}")
def divide_with_remainder(vm: Machine, original: Function) -> Function:
    make = _maker(vm)

    def run(this: Any, divisor: Any) -> Any:
        if _is_ordinary(this) and _is_ordinary(divisor):
            return vm.objects.array_of(
                "java/math/BigInteger", [make(each) for each in _divide(_value(this), _value(divisor))]
            )
        return original(this, divisor)

    return run


@natives.intrinsic(f"modPow({_BIG}{_BIG}){_BIG}")
def modular_power(vm: Machine, original: Function) -> Function:
    make = _maker(vm)

    def run(this: Any, exponent: Any, modulus: Any) -> Any:
        if all(map(_is_ordinary, (this, exponent, modulus))) and exponent.signum > 0 and modulus.signum > 0:
            return make(pow(_value(this), _value(exponent), _value(modulus)))
        return original(this, exponent, modulus)

    return run


@natives.intrinsic(f"pow(I){_BIG}")
def power(vm: Machine, original: Function) -> Function:
    make = _maker(vm)

    def run(this: Any, exponent: int) -> Any:
        if exponent > 1 and 0 < len(this.mag.data) * exponent < 4 * _LONGEST:
            return make(_value(this) ** exponent)
        return original(this, exponent)

    return run


@natives.intrinsic("toString(I)Ljava/lang/String;")
def to_string(vm: Machine, original: Function) -> Function:
    def run(this: Any, radix: int) -> Any:
        if this.signum and radix == 16:
            return vm.strings.new(f"{_value(this):x}")
        if this.signum and radix == 10 and len(this.mag.data) <= _LONGEST_DECIMAL:
            return vm.strings.new(str(_value(this)))
        return original(this, radix)

    return run


@natives.intrinsic("smallToString(ILjava/lang/StringBuilder;I)V")
def append_digits(vm: Machine, original: Function) -> Function:
    """The pieces into which the library cuts a long number, each padded to `width`."""

    def run(this: Any, radix: int, builder: Any, width: int) -> None:
        if this.signum > 0 and radix == 10 and len(this.mag.data) <= _LONGEST_DECIMAL:
            digits = vm.strings.new(str(_value(this)).zfill(width))
            vm.calls.virtual(builder, "append(Ljava/lang/String;)Ljava/lang/StringBuilder;", digits)
        else:
            original(this, radix, builder, width)

    return run
