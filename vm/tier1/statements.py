"""Python source for the statements of the typed form."""

from __future__ import annotations

from pyjava.vm.ir.form import Node
from pyjava.vm.tier1.expressions import ExpressionWriter, site


class StatementWriter(ExpressionWriter):
    def __init__(self, method_index: int, is_initialiser: bool) -> None:
        super().__init__(method_index)
        # Only an initialiser may write a final field, so its writes are linked under names of their own.
        self.write_prefix = "init" if is_initialiser else "put"

    def lines(self, node: Node) -> list[str]:
        return [site(node.offset) + line for line in self._lines(node)]

    def _lines(self, node: Node) -> list[str]:
        op, value, here = node.op, node.value, site(node.offset)
        if op == "array_store":
            return self._array_store(node)
        if op == "call" or node.kind != "V":
            return [self.value(node)]
        args = [self.value(each) for each in node.args]
        if op == "assign":
            return [f"{value} = {args[0]}"]
        if op == "return":
            return [f"return {args[0]}" if args else "return"]
        if op == "putfield":
            return [f"{args[0]}{here}.{self.write_prefix}field{value} = {args[1]}"]
        if op == "putstatic":
            return [f"{self.write_prefix}static{value}.value = {args[0]}"]
        if op == "checkcast":
            test = f"{args[0]} is not None and class{value} not in {args[0]}.vm_supertypes"
            return [f"if {test}: fail_cast({args[0]}, class{value})"]
        if op in ("monitorenter", "monitorexit"):
            return [f"{op}({args[0]})"]
        null_check = [] if node.args[0].non_null else [f"{args[0]}.vm_class"]
        return [*null_check, f"raise Thrown({args[0]})"] if op == "throw" else null_check

    def _array_store(self, node: Node) -> list[str]:
        array, index, stored = [self.value(each) for each in node.args]
        store = f"{self.element(node)} = {stored}"
        if node.value != "a" or stored == "None":
            return [store]
        test = f"{stored} is not None and {array}.vm_component not in {stored}.vm_supertypes"
        return [f"if {test}: fail_store({array}, {index}, {stored})", store]
