"""Finding the instructions in code that may be malformed (JVMS 4.9.1)."""

from __future__ import annotations

import struct

from pyjava.vm.classfile.opcodes import OPCODES
from pyjava.vm.verifier.errors import Fault

WIDE_FAMILIES = ("load", "store", "iinc", "ret")

# Zero for an undefined opcode, and for one whose operands decide its length.
_LENGTHS = [0 if opcode.operands == "*" else 1 + struct.calcsize(f">{opcode.operands}") for opcode in OPCODES]
# HotSpot reads past the opcodes that it keeps for its own use, and refuses one only when it comes to check it. That
# decides whether damaged code is a VerifyError or, because its tables no longer fit, a ClassFormatError.
_LENGTHS += [1, *[3] * 17, 1, 4, 4, 4, 2, 4, 3, 3, 0, 0, 2, 3, 1, 3, 3, 3, 1, 2, 1]
_LENGTHS += [0] * (256 - len(_LENGTHS))


def mnemonic_at(bytecode: bytes, offset: int) -> str:
    if offset >= len(bytecode):
        return "<invalid>"
    return OPCODES[bytecode[offset]].name if bytecode[offset] < len(OPCODES) else "<illegal>"


def switch_operands_at(offset: int) -> int:
    """They are aligned to four bytes."""
    return (offset + 4) & ~3


def instruction_offsets(bytecode: bytes) -> dict[int, int]:
    """From the offset of each instruction, in order, to the offset after it."""
    offsets = {}
    offset, end = 0, len(bytecode)
    while offset < end:
        following = offset + (_LENGTHS[bytecode[offset]] or _varying_length(bytecode, offset))
        if following > end:
            inferred = f"Code stops in the middle of instruction  starting at offset {offset}"
            raise Fault("Bad instruction", inferred=inferred).at(offset)
        offsets[offset] = following
        offset = following
    return offsets


def _varying_length(bytecode: bytes, offset: int) -> int:
    mnemonic, start = mnemonic_at(bytecode, offset), switch_operands_at(offset)
    if mnemonic == "wide" and offset + 1 < len(bytecode) and bytecode[offset + 1] < len(OPCODES):
        widened = OPCODES[bytecode[offset + 1]]
        if widened.family in WIDE_FAMILIES and widened.operands:
            return 2 + 2 * len(widened.operands)
    elif mnemonic == "tableswitch" and start + 12 <= len(bytecode):
        low, high = struct.unpack_from(">4xii", bytecode, start)
        if low <= high:
            return int(start - offset + 12 + 4 * (high - low + 1))
    elif mnemonic == "lookupswitch" and start + 8 <= len(bytecode):
        (count,) = struct.unpack_from(">4xi", bytecode, start)
        if count >= 0:
            return int(start - offset + 8 + 8 * count)
    raise Fault("Bad instruction", inferred=f"Illegal instruction found at offset {offset}").at(offset)
