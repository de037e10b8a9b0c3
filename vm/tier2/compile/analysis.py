"""What machine code needs to know about a graph: which variables must own their object.

Objects are reference-counted. A variable may borrow its object, and so skip the counting, as long as nothing that could
free an object happens before its last use. Such a *hazard* is a store of a reference, or anything that may run Python,
as the poll at each loop's header may.
"""

from __future__ import annotations

from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from pyjava.vm.ir import nodes
from pyjava.vm.ir.builder import graph_for_both_tiers
from pyjava.vm.ir.entries import numbered_blocks
from pyjava.vm.ir.flow import (
    find_loops,
    is_in_loop,
    live_before_each,
    live_variables,
    reverse_postorder,
    variables_read,
)
from pyjava.vm.ir.graph import Block, Graph
from pyjava.vm.ir.nodes import Node
from pyjava.vm.ir.variables import (
    CAUGHT,
    is_on_stack,
    is_temporary,
    kind_of_variable,
)

if TYPE_CHECKING:
    from pyjava.vm.tier2.runtime.records import MethodRecord

_RUNS_PYTHON = frozenset(
    (nodes.Call, nodes.New, nodes.NewArray, nodes.NewMultiArray, nodes.MonitorEnter, nodes.MonitorExit, nodes.Take)
)
_STORES = frozenset((nodes.PutField, nodes.PutStatic, nodes.ArrayStore))
_WORTH_TIMING = 25  # operations in a method with no loop. For fewer, the polls would take as long as the method.


class NotCompilable(Exception):
    """The reason why a method stays in tier 1."""


def runs_python(node: Node) -> bool:
    return type(node) in _RUNS_PYTHON or (bool(node.depth and node.effect) and any(map(runs_python, node.args)))


def _stores_reference(node: Node) -> bool:
    return type(node) in _STORES and node.args[-1].kind == "A"


def _assignments(block: Block) -> list[nodes.Assign]:
    return [each for each in block.statements if isinstance(each, nodes.Assign)]


def _references(names: set[str]) -> set[str]:
    return {name for name in names if kind_of_variable(name) == "A"}


def _operations(blocks: list[Block]) -> int:
    statements = [each for block in blocks for each in (*block.statements, block.exit)]
    return sum([bool(node.args) and not isinstance(node, nodes.Assign) for each in statements for node in each.walk()])


def _ends_of_timed_loops(blocks: list[Block]) -> set[Block]:
    """Inside a loop that calls nothing, no other method could be credited, so a poll would only cost time."""
    calling = set()
    for block in blocks:
        loop = block.loop if any(map(runs_python, (*block.statements, block.exit))) else None
        while loop:
            calling.add(loop)
            loop = loop.outer_loop
    return {
        block
        for block in blocks
        if not block.is_landing
        and (not block.loop or block.loop in calling)
        and any(each.loop and not is_in_loop(block, each.loop) for each in block.predecessors)
    }


class Analysis:
    def __init__(self, graph: Graph, is_profiled: bool = False) -> None:
        """A profile credits time to the place of the next poll. So a *timed* method polls at its start, even if it is
        inlined, after each loop, and before it returns.
        """
        self.is_profiled = is_profiled
        self.parameters = graph.parameters
        self.blocks = reverse_postorder(graph.entry)
        if not find_loops(self.blocks):
            raise NotCompilable("a loop has more than one way in")
        self.live = live_variables(self.blocks)
        self.live_before = {block: live_before_each(block, self.live) for block in self.blocks}
        self.assigned: dict[Block | None, set[str]] = {None: set()}  # in each loop, by its header, and anywhere
        for block in self.blocks:
            self._note_assignments(block)
        self.has_loops = any(block.is_header for block in self.blocks)
        self.is_timed = is_profiled and (self.has_loops or _operations(self.blocks) >= _WORTH_TIMING)
        self.polls_after_loops = _ends_of_timed_loops(self.blocks) if self.is_timed else set()
        self.owners: set[str] = {CAUGHT} if any(block.is_landing for block in self.blocks) else set()
        self.owning_temporaries: set[tuple[Block, nodes.Assign]] = (
            set()
        )  # a temporary is judged at each of its assignments
        self.has_hazard = self.has_loops or self.is_timed or bool(self.owners)
        self._find_owners()

    def _note_assignments(self, block: Block) -> None:
        names = {each.name for each in _assignments(block)}
        if block.is_landing:
            names.add(CAUGHT)
        self.assigned[None] |= names
        loop = block.loop
        while loop:
            self.assigned.setdefault(loop, set()).update(names)
            loop = loop.outer_loop

    def owns(self, block: Block, assignment: nodes.Assign) -> bool:
        """Whether this assignment counts a reference."""
        name = assignment.name
        return (block, assignment) in self.owning_temporaries if is_temporary(name) else name in self.owners

    def _find_owners(self) -> None:
        """Owning is a hazard too, since it releases the former value, so this repeats until nothing changes."""
        exposed: dict[Block, set[str]] = {block: set() for block in self.blocks}
        changed = True
        while changed:
            known = len(self.owners) + len(self.owning_temporaries)
            changed = False
            for block in reversed(self.blocks):
                found = self._exposed_before(block, set().union(*[exposed[target] for target in block.targets]))
                if found != exposed[block]:
                    exposed[block], changed = found, True
            changed = changed or known != len(self.owners) + len(self.owning_temporaries)

    def _exposed_before(self, block: Block, exposed: set[str]) -> set[str]:
        """The variables that meet a hazard before their last use, at the start of the block from those at its end."""
        handled = _references(self.live[block.landing]) if block.landing else set()
        statements = [*block.statements, block.exit]
        live = [*self.live_before[block], set().union(*[self.live[target] for target in block.targets])]
        ends_owner = self._ends_of_owners(block, statements, live)
        for position in reversed(range(len(statements))):
            statement = statements[position]
            calls = runs_python(statement)
            frees = calls or _stores_reference(statement) or position in ends_owner
            assigned = statement if isinstance(statement, nodes.Assign) and statement.args[0].kind == "A" else None
            if assigned and (frees or assigned.name in exposed or assigned.name in handled):
                if is_temporary(assigned.name):
                    self.owning_temporaries.add((block, assigned))
                else:
                    self.owners.add(assigned.name)
            if frees or (assigned and self.owns(block, assigned)):
                self.has_hazard = True
                exposed |= _references(live[position + 1])
            if assigned:
                exposed.discard(assigned.name)
            exposed |= _references(variables_read(statement)) | handled if calls else handled
        polls = block.is_header or block in self.polls_after_loops
        return exposed | _references(self.live[block]) if polls else exposed

    def _ends_of_owners(self, block: Block, statements: list[Node], live: list[set[str]]) -> set[int]:
        """The statements after which an operand that owns its object is dead, and so is released."""
        held = {name for name in self.owners if is_on_stack(name)}
        ends = set()
        for position, statement in enumerate(statements):
            if held and (held & live[position]) - live[position + 1]:
                ends.add(position)
            if isinstance(statement, nodes.Assign) and is_temporary(statement.name):
                (held.add if self.owns(block, statement) else held.discard)(statement.name)
        return ends


def numbered_graph(record: MethodRecord) -> Graph:
    graph = graph_for_both_tiers(record.body.pool.file, record.body.index, record.method.owner.vm.execution.form)
    numbered_blocks(graph)
    return graph


class Analyses:
    """Those of whole methods, each made once however often its method is compiled or inlined."""

    def __init__(self) -> None:
        self._known: WeakKeyDictionary[MethodRecord, Analysis] = WeakKeyDictionary()

    def of(self, record: MethodRecord) -> Analysis:
        is_profiled = record.method.owner.vm.execution.is_profiled
        if record not in self._known or self._known[record].is_profiled != is_profiled:
            self._known[record] = Analysis(numbered_graph(record), is_profiled)
        return self._known[record]
