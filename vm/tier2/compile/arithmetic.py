"""Java's arithmetic (JVMS 2.8 and chapter 6) in LLVM, whose own leaves overflow and wide shifts undefined."""

from __future__ import annotations

from struct import pack

from pyjava.vm.ir.nodes import (
    Operator,
    Relation,
)
from pyjava.vm.tier2.compile.writer import TYPES, Writer

_SHIFTS = {"shl": "shl", "shr": "ashr", "ushr": "lshr"}
_NARROW = {"Z": ("i1", "zext"), "B": ("i8", "sext"), "C": ("i16", "zext"), "S": ("i16", "sext")}
_ORDER: tuple[tuple[Relation, int], ...] = (("lt", -1), ("gt", 1), ("eq", 0))
_FLOAT_RELATIONS = {"eq": "oeq", "ne": "une", "lt": "olt", "ge": "oge", "gt": "ogt", "le": "ole"}


def literal(kind: str, value: float) -> str:
    return f"0x{pack('>d', value).hex()}" if kind in "FD" else str(int(value))


def operate(out: Writer, operator: Operator, kind: str, left: str, right: str = "") -> str:
    """An integer divisor has been checked for zero."""
    llvm_type = TYPES[kind]
    if kind in "FD":
        return out.compute(f"f{operator} {llvm_type} {left}{right and ', '}{right}")
    if operator == "neg":
        return out.compute(f"sub {llvm_type} 0, {left}")
    if operator in _SHIFTS:
        distance = out.compute(f"and i32 {right}, {31 if kind == 'I' else 63}")
        if kind == "J":
            distance = out.compute(f"zext i32 {distance} to i64")
        return out.compute(f"{_SHIFTS[operator]} {llvm_type} {left}, {distance}")
    if operator in ("div", "rem"):
        return _divide(out, operator, llvm_type, left, right)
    return out.compute(f"{operator} {llvm_type} {left}, {right}")


def _divide(out: Writer, operator: Operator, llvm_type: str, left: str, right: str) -> str:
    """The processor traps on the least number divided by -1, so that divisor is kept from it."""
    if right[0] != "%" and right != "-1":
        return out.compute(f"s{operator} {llvm_type} {left}, {right}")
    is_minus_one = out.compute(f"icmp eq {llvm_type} {right}, -1")
    divisor = out.compute(f"select i1 {is_minus_one}, {llvm_type} 1, {llvm_type} {right}")
    result = out.compute(f"s{operator} {llvm_type} {left}, {divisor}")
    if operator == "rem":
        return result
    negated = out.compute(f"sub {llvm_type} 0, {left}")
    return out.compute(f"select i1 {is_minus_one}, {llvm_type} {negated}, {llvm_type} {result}")


def convert(out: Writer, source: str, descriptor: str, value: str) -> str:
    if descriptor in _NARROW:
        narrow, widen = _NARROW[descriptor]
        return out.compute(f"{widen} {narrow} {out.compute(f'trunc i32 {value} to {narrow}')} to i32")
    if source in "FD" and descriptor in "IJ":
        return out.call(f"llvm.fptosi.sat.{TYPES[descriptor]}.{'f32' if source == 'F' else 'f64'}", value)
    conversion = {"IJ": "sext", "JI": "trunc", "FD": "fpext", "DF": "fptrunc"}.get(source + descriptor, "sitofp")
    return out.compute(f"{conversion} {TYPES[source]} {value} to {TYPES[descriptor]}")


def test(out: Writer, relation: Relation, kind: str, left: str, right: str) -> str:
    if kind in "FD":
        return out.compute(f"fcmp {_FLOAT_RELATIONS[relation]} {TYPES[kind]} {left}, {right}")
    return out.compute(f"icmp {'s' * (relation not in ('eq', 'ne'))}{relation} {TYPES[kind]} {left}, {right}")


def compare(out: Writer, kind: str, left: str, right: str, unordered: int) -> str:
    if kind == "J":
        return out.call("llvm.scmp.i32.i64", left, right)
    result = str(unordered)
    for relation, value in _ORDER:
        result = out.compute(f"select i1 {test(out, relation, kind, left, right)}, i32 {value}, i32 {result}")
    return result
