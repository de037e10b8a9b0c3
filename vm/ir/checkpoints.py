"""Where the guarded form has its checkpoints, and what a frame holds at each one of the stepping form."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from pyjava.vm.ir.entries import numbered_blocks, statement_number
from pyjava.vm.ir.filled_locals import filled_after, filled_locals
from pyjava.vm.ir.nodes import Checkpoint

if TYPE_CHECKING:
    from collections.abc import Iterator

    from pyjava.vm.classfile.bytecode import Instruction
    from pyjava.vm.classfile.model import ClassFile, Code
    from pyjava.vm.ir.graph import Block, Graph


def guarded_offsets(file: ClassFile, code: Code, instructions: list[Instruction]) -> set[int]:
    """In each loop and handler, and after whatever may wait or run Java code: a call, a lock or an initialiser."""
    offsets = {handler for _, _, handler, _ in code.handlers}
    for offset, opcode, operand in instructions:
        if opcode.family in ("branch", "goto", "jsr") and operand <= offset:
            offsets.add(operand)
        elif opcode.family == "switch":
            offsets.update(target for target in (operand[0], *(at for _, at in operand[1])) if target <= offset)
    for (_, opcode, operand), (following, _, _) in pairwise(instructions):
        if opcode.family in ("new", "getstatic", "putstatic"):
            if (operand if opcode.family == "new" else file.pool[operand][1]) != file.this_index:
                offsets.add(following)
        elif opcode.family in ("invoke", "monitorenter"):
            offsets.add(following)
    return offsets


def keep_locals(graph: Graph) -> None:
    """A debugger reads variables that the method will not, so machine code must not drop those."""
    for _, _, checkpoint, filled in _checkpoints(graph):
        checkpoint.kept = tuple(filled)


class Contents(NamedTuple):
    stack: str  # the kind of each entry, bottom first
    locals: frozenset[str]  # the variables that hold a value on every way there
    number: int  # of the checkpoint, for `entered_at`


def contents_by_offset(graph: Graph) -> dict[int, Contents]:
    return {
        checkpoint.offset: Contents(
            "".join([each.kind for each in checkpoint.args]), filled, statement_number(block, at)
        )
        for block, at, checkpoint, filled in _checkpoints(graph)
    }


def _checkpoints(graph: Graph) -> Iterator[tuple[Block, int, Checkpoint, frozenset[str]]]:
    blocks = numbered_blocks(graph)
    filled = filled_locals(graph, blocks)
    for block in blocks:
        holding = filled[block]
        for position, statement in enumerate(block.statements):
            if isinstance(statement, Checkpoint):
                yield block, position, statement, holding
            holding = filled_after(statement, holding)
