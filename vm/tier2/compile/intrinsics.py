"""Library methods that machine code does in its own way: with a few instructions, or with a routine of natives.ll."""

from __future__ import annotations

import re
from array import array
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from pyjava.vm.host.layout import slot_offset
from pyjava.vm.tier2.compile.writer import Writer

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Function, Method
    from pyjava.vm.tier2.runtime.runtime import Runtime

Instructions = Callable[..., str]  # from the writer and the arguments to the result

_ROUTINES = {
    ("java/lang/Object", "getClass"): "native_get_class",
    ("java/lang/Object", "hashCode"): "native_identity_hash",
    ("java/lang/Class", "isInstance"): "native_is_instance",
    ("java/lang/System", "arraycopy"): "native_arraycopy",
    ("java/lang/System", "identityHashCode"): "native_identity_hash",
    ("java/lang/Thread", "currentThread"): "native_current_thread",
    ("java/lang/Thread", "currentCarrierThread"): "native_current_thread",
}
_UNSAFE_ACCESS = re.compile(
    r"(get|put|compareAndSet|weakCompareAndSet)(Reference|Byte|Char|Short|Int|Long)"
    r"(?:Volatile|Acquire|Release|Opaque|Plain|Unaligned)?\(Ljava/lang/Object;J[^Z]*\)"
)
_LETTERS = {"Reference": "L", "Byte": "B", "Char": "C", "Short": "S", "Int": "I", "Long": "J"}


def native_routine(method: Method) -> str | None:
    if method.owner.loader.object is not None:
        return None
    if method.owner.name == "jdk/internal/misc/Unsafe" and (access := _UNSAFE_ACCESS.match(method.signature)):
        return f"unsafe_{access[1] if len(access[1]) == 3 else 'swap'}_{_LETTERS[access[2]]}"
    return _ROUTINES.get((method.owner.name, method.name))


def with_field_places(runtime: Runtime, method: Method) -> Function:
    """An accessor of Unsafe that also tells its routine where the fields of the base's class are."""
    key = runtime.addresses["places_name"]

    def access(unsafe: Any, base: Any, *arguments: Any) -> Any:
        if base is not None and not runtime.recall(type(base), key):
            kinds = [(each.slot, each.descriptor[0].replace("[", "L")) for each in base.vm_class.layout]
            places = array("q", [slot_offset(type(base), slot) << 8 | ord(kind) for slot, kind in kinds])
            runtime.remember(type(base), key, id(places), places)
        return method.entry()(unsafe, base, *arguments)

    return access


def _calling(name: str, *further: str) -> Instructions:
    return lambda out, *arguments: out.call(name, *arguments, *further)


def _counting(name: str, *further: str) -> Instructions:
    return lambda out, value: out.compute(f"trunc i64 {out.call(name, value, *further)} to i32")


def _reinterpreting(source: str, target: str) -> Instructions:
    return lambda out, value: out.compute(f"bitcast {source} {value} to {target}")


def _multiply_high(out: Writer, left: str, right: str) -> str:
    wide = [out.compute(f"sext i64 {each} to i128") for each in (left, right)]
    product = out.compute(f"mul i128 {wide[0]}, {wide[1]}")
    return out.compute(f"trunc i128 {out.compute(f'lshr i128 {product}, 64')} to i64")


def _power(out: Writer, base: str, exponent: str) -> str:
    """C gives 1 for a base of 1 or -1 and an exponent that is not finite. Java gives NaN."""
    square = out.compute(f"fmul double {base}, {base}")
    if exponent == "0x4000000000000000":
        return square
    is_square = out.compute(f"fcmp oeq double {exponent}, 2.0")
    power = out.compute(f"select i1 {is_square}, double {square}, double {out.call('pow', base, exponent)}")
    difference = out.compute(f"fsub double {exponent}, {exponent}")
    is_endless = out.compute(f"fcmp uno double {difference}, 0.0")
    is_unit = out.compute(f"fcmp oeq double {out.call('llvm.fabs.f64', base)}, 1.0")
    is_undefined = out.compute(f"and i1 {is_endless}, {is_unit}")
    return out.compute(f"select i1 {is_undefined}, double 0x7FF8000000000000, double {power}")


_INSTRUCTIONS: dict[str, dict[str, Instructions]] = {
    "java/lang/Math": {
        **{f"{name}(D)D": _calling(name) for name in ("sin", "cos", "tan", "exp", "log")},
        **{f"{name}(D)D": _calling(f"llvm.{name}.f64") for name in ("sqrt", "floor", "ceil")},
        "rint(D)D": _calling("llvm.roundeven.f64"),
        "abs(D)D": _calling("llvm.fabs.f64"),
        "abs(F)F": _calling("llvm.fabs.f32"),
        "min(II)I": _calling("llvm.smin.i32"),
        "max(II)I": _calling("llvm.smax.i32"),
        "pow(DD)D": _power,
        "multiplyHigh(JJ)J": _multiply_high,
    },
    "java/lang/StrictMath": {"sqrt(D)D": _calling("llvm.sqrt.f64")},
    "java/lang/Integer": {
        "bitCount(I)I": _calling("llvm.ctpop.i32"),
        "numberOfLeadingZeros(I)I": _calling("llvm.ctlz.i32", "false"),
        "numberOfTrailingZeros(I)I": _calling("llvm.cttz.i32", "false"),
        "reverseBytes(I)I": _calling("llvm.bswap.i32"),
    },
    "java/lang/Long": {
        "bitCount(J)I": _counting("llvm.ctpop.i64"),
        "numberOfLeadingZeros(J)I": _counting("llvm.ctlz.i64", "false"),
        "numberOfTrailingZeros(J)I": _counting("llvm.cttz.i64", "false"),
        "reverseBytes(J)J": _calling("llvm.bswap.i64"),
    },
    "java/lang/Float": {
        "floatToRawIntBits(F)I": _reinterpreting("float", "i32"),
        "intBitsToFloat(I)F": _reinterpreting("i32", "float"),
    },
    "java/lang/Double": {
        "doubleToRawLongBits(D)J": _reinterpreting("double", "i64"),
        "longBitsToDouble(J)D": _reinterpreting("i64", "double"),
    },
    # One thread runs at a time, so there is nothing for a fence to order.
    "jdk/internal/misc/Unsafe": {
        f"{name}Fence()V": lambda out, unsafe: "" for name in ("full", "load", "store", "storeStore", "loadLoad")
    },
}


def instructions_for(method: Method) -> Instructions | None:
    if method.owner.loader.object is not None or method in method.owner.vm.replaced_methods:
        return None
    return _INSTRUCTIONS.get(method.owner.name, {}).get(method.signature)
