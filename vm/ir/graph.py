"""The typed form of one method: basic blocks of statements, and how control passes between them."""

from __future__ import annotations

from pyjava.vm.ir.nodes import Goto, Node


class Block:
    """A branch's targets are (if true, if false). If anything in the block throws, control goes to `landing`."""

    __slots__ = (
        "can_throw", "dominator", "exit", "index", "is_header", "is_landing", "landing", "loop", "number",
        "offset", "outer_loop", "predecessors", "statements", "targets",
    )  # fmt: skip

    exit: Node
    number: int  # see `entries.numbered_blocks`

    # Filled in by `flow`.
    index: int  # in reverse postorder
    predecessors: list[Block]  # one for each edge
    dominator: Block
    is_header: bool
    loop: Block | None  # the header of the innermost loop that holds it, which for a header is itself
    outer_loop: Block | None  # for a header: the loop around its own

    def __init__(self, offset: int) -> None:
        self.offset = offset
        self.statements: list[Node] = []
        self.targets: list[Block] = []
        self.can_throw = False
        self.landing: Block | None = None
        self.is_landing = False

    @property
    def successors(self) -> list[Block]:
        return [*self.targets, self.landing] if self.landing else self.targets

    def end(self, exit: Node, *targets: Block) -> Block:
        self.exit = exit
        self.targets = list(targets)
        return self

    def goto(self, target: Block) -> Block:
        return self.end(Goto(offset=self.offset), target)


class Graph:
    """One method. Its entry block has no predecessor. A synchronized method's lock is left to the tiers."""

    __slots__ = ("blocks", "entry", "parameters")

    def __init__(self, parameters: list[str], entry: Block, blocks: dict[int, Block]) -> None:
        self.blocks = blocks  # those that start at an instruction, by its offset
        self.parameters = parameters
        self.entry = entry
