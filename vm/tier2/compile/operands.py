"""What an instruction's operand stands for, if tier 1 has linked it.

Machine code links nothing. A block with an unlinked operand has never run to its end, so it is not compiled: reaching
it goes back to tier 1. The exception is code that has had no turn in tier 1, for which what is harmless is linked here.
"""

from __future__ import annotations

from _thread import get_ident
from typing import TYPE_CHECKING, Any

from pyjava.vm.classes.array_classes import array_class_of
from pyjava.vm.classes.java_class import INITIALISED, JavaClass
from pyjava.vm.classfile.model import CLASS
from pyjava.vm.classfile.opcodes import ARRAY_TYPES
from pyjava.vm.execution.binding import linker_of
from pyjava.vm.execution.dispatch import dispatch_for
from pyjava.vm.execution.instructions import class_to_instantiate, field_operand, method_operand
from pyjava.vm.heap.objects import Thrown

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Method
    from pyjava.vm.execution.bodies import Body
    from pyjava.vm.ir.form import Block, Node
    from pyjava.vm.tier2.runtime.methods import MethodRecord

_WITH_OPERAND = frozenset(
    ("string", "constant", "getfield", "putfield", "getstatic", "putstatic", "call", "new", "newarray", "anewarray",
     "multianewarray", "instanceof", "checkcast")
)  # fmt: skip


class _Unlinked(Exception):
    pass


def operands_for(record: MethodRecord, root: Method) -> Operands:
    owner = record.method.owner
    is_stood_in_for = record.tier1_function is None and owner.loader.object is None
    # Linking may fail, and only a Java thread can make the error.
    is_on_java_thread = get_ident() in owner.vm.threads.running
    return Operands(record.body, root, is_stood_in_for or is_on_java_thread)


class Operands:
    def __init__(self, body: Body, root: Method, may_link: bool) -> None:
        self.body = body
        self.pool = body.pool
        self.linker = linker_of(body.pool)
        self.may_link = may_link
        # Only the thread that initialises a class can be in one of its static methods before that is done.
        self.running_class = root.owner if root.is_static else None
        self.write_prefix = "init" if body.method.name in ("<init>", "<clinit>") else "put"

    def of_block(self, block: Block) -> dict[Node, Any] | None:
        """The operand of each node that has one, or None if any is unlinked."""
        may_link = self.may_link and block.exit.op != "throw"
        found = {}
        for statement in (*block.statements, block.exit):
            for node in statement.walk():
                if node.op in _WITH_OPERAND:
                    try:
                        found[node] = self._operand(node, may_link)
                    except (_Unlinked, Thrown):
                        return None
        return found

    def _operand(self, node: Node, may_link: bool) -> Any:
        op, index, pool = node.op, node.value, self.pool
        if op == "newarray":
            return array_class_of(pool.owner.vm.primitives[ARRAY_TYPES[index]])
        if op == "call":
            return self._callee(node, may_link)
        if op == "string":
            return pool.constant_at(index) if may_link else self._bound(f"constant{index}")
        if op == "constant":
            if may_link and pool.entries[index][0] == CLASS:
                self._require(f"constant{index}", index, may_link)
                return pool.constant_at(index)
            return self._bound(f"constant{index}")
        if op.endswith(("field", "static")):
            is_static, writer = op.endswith("static"), self.body.method.name if op.startswith("put") else None
            use = self.write_prefix + op[3:] if writer else op.removeprefix("get" * (not is_static))
            self._require(f"{use}{index}", pool.entries[index][1], may_link)
            field = field_operand(pool, index, is_static, writer)
            return self._initialised(field.owner, field) if is_static else field
        if op == "new":
            self._require(f"new{index}", index, may_link)
            klass = class_to_instantiate(pool, index)
            return self._initialised(klass, klass)
        self._require(f"{op if op == 'anewarray' else 'class'}{index}", index, may_link)
        return array_class_of(pool.class_at(index)) if op == "anewarray" else pool.class_at(index)

    def _callee(self, node: Node, may_link: bool) -> Any:
        """A method, a `Dispatch` or a function."""
        (how, index), pool = node.value, self.pool
        if how == "dynamic":
            function = self._bound(f"dynamic{(self.body.index << 16) + node.offset}")
            return pool.owner.vm.call_sites.linked_method(pool, self.body.index, node.offset) or function
        if how == "polymorphic":
            return self._bound(f"polymorphic{index}")
        self._require(f"{how}{index}", pool.entries[index][1], may_link)
        if how in ("virtual", "interface"):
            return dispatch_for(method_operand(pool, index, how), pool.class_at(pool.entries[index][1]))
        method = self.linker.direct_callee(how, index)
        return self._initialised(method.owner, method) if how == "static" else method

    def _bound(self, name: str) -> Any:
        if name not in self.linker.globals:
            raise _Unlinked
        return self.linker.globals[name]

    def _require(self, name: str, class_index: int, may_link: bool) -> None:
        """Either tier 1 has linked this name, or linking it would load no class."""
        linker, pool = self.linker, self.pool
        if name in linker.globals or name in linker.attributes or name in linker.unfinished:
            return
        element = pool.entries[class_index][1].lstrip("[")
        if pool.entries[class_index][1][0] == "[":
            element = element[1:-1]  # nothing, for a primitive type
        if not may_link or not (class_index in pool.resolved or not element or element in pool.owner.loader.classes):
            raise _Unlinked

    def _initialised(self, klass: JavaClass, operand: Any) -> Any:
        if klass.state != INITIALISED and klass is not self.running_class:
            raise _Unlinked
        return operand
