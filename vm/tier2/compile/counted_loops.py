"""Innermost loops of the form `for (; i < n; i++)` with no call, which poll only between strips of many turns.

A poll may change any memory, so one in each turn would keep LLVM from moving loads out of the loop, and from
vectorising it. Instead the loop runs to the nearer of its bound and the end of its strip:

    strip:  end = i + TURNS
    turn:   if (i < min(n, end)) { ...; i++; goto turn; }
            if (i < n) { poll; goto strip; }
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.vm.ir import nodes
from pyjava.vm.ir.flow import is_in_loop, variables_read
from pyjava.vm.ir.graph import Block
from pyjava.vm.ir.variables import is_on_stack, is_temporary
from pyjava.vm.tier2.compile.analysis import runs_python
from pyjava.vm.tier2.compile.values import Value
from pyjava.vm.tier2.runtime.routines import UNLIKELY

if TYPE_CHECKING:
    from pyjava.vm.tier2.compile.scope import Scope

TURNS = 1 << 16
_STAYS = {"lt": [True, False], "ge": [False, True]}  # which targets of the header's branch are in the loop


def counter_of(header: Block, blocks: list[Block]) -> str | None:
    """The variable that counts the turns of a loop, if it has that form."""
    body = [block for block in blocks if is_in_loop(block, header)]
    statements = (each for block in body for each in (*block.statements, block.exit))
    if any(block.loop is not header for block in body) or any(map(runs_python, statements)):
        return None
    match header.exit:
        case nodes.Branch(args=(nodes.Condition(relation=relation, args=(nodes.Variable(kind="I", name=name), _)),)):
            is_bounded = [target in body for target in header.targets] == _STAYS.get(relation)
            if is_bounded and _is_repeatable(header) and _steps_by_one(name, header, body):
                return name
    return None


def _is_repeatable(header: Block) -> bool:
    """The header runs twice for the turn that starts a strip, so it may only read, and must use up no operand."""
    work = [each for each in header.statements if not isinstance(each, nodes.Checkpoint)]
    only_reads = all(isinstance(each, nodes.Assign) and is_temporary(each.name) for each in work)
    read = (name for each in (*header.statements, header.exit) for name in variables_read(each))
    return only_reads and not any(map(is_on_stack, read))


def _steps_by_one(counter: str, header: Block, body: list[Block]) -> bool:
    steps = [
        (block, each.args[0])
        for block in body
        for each in block.statements
        if isinstance(each, nodes.Assign) and each.name == counter
    ]
    match steps:
        case [(last, nodes.Arithmetic(operator="add", args=(nodes.Variable(name=name), nodes.Number(value=1))))]:
            return name == counter and [each for each in header.predecessors if each in body] == [last]
    return False


class Strip:
    """Made at the start of the loop's header, the rest of which follows at the label `turn`."""

    def __init__(self, scope: Scope, counter: str) -> None:
        out = scope.out
        self.scope, self.counter, self.label = scope, counter, out.label
        self.first = scope.read(counter).text
        self.end = out.call("llvm.sadd.sat.i32", self.first, TURNS)
        self.turn = out.name("turn")
        del scope.known[counter]
        out.jump(self.turn)
        out.start(self.turn)

    def branch(self, count: str, bound: str, body: str, after: str) -> None:
        """The header's test. What is written next runs between two strips."""
        out = self.scope.out
        ended, between = out.name("ended"), out.name("between")
        goes_on = out.compute(f"icmp slt i32 {count}, {out.call('llvm.smin.i32', bound, self.end)}")
        out.emit(f"br i1 {goes_on}, label %{body}, label %{ended}")
        out.start(ended)
        has_more = out.compute(f"icmp slt i32 {self.end}, {bound}")
        out.emit(f"br i1 {has_more}, label %{between}, label %{after}, !prof {UNLIKELY}")
        out.start(between)

    def start_next(self) -> None:
        """The counter has this value already. Put so, LLVM sees that it stays positive, and drops range checks."""
        out = self.scope.out
        self.scope.write(self.counter, Value("I", out.compute(f"add nsw i32 {self.first}, {TURNS}")), owns=False)
        out.jump(self.label)
