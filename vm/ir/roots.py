"""Which variables of a frame keep an object alive while it makes a call."""

from __future__ import annotations

from pyjava.vm.ir.filled_locals import filled_after, filled_locals
from pyjava.vm.ir.flow import live_before_each, live_variables, reverse_postorder
from pyjava.vm.ir.graph import Graph
from pyjava.vm.ir.nodes import Call, LoadString, Node, Null, Number, Variable


def roots_at_call(graph: Graph, offset: int) -> tuple[set[str], set[str]] | None:
    """The roots, and those of them that are only the call's arguments, which it may drop. None if there is no call.

    As in HotSpot's interpreter, a local variable counts for as long as its slot holds a reference on every path.
    """
    blocks = reverse_postorder(graph.entry)
    live, filled = live_variables(blocks), filled_locals(graph, blocks)
    roots: set[str] = set()
    passed: list[set[str]] = []  # a subroutine has a copy of the call for each of its callers
    for block in blocks:
        statements, before = (*block.statements, block.exit), live_before_each(block, live)
        last, holding = set().union(*[live[each] for each in block.successors]), filled[block]
        for statement, needed, after in zip(statements, before, (*before[1:], last), strict=True):
            for call in (node for node in statement.walk() if isinstance(node, Call) and node.offset == offset):
                roots |= needed | holding
                passed.append(_only_passed(call, statement) - after - holding)
            holding = filled_after(statement, holding)
    return (roots, set.intersection(*passed)) if passed else None


def _only_passed(call: Call, statement: Node) -> set[str]:
    if not all(isinstance(each, Variable | Null | Number | LoadString | Call) for each in call.args):
        return set()  # that operand might run Java code from this line, before the arguments have been passed
    reads = [each.name for each in statement.walk() if isinstance(each, Variable)]
    return {each.name for each in call.args if isinstance(each, Variable) and reads.count(each.name) == 1}
