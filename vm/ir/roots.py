"""Which variables of a frame keep an object alive while it makes a call."""

from __future__ import annotations

from pyjava.vm.ir.flow import live_before_each, live_variables, reverse_postorder
from pyjava.vm.ir.graph import Block, Graph
from pyjava.vm.ir.nodes import Assign, Call, LoadString, Node, Null, Number, Variable
from pyjava.vm.ir.variables import is_on_stack, is_temporary, kind_of_variable, local_variable


def roots_at_call(graph: Graph, offset: int) -> tuple[set[str], set[str]] | None:
    """The roots, and those of them that are only the call's arguments, which it may drop. None if there is no call.

    As in HotSpot's interpreter, a local variable counts for as long as its slot holds a reference on every path.
    """
    blocks = reverse_postorder(graph.entry)
    live, filled = live_variables(blocks), _filled_locals(graph, blocks)
    roots: set[str] = set()
    passed: list[set[str]] = []  # a subroutine has a copy of the call for each of its callers
    for block in blocks:
        statements, before = (*block.statements, block.exit), live_before_each(block, live)
        last, holding = set().union(*[live[each] for each in block.successors]), filled[block]
        for statement, needed, after in zip(statements, before, (*before[1:], last), strict=True):
            for call in (node for node in statement.walk() if isinstance(node, Call) and node.offset == offset):
                roots |= needed | holding
                passed.append(_only_passed(call, statement) - after - holding)
            holding = _after(statement, holding)
    return (roots, set.intersection(*passed)) if passed else None


def _only_passed(call: Call, statement: Node) -> set[str]:
    if not all(isinstance(each, Variable | Null | Number | LoadString | Call) for each in call.args):
        return set()  # that operand might run Java code from this line, before the arguments have been passed
    reads = [each.name for each in statement.walk() if isinstance(each, Variable)]
    return {each.name for each in call.args if isinstance(each, Variable) and reads.count(each.name) == 1}


def _filled_locals(graph: Graph, blocks: list[Block]) -> dict[Block, set[str]]:
    """For each block, the local variables that surely hold a reference at its start."""
    filled = {graph.entry: {name for name in graph.parameters if kind_of_variable(name) == "A"}}
    changed = True
    while changed:
        changed = False
        for block in blocks:
            holding = throughout = filled[block]
            for statement in block.statements:
                holding = _after(statement, holding)
                throughout = throughout & holding
            for successor in block.successors:
                arriving, known = throughout if successor is block.landing else holding, filled.get(successor)
                if known is None or not known <= arriving:
                    filled[successor], changed = arriving if known is None else known & arriving, True
    return filled


def _after(statement: Node, holding: set[str]) -> set[str]:
    if not isinstance(statement, Assign) or is_on_stack(statement.name) or is_temporary(statement.name):
        return holding
    kind, slot = kind_of_variable(statement.name), int(statement.name[1:])
    if kind == "A":
        return holding | {statement.name}
    return holding - {local_variable("A", each) for each in range(slot, slot + 1 + (kind in "JD"))}
