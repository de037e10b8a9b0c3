"""The operand stack while a block is translated: expressions that wait for the instruction that uses them."""

from __future__ import annotations

from pyjava.vm.ir.nodes import (
    PURE,
    Assign,
    Node,
    Variable,
)
from pyjava.vm.ir.variables import (
    is_local,
    stack_variable,
    temporary_variable,
)

_MAX_DEPTH = 16  # keeps expressions well inside what Python's parser accepts

# For each dup: the words that it copies, and the words that it puts the copy under.
_DUPS = {"dup": (1, 0), "dup_x1": (1, 1), "dup_x2": (1, 2), "dup2": (2, 0), "dup2_x1": (2, 1), "dup2_x2": (2, 2)}


class OperandStack:
    """An expression is spilled, into a temporary, as soon as waiting could change what it does."""

    __slots__ = ("entries", "statements", "temporaries")

    def __init__(self, kinds: str, statements: list[Node], offset: int) -> None:
        self.entries: list[Node] = [Variable(stack_variable(kind, at), kind, offset) for at, kind in enumerate(kinds)]
        self.statements = statements
        self.temporaries = 0

    def push(self, node: Node) -> None:
        self.entries.append(node)
        if node.depth > _MAX_DEPTH:
            self.make_atom(-1)

    def pop(self, count: int) -> tuple[Node, ...]:
        if not count:
            return ()
        if count > len(self.entries):
            raise IndexError("operand stack underflow")
        popped = tuple(self.entries[-count:])
        del self.entries[-count:]
        return popped

    def emit(self, statement: Node) -> None:
        """Add a statement, after whatever is still waiting from before its operands."""
        if self.entries:
            self.settle(len(self.entries))
        else:
            self.temporaries = 0
        self.statements.append(statement)

    def assign(self, name: str, value: Node, offset: int) -> None:
        self.settle(len(self.entries))
        for position, entry in enumerate(self.entries):
            if entry.reads(name):
                self._spill(position)
        self.emit(Assign(name, value, offset))

    def settle(self, end: int) -> None:
        """Evaluate every entry below position `end` that is not pure."""
        for position in range(end):
            if self.entries[position].effect != PURE:
                self._spill(position)

    def make_atom(self, *positions: int) -> None:
        """Positions count from the top (-1), and are given deepest first."""
        for position in positions:
            entry = self.entries[position]
            if entry.effect != PURE:
                self.settle(len(self.entries) + position + 1)
            elif not entry.is_atom:
                self._spill(position)

    def evaluate_all(self) -> None:
        """Leave only atoms, and none that a change to a local variable would change."""
        for position, entry in enumerate(self.entries):
            if not entry.is_atom or (isinstance(entry, Variable) and is_local(entry.name)):
                self._spill(position)

    def _spill(self, position: int) -> None:
        entry = self.entries[position]
        name = temporary_variable(entry.kind, self.temporaries)
        self.temporaries += 1
        self.statements.append(Assign(name, entry, entry.offset))
        temporary = self.entries[position] = Variable(name, entry.kind, entry.offset)
        temporary.non_null, temporary.bounds = entry.non_null, entry.bounds

    def shuffle(self, name: str) -> None:
        """The pop, dup and swap instructions."""
        entries = self.entries
        if name.startswith("pop"):
            for _ in range(self._count(2 if name == "pop2" else 1, 0)):
                dropped = entries.pop()
                if dropped.effect != PURE:
                    self.emit(dropped)
        elif name == "swap":
            self.settle(len(entries))
            entries[-2:] = entries[-1], entries[-2]
        else:
            copied = self._count(_DUPS[name][0], 0)
            skipped = self._count(_DUPS[name][1], copied)
            self.make_atom(*range(-copied, 0))
            entries[len(entries) - copied - skipped : len(entries) - copied - skipped] = entries[-copied:]

    def _count(self, words: int, above: int) -> int:
        """How many entries, under the top `above`, make up this many words."""
        count = 0
        while words > 0:
            count += 1
            words -= 2 if self.entries[-above - count].kind in "JD" else 1
        return count

    def hand_over(self, operands: int) -> str:
        """Put all but the top `operands` entries where the next block expects them, and give their kinds."""
        entries = self.entries
        carried = len(entries) - operands
        for position in range(carried):
            name = stack_variable(entries[position].kind, position)
            if isinstance(entries[position], Variable) and entries[position].reads(name):
                continue
            for later in range(position + 1, len(entries)):
                if entries[later].reads(name):
                    self.settle(later)
                    self._spill(later)
            self.statements.append(Assign(name, entries[position], entries[position].offset))
            entries[position] = Variable(name)
        return "".join([entry.kind for entry in entries[:carried]])
