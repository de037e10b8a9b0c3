"""The expressions and statements of the typed form that both tiers compile. There is no operand stack.

A node's `args` are evaluated left to right, before the node itself. Each class lists its own, and marks with * those
that are atoms, which may be evaluated more than once.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from pyjava.vm.ir.names import Use, link_name
from pyjava.vm.ir.variables import kind_of_variable

# How freely a node may be moved.
PURE = 0  # anywhere that its variables are unchanged
READS = 1  # it reads the heap, and can throw nothing but a linkage error
ACTS = 2  # it may throw or change anything

BOUNDS = {
    "Z": (0, 1),
    "B": (-0x80, 0x7F),
    "C": (0, 0xFFFF),
    "S": (-0x8000, 0x7FFF),
    "I": (-(2**31), 2**31 - 1),
    "J": (-(2**63), 2**63 - 1),
}

Operator = Literal["add", "sub", "mul", "div", "rem", "and", "or", "xor", "shl", "shr", "ushr", "neg"]
Relation = Literal["eq", "ne", "lt", "ge", "gt", "le"]
INVERSE_RELATIONS: dict[Relation, Relation] = {"eq": "ne", "ne": "eq", "lt": "ge", "ge": "lt", "gt": "le", "le": "gt"}


class Node:
    """`kind` is I, J, F, D or A, or V for no value."""

    non_null = False
    bounds: tuple[int, int] | None = None  # where they are narrower than its kind's
    is_atom = False

    def __init__(self, kind: str = "V", args: tuple[Node, ...] = (), effect: int = PURE, offset: int = 0) -> None:
        self.kind = kind
        self.args = args
        self.offset = offset  # of its instruction
        depth = 0
        for each in args:
            if each.effect > effect:
                effect = each.effect
            if each.depth >= depth:
                depth = each.depth + 1
        self.effect: int = effect  # its operands' included
        self.depth: int = depth

    def walk(self) -> Iterator[Node]:
        """This node and all below it, in the order of evaluation."""
        for each in self.args:
            yield from each.walk()
        yield self

    def reads(self, name: str) -> bool:
        return any(each.reads(name) for each in self.args)


# Variables and numbers


class Variable(Node):
    is_atom = True

    def __init__(self, name: str, kind: str | None = None, offset: int = 0) -> None:
        Node.__init__(self, kind or kind_of_variable(name), (), PURE, offset)
        self.name = name

    def reads(self, name: str) -> bool:
        return self.name == name


class Assign(Node):
    """The value."""

    def __init__(self, name: str, value: Node, offset: int) -> None:
        Node.__init__(self, "V", (value,), PURE, offset)
        self.name = name


class Number(Node):
    is_atom = True

    def __init__(self, kind: str, value: float, offset: int = 0) -> None:
        Node.__init__(self, kind, (), PURE, offset)
        self.value = value


class Null(Node):
    is_atom = True


class Arithmetic(Node):
    """One or two operands, which for div and rem are * unless the divisor is a number other than 0."""

    def __init__(self, operator: Operator, kind: str, args: tuple[Node, ...], effect: int, offset: int = 0) -> None:
        Node.__init__(self, kind, args, effect, offset)
        self.operator = operator


class Convert(Node):
    """The operand."""

    def __init__(self, descriptor: str, kind: str, operand: Node, offset: int = 0) -> None:
        Node.__init__(self, kind, (operand,), PURE, offset)
        self.descriptor = descriptor


class Compare(Node):
    """Left and right. It gives -1, 0 or 1."""

    def __init__(self, unordered: int, args: tuple[Node, ...], offset: int) -> None:
        Node.__init__(self, "I", args, PURE, offset)
        self.unordered = unordered  # the result if either is NaN


class Condition(Node):
    """Left and right. Only ne holds for NaN."""

    def __init__(self, relation: Relation, left: Node, right: Node) -> None:
        Node.__init__(self, "I", (left, right))
        self.relation = relation


class Take(Node):
    """A list*, from which it pops one of the values that a method is entered with in the middle (see `entries`)."""


class Checkpoint(Node):
    """The operand stack*, bottom first, before the instruction at its offset. The plain form has none of these."""

    kept: tuple[str, ...] = ()  # local variables that count as read here, so that a trap hands them over


# What must be linked first


class Linked(Node):
    def __init__(self, use: Use, index: int, kind: str, args: tuple[Node, ...], effect: int, offset: int) -> None:
        Node.__init__(self, kind, args, effect, offset)
        self.use = use
        self.index = index
        self.link_name = link_name(use, index)


class LoadConstant(Linked):
    """An `ldc` of anything but a number."""


class LoadString(LoadConstant):
    is_atom = True


class GetField(Linked):
    """The object."""


class PutField(Linked):
    """The object and the value."""


class GetStatic(Linked):
    pass


class PutStatic(Linked):
    """The value."""


class Call(Linked):
    """The receiver, if any, and the arguments. Its `use` tells how the method is found."""


class New(Linked):
    pass


class NewArray(Linked):
    """The length."""


class NewMultiArray(Linked):
    """The lengths."""


class InstanceOf(Linked):
    """The object*."""


class CheckCast(Linked):
    """The object*."""


# Arrays and monitors


class ArrayAccess(Node):
    def __init__(self, element: str, kind: str, args: tuple[Node, ...], offset: int) -> None:
        Node.__init__(self, kind, args, ACTS, offset)
        self.element = element  # the first letter of its opcode


class ArrayLoad(ArrayAccess):
    """The array* and the index*."""


class ArrayStore(ArrayAccess):
    """The array*, the index* and the value, which is * if it is a reference."""


class ArrayLength(Node):
    """The array."""


class NullCheck(Node):
    """The object*."""


class MonitorEnter(Node):
    """The object*."""


class MonitorExit(Node):
    """The object*."""


# What ends a block


class Goto(Node):
    pass


class Branch(Node):
    def __init__(self, condition: Node, offset: int = 0) -> None:
        Node.__init__(self, "V", (condition,), PURE, offset)


class Switch(Node):
    """The key*."""

    def __init__(self, keys: tuple[int, ...], key: Node, offset: int) -> None:
        Node.__init__(self, "V", (key,), PURE, offset)
        self.keys = keys  # one for each target after the default


class Return(Node):
    """The value, if any."""


class Throw(Node):
    """The throwable*."""


class PassOn(Throw):
    """For one that no handler of the method has taken."""


def is_nonzero_number(node: Node) -> bool:
    return isinstance(node, Number) and node.value != 0
