"""Python source for the statements of the typed form."""

from __future__ import annotations

from pyjava.vm.ir import nodes
from pyjava.vm.ir.nodes import Node
from pyjava.vm.tier1.expressions import ExpressionWriter, site


class StatementWriter(ExpressionWriter):
    catch = "caught"  # the function that gives a handler its throwable
    may_move = False  # whether a frame may go on elsewhere from any place, and not only from the top of a loop

    def lines(self, node: Node) -> list[str]:
        return [site(node.offset) + line for line in self._lines(node)]

    def _lines(self, node: Node) -> list[str]:
        if isinstance(node, nodes.ArrayStore):
            return self._array_store(node)
        if isinstance(node, nodes.Call) or node.kind != "V":
            return [self.value(node)]
        args = [self.value(each) for each in node.args]
        if isinstance(node, nodes.Assign):
            return [f"{node.name} = {args[0]}"]
        if isinstance(node, nodes.Return):
            return [f"return {args[0]}" if args else "return"]
        if isinstance(node, nodes.PutField):
            return [f"{args[0]}{site(node.offset)}.{node.link_name} = {args[1]}"]
        if isinstance(node, nodes.PutStatic):
            return [f"{node.link_name}.value = {args[0]}"]
        if isinstance(node, nodes.CheckCast):
            test = f"{args[0]} is not None and {node.link_name} not in {args[0]}.vm_supertypes"
            return [f"if {test}: fail_cast({args[0]}, {node.link_name})"]
        if isinstance(node, nodes.MonitorEnter):
            return [f"monitorenter({args[0]})"]
        if isinstance(node, nodes.MonitorExit):
            return [f"monitorexit({args[0]})"]
        null_check = [] if node.args[0].non_null else [f"{args[0]}.vm_class"]
        return [*null_check, f"raise Thrown({args[0]})"] if isinstance(node, nodes.Throw) else null_check

    def _array_store(self, node: nodes.ArrayStore) -> list[str]:
        array, index, stored = [self.value(each) for each in node.args]
        store = f"{self.element(node)} = {stored}"
        if node.element != "a" or stored == "None":
            return [store]
        test = f"{stored} is not None and {array}.vm_component not in {stored}.vm_supertypes"
        return [f"if {test}: fail_store({array}, {index}, {stored})", store]
