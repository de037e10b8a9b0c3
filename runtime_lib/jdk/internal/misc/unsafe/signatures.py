"""The families of Unsafe's accessors. Each has a member for every type and memory order."""

from __future__ import annotations

from pyjava.vm.execution.machine_forms import AsRoutine

_TYPE_NAMES = {
    "L": "Reference", "Z": "Boolean", "B": "Byte", "C": "Char", "S": "Short",
    "I": "Int", "J": "Long", "F": "Float", "D": "Double",
}  # fmt: skip
PLACE = "Ljava/lang/Object;J"


def _family(pattern: str, *orders: str) -> list[str]:
    return [pattern.replace("*", order).replace("@", PLACE) for order in ("", *orders)]


GETS = _family("get{name}*(@){type}", "Volatile", "Acquire", "Opaque")
PUTS = _family("put{name}*(@{type})V", "Volatile", "Release", "Opaque")
EXCHANGES = _family("compareAndExchange{name}*(@{type}{type}){type}", "Acquire", "Release")
SETS = [
    *_family("compareAndSet{name}(@{type}{type})Z"),
    *_family("weakCompareAndSet{name}*(@{type}{type})Z", "Plain", "Acquire", "Release"),
]
UPDATES = _family("getAnd{operation}{name}*(@{type}){type}", "Acquire", "Release")


def signatures(family: list[str], letter: str, operation: str = "") -> list[str]:
    descriptor = "Ljava/lang/Object;" if letter == "L" else letter
    return [each.format(name=_TYPE_NAMES[letter], type=descriptor, operation=operation) for each in family]


def routine(access: str, letter: str) -> AsRoutine | None:
    """The routine for a "get", "put" or "swap" of that type, if machine code has one."""
    return AsRoutine(f"unsafe_{access}_{letter}", reads_fields=True) if letter in "LBCSIJ" else None
