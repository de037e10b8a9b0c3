"""Python source for the expressions of the typed form. See `classes.linker` for the names that it uses."""

from __future__ import annotations

from math import isinf, isnan
from typing import Any

from pyjava.vm.ir.form import BOUNDS, INVERSE_RELATIONS, Node
from pyjava.vm.ir.operations import MANY_ARGUMENTS
from pyjava.vm.tier1 import integers
from pyjava.vm.tier1.integers import Integer
from pyjava.vm.tier1.text import SITE_END, SITE_START

_RELATIONS = {"eq": "==", "ne": "!=", "lt": "<", "ge": ">=", "gt": ">", "le": "<="}
_FLOAT_SYMBOLS = {"add": "+", "sub": "-", "mul": "*", "div": "/"}
_RING_OPERATORS = frozenset(("add", "sub", "mul", "and", "or", "xor"))
_BEYOND_ANY_ARRAY = 2**31 - 1


def site(offset: int) -> str:
    """Marks what follows as the work of the instruction at `offset`."""
    return f"{SITE_START}{offset}{SITE_END}"


class ExpressionWriter:
    def __init__(self, method_index: int) -> None:
        self.method_index = method_index
        self.array_operands: dict[int, tuple[Any, Any]] = {}  # an IndexError forgets them, so they are noted here

    def value(self, node: Node) -> str:
        """The exact value, in a form that binds tighter than any operator."""
        if node.op == "var":
            return node.value  # type: ignore[no-any-return]
        if node.kind in "IJ":
            return self.exact(node).text
        if node.kind in "FD" and (text := self._floating(node)):
            return text
        return self._operation(node)

    def exact(self, node: Node) -> Integer:
        return integers.wrapped(self.integer(node), node.kind)

    def integer(self, node: Node) -> Integer:
        """A value that is right modulo the size of its type."""
        op, kind, args = node.op, node.kind, node.args
        if op == "var":
            return Integer(node.value, *(node.bounds or BOUNDS[kind]))
        if op == "const":
            return integers.literal(node.value)
        if op in _RING_OPERATORS:
            return integers.combined(op, kind, self.integer(args[0]), self.integer(args[1]))
        if op in ("shl", "shr", "ushr"):
            return integers.shifted(op, kind, self.integer(args[0]), self.integer(args[1]))
        if op in ("div", "rem"):
            return integers.divided(op, kind, self.exact(args[0]), self.exact(args[1]), site(node.offset))
        if op == "neg":
            return integers.negated(self.integer(args[0]))
        if op == "convert":
            if args[0].kind in "FD":
                return Integer(f"to_{'int' if kind == 'I' else 'long'}({self.value(args[0])})", *BOUNDS[kind])
            if node.value == "J":
                return self.exact(args[0])
            return self.integer(args[0]) if node.value == "I" else integers.wrapped(self.integer(args[0]), node.value)
        if op == "compare":
            return Integer(f"compare({self.value(args[0])}, {self.value(args[1])}, {node.value})", -1, 1)
        return Integer(self._operation(node), *(node.bounds or BOUNDS[kind]))

    def _floating(self, node: Node) -> str | None:
        op, args = node.op, node.args
        if op == "const":
            return _float_literal(node.value)
        if op == "neg":
            return f"(-{self.value(args[0])})"
        if op == "rem":
            return f"float_remainder({self.value(args[0])}, {self.value(args[1])})"
        if op == "convert":
            operand, source = self.value(args[0]), args[0].kind
            if node.kind == "F":
                return f"{'long_to_float' if source == 'J' else 'to_float'}({operand})"
            return operand if source == "F" else f"({operand} + 0.0)"
        if op not in _FLOAT_SYMBOLS:
            return None
        left, right = self.value(args[0]), self.value(args[1])
        text = f"{left} {_FLOAT_SYMBOLS[op]} {right}"
        if op == "div" and not (args[1].op == "const" and args[1].value):
            text += f" if {right} else divide_by_zero({left}, {right})"
        return f"to_float({text})" if node.kind == "F" else f"({text})"

    def _operation(self, node: Node) -> str:
        op, value, here = node.op, node.value, site(node.offset)
        if op == "const":
            return "None"
        if op == "array_load":
            return self.element(node)
        args = [self.value(each) for each in node.args]
        if op == "getfield":
            return f"{args[0]}{here}.field{value}"
        if op == "call":
            how, index = value
            if how in ("virtual", "interface"):
                return f"{here * (len(args) > MANY_ARGUMENTS)}{args[0]}{here}.{how}{index}({', '.join(args[1:])})"
            if how == "dynamic":
                index = (self.method_index << 16) + node.offset
            return f"{here}{how}{index}({', '.join(args)})"
        if op in ("string", "constant"):
            return f"{here * (op == 'constant')}constant{value}"
        if op == "getstatic":
            return f"{here}getstatic{value}.value"
        if op == "arraylength":
            return f"len({args[0]}{here}.data)"
        if op == "instanceof":
            test = f"{here}class{value} in {args[0]}.vm_supertypes"
            return f"({test})" if node.args[0].non_null else f"({args[0]} is not None and {test})"
        if op == "multianewarray":
            return f"{here}new_multi_array(class{value}, {', '.join(args)})"
        return f"{here}{op}{value}({', '.join(args)})"  # new, newarray and anewarray

    def element(self, node: Node) -> str:
        """`array.data[index]`. Python would count a negative index from the end."""
        array, index = self.value(node.args[0]), self.integer(node.args[1])
        self.array_operands[node.offset] = array, node.args[1].value
        checked = index.text if index.low >= 0 else f"{index.text} if {index.text} >= 0 else {_BEYOND_ANY_ARRAY}"
        return f"{site(node.offset)}{array}.data[{checked}]"

    def condition(self, node: Node, negated: bool) -> str:
        if node.op == "not":
            return self.condition(node.args[0], not negated)
        if node.op in ("either", "both"):
            joint = " or " if (node.op == "either") != negated else " and "
            return f"({joint.join([self.condition(each, negated) for each in node.args])})"
        left, right = node.args
        if left.kind in "FD":  # with NaN, the opposite of `<` is not `>=`
            return f"{'not ' * negated}{self.value(left)} {_RELATIONS[node.value]} {self.value(right)}"
        relation = INVERSE_RELATIONS[node.value] if negated else node.value
        if left.kind == "A":
            return f"{self.value(left)} {'is' if relation == 'eq' else 'is not'} {self.value(right)}"
        if right.op == "const" and right.value == 0 and relation in ("eq", "ne"):
            return f"{'not ' * (relation == 'eq')}{self.value(left)}"
        return f"{self.value(left)} {_RELATIONS[relation]} {self.value(right)}"


def _float_literal(value: float) -> str:
    if isnan(value):
        return "NaN"
    text = repr(value).replace("inf", "1e999") if isinf(value) else repr(value)
    return f"({text})" if text[0] == "-" else text
