"""What machine code needs to know about a graph: which variables must own their object, and which loops must poll.

Objects are reference-counted. A variable may borrow its object, and so skip the counting, as long as nothing that could
free an object happens before its last use. Such a *hazard* is a store of a reference, or anything that may run Python.
"""

from __future__ import annotations

from pyjava.vm.ir.flow import (
    find_loops,
    is_in_loop,
    live_before_each,
    live_variables,
    reverse_postorder,
    variables_read,
)
from pyjava.vm.ir.form import CAUGHT, Block, Graph, Node, kind_of_variable

_RUNS_PYTHON = frozenset(
    ("call", "new", "newarray", "anewarray", "multianewarray", "monitorenter", "monitorexit", "take")
)
_STORES = frozenset(("putfield", "putstatic", "array_store"))


class NotCompilable(Exception):
    """The reason why a method stays in tier 1."""


def runs_python(node: Node) -> bool:
    return node.op in _RUNS_PYTHON or (bool(node.depth and node.effect) and any(map(runs_python, node.args)))


def _stores_reference(node: Node) -> bool:
    return node.op in _STORES and node.args[-1].kind == "A"


def _references(names: set[str]) -> set[str]:
    return {name for name in names if kind_of_variable(name) == "A"}


class Analysis:
    def __init__(self, graph: Graph) -> None:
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
        self.polls = {block for block in self.blocks if block.is_header and not self._is_brief(block)}
        self.owners: set[str] = {CAUGHT} if any(block.is_landing for block in self.blocks) else set()
        self.owning_temporaries: set[tuple[Block, int]] = set()  # a temporary is judged at each of its assignments
        self.has_hazard = bool(self.polls or self.owners)
        self._find_owners()

    def _note_assignments(self, block: Block) -> None:
        names = {each.value for each in block.statements if each.op == "assign"}
        if block.is_landing:
            names.add(CAUGHT)
        self.assigned[None] |= names
        loop = block.loop
        while loop:
            self.assigned.setdefault(loop, set()).update(names)
            loop = loop.outer_loop

    def _is_brief(self, header: Block) -> bool:
        """Whether this is an innermost `for (; i < n; i++)` with no calls, which soon ends by itself."""
        body = [block for block in self.blocks if is_in_loop(block, header)]
        if header.exit.op != "branch" or any(block.loop is not header for block in body):
            return False
        if any(runs_python(each) for block in body for each in (*block.statements, block.exit)):
            return False
        test = header.exit.args[0]
        stays = [is_in_loop(target, header) for target in header.targets]
        if test.args[0].op != "var" or test.args[0].kind != "I":
            return False
        if (test.value, stays) not in (("lt", [True, False]), ("ge", [False, True])):
            return False
        counter = test.args[0].value
        steps = [
            (block, each.args[0])
            for block in body
            for each in block.statements
            if each.op == "assign" and each.value == counter
        ]
        if len(steps) != 1 or [each for each in header.predecessors if each in body] != [steps[0][0]]:
            return False
        step = steps[0][1]
        return step.op == "add" and [(each.op, each.value) for each in step.args] == [("var", counter), ("const", 1)]

    def owns(self, block: Block, position: int) -> bool:
        """Whether this assignment counts a reference."""
        name = block.statements[position].value
        return (block, position) in self.owning_temporaries if name[0] == "t" else name in self.owners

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
            assigned = statement.value if statement.op == "assign" and statement.args[0].kind == "A" else None
            if assigned and (frees or assigned in exposed or assigned in handled):
                if assigned[0] == "t":
                    self.owning_temporaries.add((block, position))
                else:
                    self.owners.add(assigned)
            if frees or (assigned and self.owns(block, position)):
                self.has_hazard = True
                exposed |= _references(live[position + 1])
            exposed.discard(assigned or "")
            exposed |= _references(variables_read(statement)) | handled if calls else handled
        return exposed | _references(self.live[block]) if block in self.polls else exposed

    def _ends_of_owners(self, block: Block, statements: list[Node], live: list[set[str]]) -> set[int]:
        """The statements after which an operand that owns its object is dead, and so is released."""
        held = {name for name in self.owners if name[0] == "s"}
        ends = set()
        for position, statement in enumerate(statements):
            if held and (held & live[position]) - live[position + 1]:
                ends.add(position)
            if statement.op == "assign" and statement.value.startswith("ta"):
                (held.add if self.owns(block, position) else held.discard)(statement.value)
        return ends
