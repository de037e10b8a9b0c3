"""Rebuilding `while`, `if` and `try` from reducible control flow.

Each block is written once, under its dominator: at the branch that leads to it if that is the only way there, and
otherwise as a follower, after the code that jumps to it. Python has no goto, so a jump that must pass over a follower
sets `go` to its target's number, and the followers on its way are guarded by `if go == n`.
"""

from __future__ import annotations

from collections import defaultdict

from pyjava.vm.host.stack import BORROW_CATCH_ROOM
from pyjava.vm.ir.flow import is_in_loop
from pyjava.vm.ir.graph import Block
from pyjava.vm.ir.names import IN_MACHINE_CODE
from pyjava.vm.ir.nodes import (
    Branch,
    Goto,
)
from pyjava.vm.ir.variables import (
    CAUGHT,
)
from pyjava.vm.tier1.expressions import site
from pyjava.vm.tier1.statements import StatementWriter
from pyjava.vm.tier1.text import Item, Jump

_INLINE_EXIT_SIZE = 8  # blocks

Piece = tuple[list[Item], list[Jump]]  # code, and the jumps that fall out of its end


class Structurer:
    def __init__(
        self, blocks: list[Block], writer: StatementWriter, hot_flag: str, former_tops: list[Block] | None = None
    ) -> None:
        """Flattened flow has `former_tops`. A thread can be stopped there, but has no machine code to go on in."""
        self.writer = writer
        self.hot_flag = hot_flag
        self.former_tops = set(former_tops or ())
        self.entries = {each for each in blocks if each.is_header and not each.is_landing and former_tops is None}
        self.first = blocks[0]
        self.inline: set[Block] = set()
        self.after_block: dict[Block, list[Block]] = defaultdict(list)
        self.after_try: dict[Block, list[Block]] = defaultdict(list)
        self.after_loop: dict[Block, list[Block]] = defaultdict(list)
        self.try_of: dict[Block, Block] = {}  # the first block of the `try` that holds each block
        self._place(blocks)
        self.loop: Block | None = None  # the innermost `while` being written
        self.breaks: list[Jump] = []
        self.written_in: dict[Block, Block | None] = {}  # the `while` around each follower

    def _place(self, blocks: list[Block]) -> None:
        weight = {block: _INLINE_EXIT_SIZE + 1 if block.is_header else 1 for block in blocks}
        for block in reversed(blocks[1:]):
            weight[block.dominator] += weight[block]
        for block in blocks:
            if block.landing:
                self.try_of[block] = block
            if block is blocks[0]:
                continue
            dominator = block.dominator
            ways_in = [each for each in block.predecessors if each.index < block.index]
            is_single = len(ways_in) == 1 and not block.is_landing
            left = _outermost_loop_left(dominator, block)
            enclosing = self.try_of.get(dominator)
            if left and not (is_single and weight[block] <= _INLINE_EXIT_SIZE):
                self.after_loop[left].append(block)
            elif enclosing and not self._fits_in_try(block, ways_in, enclosing):
                self.after_try[enclosing].append(block)
            else:
                if enclosing:
                    self.try_of[block] = enclosing
                if is_single:
                    self.inline.add(block)
                else:
                    self.after_block[dominator].append(block)

    def _fits_in_try(self, block: Block, ways_in: list[Block], first: Block) -> bool:
        """A `try` holds no loop and no other `try`, so that Python's limit on nesting is rarely met."""
        if block.is_header or block.is_landing or (block.can_throw and block.landing is not first.landing):
            return False
        return all(self.try_of.get(each) is first for each in ways_in)

    def write_method(self) -> list[Item]:
        reads_entry = self.writer.may_move or any(each.landing for each in self.entries)
        start: list[Item] = ["entry = None"] if reads_entry else []
        return start + self.write(self.first)[0]

    def write(self, block: Block) -> Piece:
        """The code of `block` and of all that is placed under it."""
        if not block.is_header:
            return self._write_try(block)
        followers = self._open(self.after_loop, block)
        outer = self.loop, self.breaks
        self.loop, self.breaks = block, []
        body, falling = self._write_try(block)
        leaving = [jump for jump in falling if jump.target is not block]
        if 0 < len(leaving) < len(falling):
            _label(falling)
            body.append(f"if go != {block.index}: break")
        elif leaving:
            body.append("break")
        leaving += self.breaks
        self.loop, self.breaks = outer
        return self._follow([(f"{site(block.offset)}while True:", body)], leaving, followers)

    def _write_try(self, block: Block) -> Piece:
        if self.try_of.get(block) is not block:
            return self._write_block(block)
        assert block.landing
        followers = self._open(self.after_try, block)
        body, falling = self._write_block(block)
        jump, caught = self._jump(block.landing)
        handler: list[Item] = [BORROW_CATCH_ROOM, f"{CAUGHT} = {self.writer.catch}(error)", *jump]
        if self.writer.may_move or block in self.entries:  # the code that took over has searched the handlers already
            handler.insert(0, ("if entry:", ["raise"]))
        catch = (f"{site(block.offset)}except Exception as error:", handler)
        return self._follow([("try:", body), catch], falling + caught, followers)

    def _write_block(self, block: Block) -> Piece:
        followers = self._open(self.after_block, block)
        code = self._poll(block)
        code += [line for statement in block.statements for line in self.writer.lines(statement)]
        rest: list[Item]
        if isinstance(block.exit, Goto):
            rest, falling = self._jump(block.targets[0])
        elif isinstance(block.exit, Branch):
            rest, falling = self._write_branch(block)
        else:
            rest, falling = [*self.writer.lines(block.exit)], []
        return self._follow(code + rest, falling, followers)

    def _poll(self, block: Block) -> list[Item]:
        test = f"{site(block.offset)}if {self.hot_flag}"
        if block in self.entries:
            return [(f"{test} and (entry := loop_entry({block.offset})):", [f"{site(IN_MACHINE_CODE)}return entry()"])]
        return [(f"{test}:", ["stop_if_due()"])] if block in self.former_tops else []

    def _write_branch(self, block: Block) -> Piece:
        (first, first_falling), (second, second_falling) = map(self._jump, block.targets)
        # The arm under the `if` is one that never falls out, if there is one, so that the other needs no `else`.
        if bool(first_falling) != bool(second_falling):
            swapped = bool(first_falling)
        elif first_falling:
            swapped = isinstance(first[0], Jump) or (len(first) > len(second) and not isinstance(second[0], Jump))
        else:
            swapped = len(first) > len(second)
        if swapped:
            first, first_falling, second, second_falling = second, second_falling, first, first_falling
        header = f"{site(block.exit.offset)}if {self.writer.condition(block.exit.args[0], swapped)}:"
        rest: list[Item] = [("else:", second)] if first_falling else second
        return [(header, first), *rest], first_falling + second_falling

    def _jump(self, target: Block) -> Piece:
        if target in self.inline and not (target.is_header and self._is_inside(target)):
            return self.write(target)
        if target is self.loop:
            return ["continue"], []
        jump = Jump(target)
        if self.loop and self.written_in.get(target) is not self.loop:
            jump.breaks = True
            self.breaks.append(jump)
            return [jump], []
        return [jump], [jump]

    def _is_inside(self, header: Block) -> bool:
        """Whether the loop of `header` is being written already, so that a jump to it is a jump back."""
        started = header in self.written_in
        self.written_in.setdefault(header, self.loop)
        return started

    def _open(self, placed: dict[Block, list[Block]], block: Block) -> list[Block]:
        followers = placed.get(block, [])
        for follower in followers:
            self.written_in[follower] = self.loop
        return followers

    def _follow(self, code: list[Item], falling: list[Jump], followers: list[Block]) -> Piece:
        for follower in followers:
            passing = [jump for jump in falling if jump.target is not follower]
            body, fallen = self.write(follower)
            if passing:
                _label(falling)
                code.append((f"if go == {follower.index}:", body))
            else:
                code += body
            falling = passing + fallen
        return code, falling


def _label(jumps: list[Jump]) -> None:
    for jump in jumps:
        jump.is_labelled = True


def _outermost_loop_left(source: Block, target: Block) -> Block | None:
    left, loop = None, source.loop
    while loop and not is_in_loop(target, loop):
        left, loop = loop, loop.outer_loop
    return left
