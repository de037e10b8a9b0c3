"""The typed form that both tiers compile: basic blocks of statements over expression trees, with no operand stack.

A variable's name ends in its kind (i, j, f, d or a) and a number. `i3` is local variable 3 holding an int, `sa0` is
the bottom of the operand stack between blocks, and `tj1` is a temporary within one block.

Operands are evaluated left to right, before their operation. Those marked * below are atoms: variables or constants.

| op                    | args                      | value                                           |
|-----------------------|---------------------------|-------------------------------------------------|
| var, const            |                           | the name; the number, or None for null          |
| string, constant      |                           | pool index (`constant`: any other `ldc`)        |
| add ... xor, neg      | operands (* for div, rem, unless the divisor is a constant other than 0) |  |
| convert               | operand                   | the descriptor converted to                     |
| compare               | left, right               | the result if either is NaN                     |
| test                  | left, right               | eq, ne, lt, ge, gt or le; only ne holds for NaN |
| getfield, putfield    | object[, value]           | pool index                                      |
| getstatic, putstatic  | [value]                   | pool index                                      |
| array_load, _store    | array*, index*[, value]   | the opcode's letter; a reference value is *     |
| arraylength           | array                     |                                                 |
| call                  | [receiver,] arguments     | (how, pool index); see below                    |
| new                   |                           | pool index                                      |
| newarray, anewarray   | length                    | array type code; pool index                     |
| multianewarray        | lengths                   | pool index                                      |
| instanceof, checkcast | object*                   | pool index                                      |
| null_check, monitorenter, monitorexit | object*   |                                                 |
| take                  | list*                     | nothing; pops a value that `entries` passed in  |
| assign                | value                     | the variable's name                             |
| goto, branch, switch  | [test or key*]            | a switch's keys, one for each target after the default |
| return, throw         | [value] (* for throw)     |                                                 |

A call's `how` is static, special, virtual, interface, polymorphic or dynamic.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

# How freely a node may be moved.
PURE = 0  # anywhere that its variables are unchanged
READS = 1  # it reads the heap, and can throw nothing but a linkage error
ACTS = 2  # it may throw or change anything

CAUGHT = "sa0"  # holds the throwable on entry to a landing block

BOUNDS = {
    "Z": (0, 1),
    "B": (-0x80, 0x7F),
    "C": (0, 0xFFFF),
    "S": (-0x8000, 0x7FFF),
    "I": (-(2**31), 2**31 - 1),
    "J": (-(2**63), 2**63 - 1),
}
INVERSE_RELATIONS = {"eq": "ne", "ne": "eq", "lt": "ge", "ge": "lt", "gt": "le", "le": "gt"}


class Node:
    """An expression or a statement. `kind` is I, J, F, D or A, or V for no value."""

    __slots__ = ("args", "bounds", "depth", "effect", "kind", "non_null", "offset", "op", "value")

    def __init__(
        self, op: str, kind: str, args: tuple[Node, ...] = (), value: Any = None, effect: int = PURE, offset: int = 0
    ) -> None:
        self.op = op
        self.kind = kind
        self.args = args
        self.value = value
        self.offset = offset  # of its instruction
        self.non_null = False
        self.bounds: tuple[int, int] | None = None  # where they are narrower than its kind's
        depth = 0
        for each in args:
            if each.effect > effect:
                effect = each.effect
            if each.depth >= depth:
                depth = each.depth + 1
        self.effect: int = effect  # its operands' included
        self.depth: int = depth

    @property
    def is_atom(self) -> bool:
        return self.op in ("var", "const", "string")

    def walk(self) -> Iterator[Node]:
        """This node and all below it, in the order of evaluation."""
        for each in self.args:
            yield from each.walk()
        yield self

    def reads(self, name: str) -> bool:
        return self.value == name if self.op == "var" else any(each.reads(name) for each in self.args)


def variable(name: str) -> Node:
    return Node("var", kind_of_variable(name), value=name)


def kind_of_variable(name: str) -> str:
    return name[name[0] in "st"].upper()


def constant(kind: str, value: float | None) -> Node:
    return Node("const", kind, value=value)


class Block:
    """A branch's targets are (if true, if false). If anything in the block throws, control goes to `landing`."""

    __slots__ = (
        "can_throw", "dominator", "exit", "index", "is_header", "is_landing", "landing", "loop", "number",
        "offset", "outer_loop", "predecessors", "statements", "targets",
    )  # fmt: skip

    exit: Node
    number: int  # see `entries.numbered_blocks`

    # Filled in by `flow.analyse`.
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
        return self.end(Node("goto", "V", offset=self.offset), target)


class Graph:
    """One method. Its entry block has no predecessor. A synchronized method's lock is left to the tiers."""

    __slots__ = ("blocks", "entry", "parameters")

    def __init__(self, parameters: list[str], entry: Block, blocks: dict[int, Block]) -> None:
        self.blocks = blocks  # those that start at an instruction, by its offset
        self.parameters = parameters
        self.entry = entry
