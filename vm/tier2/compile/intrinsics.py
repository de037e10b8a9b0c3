"""The few instructions that stand for a call, by the name that a method's `AsInstructions` gives."""

from __future__ import annotations

from collections.abc import Callable

from pyjava.vm.tier2.compile.values import Value
from pyjava.vm.tier2.compile.writer import TYPES, Writer

Instructions = Callable[..., str]  # from the writer and the arguments to the result

_SUFFIXES = {"I": "i32", "J": "i64", "F": "f32", "D": "f64"}
_SAME_WIDTH = {"F": "I", "I": "F", "D": "J", "J": "D"}
_CRC32_POLYNOMIAL = 0xEDB88320 - 2**32


def _from_c_library(name: str) -> Instructions:
    return lambda out, value: out.call(name, value.text)


def _from_llvm(name: str) -> Instructions:
    return lambda out, *values: out.call(f"llvm.{name}.{_SUFFIXES[values[0].kind]}", *[each.text for each in values])


def _counting(name: str, *further: str) -> Instructions:
    def count(out: Writer, value: Value) -> str:
        counted = out.call(f"llvm.{name}.{_SUFFIXES[value.kind]}", value.text, *further)
        return counted if value.kind == "I" else out.compute(f"trunc i64 {counted} to i32")

    return count


def _same_bits(out: Writer, value: Value) -> str:
    return out.compute(f"bitcast {value.typed} to {TYPES[_SAME_WIDTH[value.kind]]}")


def _multiply_high(out: Writer, left: Value, right: Value) -> str:
    wide = [out.compute(f"sext {each.typed} to i128") for each in (left, right)]
    product = out.compute(f"mul i128 {wide[0]}, {wide[1]}")
    return out.compute(f"trunc i128 {out.compute(f'lshr i128 {product}, 64')} to i64")


def _crc32_of_byte(out: Writer, checksum: Value, byte: Value) -> str:
    """RFC 1952, section 8, a bit at a time."""
    inverted = out.compute(f"xor {checksum.typed}, -1")
    remainder = out.compute(f"xor i32 {inverted}, {out.compute(f'and {byte.typed}, 255')}")
    for _ in range(8):
        is_odd, half = out.compute(f"trunc i32 {remainder} to i1"), out.compute(f"lshr i32 {remainder}, 1")
        divisor = out.compute(f"select i1 {is_odd}, i32 {_CRC32_POLYNOMIAL}, i32 0")
        remainder = out.compute(f"xor i32 {half}, {divisor}")
    return out.compute(f"xor i32 {remainder}, -1")


def _power(out: Writer, *operands: Value) -> str:
    """C gives 1 for a base of 1 or -1 and an exponent that is not finite. Java gives NaN."""
    base, exponent = [each.text for each in operands]
    square = out.compute(f"fmul double {base}, {base}")
    if exponent == "0x4000000000000000":
        return square
    is_square = out.compute(f"fcmp oeq double {exponent}, 2.0")
    power = out.compute(f"select i1 {is_square}, double {square}, double {out.call('pow', base, exponent)}")
    is_half, is_positive = out.compute(f"fcmp oeq double {exponent}, 0.5"), out.compute(f"fcmp ogt double {base}, 0.0")
    is_root = out.compute(f"and i1 {is_half}, {is_positive}")
    power = out.compute(f"select i1 {is_root}, double {out.call('llvm.sqrt.f64', base)}, double {power}")
    difference = out.compute(f"fsub double {exponent}, {exponent}")
    is_endless = out.compute(f"fcmp uno double {difference}, 0.0")
    is_unit = out.compute(f"fcmp oeq double {out.call('llvm.fabs.f64', base)}, 1.0")
    is_undefined = out.compute(f"and i1 {is_endless}, {is_unit}")
    return out.compute(f"select i1 {is_undefined}, double 0x7FF8000000000000, double {power}")


INSTRUCTIONS: dict[str, Instructions] = {
    **{name: _from_c_library(name) for name in ("sin", "cos", "tan", "exp", "log")},
    **{name: _from_llvm(name) for name in ("sqrt", "floor", "ceil")},
    "round_even": _from_llvm("roundeven"),
    "abs": _from_llvm("fabs"),
    "min": _from_llvm("smin"),
    "max": _from_llvm("smax"),
    "reverse_bytes": _from_llvm("bswap"),
    "count_ones": _counting("ctpop"),
    "leading_zeros": _counting("ctlz", "false"),
    "trailing_zeros": _counting("cttz", "false"),
    "same_bits": _same_bits,
    "power": _power,
    "multiply_high": _multiply_high,
    "crc32_of_byte": _crc32_of_byte,
    "nothing": lambda out, *arguments: "",
}
