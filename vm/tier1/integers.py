"""Java's int and long arithmetic on Python's unbounded integers.

Adding, multiplying and the bitwise operators are right modulo 2**32 or 2**64 however large their operands, so an
expression is wrapped only where its exact value is needed, and only if its bounds allow an overflow.
"""

from __future__ import annotations

from typing import NamedTuple

from pyjava.vm.ir.nodes import (
    BOUNDS,
    Operator,
)

_BITS = {"B": 8, "S": 16, "I": 32, "J": 64}
_SMALL = 2**30 - 1  # CPython compares numbers up to here fastest
_SYMBOLS = {"add": "+", "sub": "-", "mul": "*", "and": "&", "or": "|", "xor": "^"}


class Integer(NamedTuple):
    """Python source whose value lies between `low` and `high`."""

    text: str
    low: int
    high: int
    overflows_often: bool = False


def literal(value: int) -> Integer:
    return Integer(str(value) if value >= 0 else f"({value})", value, value)


def wrapped(value: Integer, descriptor: str) -> Integer:
    """The value, brought into the range of a Java type."""
    low, high = BOUNDS[descriptor]
    if low <= value.low and value.high <= high:
        return value
    if low == 0:
        return Integer(f"({value.text} & {high})", low, high)
    if value.overflows_often or descriptor in "BS":
        return Integer(f"(({value.text} + {-low} & {2 * high + 1}) - {-low})", low, high)
    limit, wrap = (_SMALL, "wrap_int") if descriptor == "I" else (high, "wrap_long")
    test = f"(t := {value.text})"
    if value.low < low:
        test = f"{-limit} <= {test}"
    if value.high > high:
        test = f"{test} <= {limit}"
    return Integer(f"(t if {test} else {wrap}(t))", low, high)


def negated(value: Integer) -> Integer:
    return Integer(f"(-{value.text})", -value.high, -value.low, value.overflows_often)


def combined(operator: Operator, kind: str, left: Integer, right: Integer) -> Integer:
    """add, sub, mul, and, or and xor."""
    left, right = _tamed(left, kind), _tamed(right, kind)
    often = left.overflows_often or right.overflows_often
    if operator == "add":
        low, high = left.low + right.low, left.high + right.high
    elif operator == "sub":
        low, high = left.low - right.high, left.high - right.low
    elif operator == "mul":
        products = [one * other for one in (left.low, left.high) for other in (right.low, right.high)]
        low, high = min(products), max(products)
        # A multiplier such as 31 is the mark of a hash.
        often = often or any(each.low == each.high and abs(each.low) > 16 and each.low % 2 for each in (left, right))
    elif operator == "and" and (left.low >= 0 or right.low >= 0):
        low, high = 0, min(each.high for each in (left, right) if each.low >= 0)
    else:
        span = 1 << max(max(each.high, -each.low - 1).bit_length() for each in (left, right))
        low, high = 0 if left.low >= 0 and right.low >= 0 else -span, span - 1
    return Integer(f"({left.text} {_SYMBOLS[operator]} {right.text})", low, high, often)


def _tamed(value: Integer, kind: str) -> Integer:
    """Keeps a long chain of multiplications from growing without end."""
    return wrapped(value, kind) if max(value.high, -value.low).bit_length() > 2 * _BITS[kind] else value


def shifted(operator: Operator, kind: str, value: Integer, distance: Integer) -> Integer:
    mask = _BITS[kind] - 1
    if distance.low == distance.high and distance.text == literal(distance.low).text:
        distance = literal(distance.low & mask)
    elif distance.low < 0 or distance.high > mask:
        distance = Integer(f"({distance.text} & {mask})", 0, mask)
    if operator == "shl":
        value = _tamed(value, kind)
        low, high = min(value.low, value.low << distance.high), max(value.high, value.high << distance.high)
        return Integer(f"({value.text} << {distance.text})", low, high, distance.high > 4 or value.overflows_often)
    if operator == "shr":
        value = wrapped(value, kind)
    elif value.low < 0 or value.high >> _BITS[kind]:
        value = Integer(f"({value.text} & {2 ** _BITS[kind] - 1})", 0, 2 ** _BITS[kind] - 1)
    ends = [end >> by for end in (value.low, value.high) for by in (distance.low, distance.high)]
    return Integer(f"({value.text} >> {distance.text})", min(ends), max(ends), kind == "J")


def divided(operator: Operator, kind: str, left: Integer, right: Integer, site: str) -> Integer:
    """div and rem of exact values. Python rounds towards minus infinity, so it serves only for positive ones."""
    symbol = "//" if operator == "div" else "%"
    low, high = BOUNDS[kind]
    if right.low == right.high > 0:
        if operator == "rem":
            low, high = 0 if left.low >= 0 else 1 - right.low, right.low - 1
        else:
            low, high = -(max(-left.low, 0) // right.low), max(left.high, 0) // right.low
        if left.low >= 0:
            return Integer(f"({left.text} {symbol} {right.text})", low, high)
        text = f"(t {symbol} {right.text} if (t := {left.text}) >= 0 else -(-t {symbol} {right.text}))"
        return Integer(text, low, high)
    call = f"{site}{'divide' if operator == 'div' else 'remainder'}({left.text}, {right.text})"
    if right.low != right.high:  # then both are atoms
        call = f"({left.text} {symbol} {right.text} if {left.text} >= 0 and {right.text} > 0 else {call})"
    return Integer(call, low, high + (operator == "div"))  # the lowest value divided by -1 overflows
