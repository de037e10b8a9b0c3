"""Python source for the expressions of the typed form. See `ir.names` for the names that it uses."""

from __future__ import annotations

from math import isinf, isnan, nan
from struct import pack

from pyjava.vm.ir import nodes
from pyjava.vm.ir.names import ATTRIBUTE_USES
from pyjava.vm.ir.nodes import BOUNDS, INVERSE_RELATIONS, Node, Operator, is_nonzero_number
from pyjava.vm.ir.operations import MANY_ARGUMENTS
from pyjava.vm.tier1 import integers
from pyjava.vm.tier1.conditions import Either, Not
from pyjava.vm.tier1.integers import Integer
from pyjava.vm.tier1.text import SITE_END, SITE_START

_RELATIONS = {"eq": "==", "ne": "!=", "lt": "<", "ge": ">=", "gt": ">", "le": "<="}
_FLOAT_SYMBOLS = {"add": "+", "sub": "-", "mul": "*", "div": "/"}
_BEYOND_ANY_ARRAY = 2**31 - 1


def site(offset: int) -> str:
    """Marks what follows as the work of the instruction at `offset`."""
    return f"{SITE_START}{offset}{SITE_END}"


class ExpressionWriter:
    def __init__(self) -> None:
        # An IndexError forgets them, so the array and the index are noted here, by offset.
        self.array_operands: dict[int, tuple[str, str | int]] = {}

    def value(self, node: Node) -> str:
        """The exact value, in a form that binds tighter than any operator."""
        if isinstance(node, nodes.Variable):
            return node.name
        if node.kind in "IJ":
            return self.exact(node).text
        if node.kind in "FD" and (text := self._floating(node)):
            return text
        return self._operation(node)

    def exact(self, node: Node) -> Integer:
        return integers.wrapped(self.integer(node), node.kind)

    def integer(self, node: Node) -> Integer:
        """A value that is right modulo the size of its type."""
        kind, args = node.kind, node.args
        if isinstance(node, nodes.Variable):
            return Integer(node.name, *(node.bounds or BOUNDS[kind]))
        if isinstance(node, nodes.Number):
            return integers.literal(int(node.value))
        if isinstance(node, nodes.Arithmetic):
            return self._integer_arithmetic(node.operator, kind, args, node.offset)
        if isinstance(node, nodes.Convert):
            if args[0].kind in "FD":
                return Integer(f"to_{'int' if kind == 'I' else 'long'}({self.value(args[0])})", *BOUNDS[kind])
            if node.descriptor == "J":
                return self.exact(args[0])
            operand = self.integer(args[0])
            return operand if node.descriptor == "I" else integers.wrapped(operand, node.descriptor)
        if isinstance(node, nodes.Compare):
            return Integer(f"compare({self.value(args[0])}, {self.value(args[1])}, {node.unordered})", -1, 1)
        return Integer(self._operation(node), *(node.bounds or BOUNDS[kind]))

    def _integer_arithmetic(self, operator: Operator, kind: str, args: tuple[Node, ...], offset: int) -> Integer:
        if operator == "neg":
            return integers.negated(self.integer(args[0]))
        if operator in ("div", "rem"):
            return integers.divided(operator, kind, self.exact(args[0]), self.exact(args[1]), site(offset))
        operate = integers.shifted if operator in ("shl", "shr", "ushr") else integers.combined
        return operate(operator, kind, self.integer(args[0]), self.integer(args[1]))

    def _floating(self, node: Node) -> str | None:
        args = node.args
        if isinstance(node, nodes.Number):
            return _float_literal(node.value)
        if isinstance(node, nodes.Convert):
            operand, source = self.value(args[0]), args[0].kind
            if node.kind == "F":
                return f"{'long_to_float' if source == 'J' else 'to_float'}({operand})"
            return operand if source == "F" else f"({operand} + 0.0)"
        if not isinstance(node, nodes.Arithmetic):
            return None
        if node.operator == "neg":
            return f"(-{self.value(args[0])})"
        left, right = self.value(args[0]), self.value(args[1])
        if node.operator == "rem":
            return f"float_remainder({left}, {right})"
        text = f"{left} {_FLOAT_SYMBOLS[node.operator]} {right}"
        if node.operator == "div" and not is_nonzero_number(args[1]):
            text += f" if {right} else divide_by_zero({left}, {right})"
        return f"to_float({text})" if node.kind == "F" else f"({text})"

    def _operation(self, node: Node) -> str:
        if isinstance(node, nodes.Linked):
            return self._linked(node)
        if isinstance(node, nodes.Null):
            return "None"
        if isinstance(node, nodes.ArrayLoad):
            return self.element(node)
        if isinstance(node, nodes.ArrayLength):
            return f"len({self.value(node.args[0])}{site(node.offset)}.data)"
        assert isinstance(node, nodes.Take)
        return f"{site(node.offset)}take({self.value(node.args[0])})"

    def _linked(self, node: nodes.Linked) -> str:
        name, here, args = node.link_name, site(node.offset), [self.value(each) for each in node.args]
        if isinstance(node, nodes.GetField):
            return f"{args[0]}{here}.{name}"
        if node.use in ATTRIBUTE_USES:  # a virtual call
            return f"{here * (len(args) > MANY_ARGUMENTS)}{args[0]}{here}.{name}({', '.join(args[1:])})"
        if isinstance(node, nodes.LoadConstant):
            return name if node.is_atom else here + name
        if isinstance(node, nodes.GetStatic):
            return f"{here}{name}.value"
        if isinstance(node, nodes.InstanceOf):
            test = f"{here}{name} in {args[0]}.vm_supertypes"
            return f"({test})" if node.args[0].non_null else f"({args[0]} is not None and {test})"
        if isinstance(node, nodes.NewMultiArray):
            return f"{here}new_multi_array({name}, {', '.join(args)})"
        return f"{here}{name}({', '.join(args)})"  # any other call, or an allocation

    def element(self, node: nodes.ArrayAccess) -> str:
        """`array.data[index]`. Python would count a negative index from the end."""
        array, index = self.value(node.args[0]), self.integer(node.args[1])
        self.array_operands[node.offset] = array, index.low if isinstance(node.args[1], nodes.Number) else index.text
        checked = index.text if index.low >= 0 else f"{index.text} if {index.text} >= 0 else {_BEYOND_ANY_ARRAY}"
        return f"{site(node.offset)}{array}.data[{checked}]"

    def condition(self, node: Node, negated: bool) -> str:
        if isinstance(node, Not):
            return self.condition(node.args[0], not negated)
        if not isinstance(node, nodes.Condition):
            joint = " or " if isinstance(node, Either) != negated else " and "
            return f"({joint.join([self.condition(each, negated) for each in node.args])})"
        left, right = node.args
        if left.kind in "FD":  # with NaN, the opposite of `<` is not `>=`
            return f"{'not ' * negated}{self.value(left)} {_RELATIONS[node.relation]} {self.value(right)}"
        relation = INVERSE_RELATIONS[node.relation] if negated else node.relation
        if left.kind == "A":
            return f"{self.value(left)} {'is' if relation == 'eq' else 'is not'} {self.value(right)}"
        if isinstance(right, nodes.Number) and right.value == 0 and relation in ("eq", "ne"):
            return f"{'not ' * (relation == 'eq')}{self.value(left)}"
        return f"{self.value(left)} {_RELATIONS[relation]} {self.value(right)}"


def _float_literal(value: float) -> str:
    if isnan(value):
        return "NaN" if pack(">d", value) == pack(">d", nan) else f"nan_with_bits(0x{pack('>d', value).hex()})"
    text = repr(value).replace("inf", "1e999") if isinf(value) else repr(value)
    return f"({text})" if text[0] == "-" else text
