"""Entering a method in the middle. That is how a running frame moves from one tier to the other."""

from __future__ import annotations

from collections.abc import Iterable

from pyjava.vm.ir.flow import find_loops, is_in_loop, live_before_each, live_variables, reverse_postorder
from pyjava.vm.ir.graph import Block, Graph
from pyjava.vm.ir.nodes import (
    ACTS,
    Assign,
    Take,
    Variable,
)
from pyjava.vm.ir.variables import (
    kind_of_variable,
    local_variable,
)

_STATE = local_variable("A", 1 << 16)  # above any local variable
_MOST_BLOCKS = 1 << 20


def numbered_blocks(graph: Graph) -> list[Block]:
    """A block's `number` names it in both tiers, and its copies keep it."""
    blocks = reverse_postorder(graph.entry)
    for block in blocks:
        block.number = block.index
    return blocks


def statement_number(block: Block, position: int) -> int:
    """Names the rest of a block. From its first statement on, that is the block's own number."""
    return position * _MOST_BLOCKS + block.number


def entered_at(graph: Graph, number: int, kept: Iterable[str] = ()) -> tuple[Graph, list[str]]:
    """The rest of the method from that block or statement on, and the variables that it needs or is to have `kept`.

    Its one parameter is a Python list of their values. It empties the list, so that nothing else keeps them alive.
    """
    blocks = numbered_blocks(graph)
    position, start = number // _MOST_BLOCKS, blocks[number % _MOST_BLOCKS]
    names = sorted(live_before_each(start, live_variables(blocks))[position].union(kept))
    loops = []
    if find_loops(blocks):
        loop = start.outer_loop if start.is_header and not position else start.loop
        while loop:
            loops.append(loop)
            loop = loop.outer_loop
    entry = Block(start.offset).goto(_peeled(start, position, loops))
    for name in reversed(names):
        taken = Take(kind_of_variable(name), (Variable(_STATE),), ACTS, start.offset)
        entry.statements.append(Assign(name, taken, start.offset))
    return Graph([_STATE], entry, graph.blocks), names


def _peeled(start: Block, position: int, loops: list[Block]) -> Block:
    """Copy the rest of the current turn of each loop around `start`, so that loops are still entered at the top."""
    copies: dict[tuple[int, Block], Block] = {}
    unconnected: list[tuple[int, Block, Block]] = []

    def copy_of(block: Block, level: int) -> Block:
        copy = Block(block.offset).end(block.exit)
        copy.statements, copy.can_throw, copy.number = block.statements, block.can_throw, block.number
        copy.is_landing = block.is_landing
        unconnected.append((level, block, copy))
        return copy

    def reach(block: Block, level: int) -> Block:
        while level < len(loops) and (block is loops[level] or not is_in_loop(block, loops[level])):
            level += 1
        if level == len(loops):
            return block
        if (level, block) not in copies:
            copies[level, block] = copy_of(block, level)
        return copies[level, block]

    first = copy_of(start, 0) if start.is_landing or position else reach(start, 0)
    first.is_landing, first.statements = False, start.statements[position:]
    while unconnected:
        level, block, copy = unconnected.pop()
        copy.targets = [reach(target, level) for target in block.targets]
        copy.landing = block.landing and reach(block.landing, level)
    return first
