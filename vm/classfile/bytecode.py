"""Decoding a method's code into instructions, and reading its debugging tables."""

from __future__ import annotations

from collections.abc import Sequence
from struct import Struct, iter_unpack, unpack_from
from typing import Any, NamedTuple

from pyjava.vm.classfile.model import Code, PoolEntry
from pyjava.vm.classfile.opcodes import OPCODES, Opcode

# (offset, opcode, operand). The operand is the implied one where the code has none, and a tuple where it has several.
# A jump's is its target's offset; a switch's is (default target, ((key, target), ...)). `wide` is folded away.
Instruction = tuple[int, Opcode, Any]

_OPERANDS = [Struct(">" + opcode.operands) if opcode.operands not in ("", "*") else None for opcode in OPCODES]
_JUMPS = frozenset(("branch", "goto", "jsr"))


def decode(bytecode: bytes) -> list[Instruction]:
    """The instructions of well-formed code."""
    instructions: list[Instruction] = []
    offset, end = 0, len(bytecode)
    operand: Any
    while offset < end:
        opcode = OPCODES[bytecode[offset]]
        if not opcode.operands:
            operand, following = opcode.implied, offset + 1
        elif layout := _OPERANDS[opcode.code]:
            operand, following = layout.unpack_from(bytecode, offset + 1), offset + 1 + layout.size
            if len(operand) == 1:
                operand = operand[0] + offset if opcode.family in _JUMPS else operand[0]
        elif opcode.family == "switch":
            operand, following = _decode_switch(bytecode, offset, opcode)
        elif (opcode := OPCODES[bytecode[offset + 1]]).name == "iinc":
            operand, following = unpack_from(">Hh", bytecode, offset + 2), offset + 6
        else:
            operand, following = unpack_from(">H", bytecode, offset + 2)[0], offset + 4
        instructions.append((offset, opcode, operand))
        offset = following
    return instructions


def _decode_switch(bytecode: bytes, offset: int, opcode: Opcode) -> tuple[Any, int]:
    start = (offset + 4) & ~3
    if opcode.name == "tableswitch":
        default, low, high = unpack_from(">iii", bytecode, start)
        jumps = unpack_from(f">{high - low + 1}i", bytecode, start + 12)
        cases = tuple((key, offset + jump) for key, jump in enumerate(jumps, low))
        return (offset + default, cases), start + 12 + 4 * len(cases)
    default, count = unpack_from(">ii", bytecode, start)
    end = start + 8 + 8 * count
    cases = tuple((key, offset + jump) for key, jump in iter_unpack(">ii", bytecode[start + 8 : end]))
    return (offset + default, cases), end


def line_at(code: Code, offset: int) -> int:
    """The source line of the instruction at `offset`, or -1 (JVMS 4.7.12)."""
    best_start, best_line = 0, -1
    for start, line in iter_unpack(">HH", code.line_numbers):
        if start == offset:
            return int(line)
        if best_start <= start < offset:
            best_start, best_line = start, line
    return best_line


class LocalVariable(NamedTuple):
    """It has a value from the instruction at `start`, up to but not at `end`."""

    start: int
    end: int
    name: str
    descriptor: str
    slot: int


def local_variables(code: Code, pool: Sequence[PoolEntry]) -> list[LocalVariable]:
    """The LocalVariableTable (JVMS 4.7.13), which is empty unless the class was compiled with `-g`."""
    return [
        LocalVariable(start, start + length, pool[name][1], pool[descriptor][1], slot)
        for start, length, name, descriptor, slot in iter_unpack(">5H", code.local_variables)
    ]
