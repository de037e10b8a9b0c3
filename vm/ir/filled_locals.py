"""Which local variables surely hold a value. Python's frame also keeps those whose slots have been used again."""

from __future__ import annotations

from pyjava.vm.ir.graph import Block, Graph
from pyjava.vm.ir.nodes import Assign, Node
from pyjava.vm.ir.variables import is_local, kind_of_variable, local_variable, slot_of


def filled_locals(graph: Graph, blocks: list[Block]) -> dict[Block, frozenset[str]]:
    """At the start of each block. They are given in reverse postorder."""
    filled = {graph.entry: frozenset(graph.parameters)}
    changed = True
    while changed:
        changed = False
        for block in blocks:
            holding = throughout = filled[block]
            for statement in block.statements:
                if (after := filled_after(statement, holding)) is not holding:
                    holding, throughout = after, throughout & after
            for successor in block.successors:
                arriving, known = throughout if successor is block.landing else holding, filled.get(successor)
                if known is None or not known <= arriving:
                    filled[successor], changed = arriving if known is None else known & arriving, True
    return filled


def filled_after(statement: Node, holding: frozenset[str]) -> frozenset[str]:
    if not isinstance(statement, Assign) or not is_local(statement.name) or statement.name in holding:
        return holding
    first = slot_of(statement.name)
    slots = (first, first + 1) if kind_of_variable(statement.name) in "JD" else (first,)
    overlapped = {local_variable(kind, slot) for kind in "IJFDA" for slot in slots}
    return holding - overlapped - {local_variable(kind, first - 1) for kind in "JD"} | {statement.name}
