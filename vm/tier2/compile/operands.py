"""What an instruction's operand stands for, if tier 1 or baseline code has linked it.

Optimised code links nothing. A block with an unlinked operand has never run to its end, so it is not compiled: reaching
it goes back to tier 1. The exception is code that has had no turn in tier 1, for which what is harmless is linked here.
"""

from __future__ import annotations

from _thread import get_ident
from typing import TYPE_CHECKING, Any

from pyjava.vm.classes.array_classes import array_class_of
from pyjava.vm.classes.java_class import BEING_INITIALISED, INITIALISED, JavaClass
from pyjava.vm.classfile.model import CLASS
from pyjava.vm.classfile.opcodes import ARRAY_TYPES
from pyjava.vm.execution.binding import bindings_of
from pyjava.vm.execution.instructions import class_to_instantiate, field_operand, method_operand
from pyjava.vm.heap.objects import Thrown
from pyjava.vm.ir import nodes
from pyjava.vm.ir.names import split_call_site_number
from pyjava.vm.ir.nodes import Node
from pyjava.vm.tier2.compile.dropped_arguments import drops_an_argument
from pyjava.vm.tier2.runtime.selectors import Selector, virtual_callee

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Field, Function, Method
    from pyjava.vm.execution.bodies import Body
    from pyjava.vm.ir.graph import Block
    from pyjava.vm.tier2.runtime.methods import Methods
    from pyjava.vm.tier2.runtime.records import MethodRecord

_FIELD_ACCESSES = (nodes.GetField, nodes.PutField, nodes.GetStatic, nodes.PutStatic)


class _Unlinked(Exception):
    pass


class Resolved:
    """What the linked nodes of one block stand for."""

    def __init__(self) -> None:
        self.constants: dict[Node, Any] = {}  # Java values
        self.classes: dict[Node, JavaClass] = {}
        self.fields: dict[Node, Field] = {}
        self.callees: dict[Node, Method | Selector | Function] = {}
        self.unfinished: list[JavaClass] = []  # being initialised, so that only one thread may use them yet


def operands_for(methods: Methods, record: MethodRecord, root: Method) -> Operands:
    owner = record.method.owner
    is_stood_in_for = record.tier1_function is None and not record.baseline and owner.loader.object is None
    # Linking may fail, and only a Java thread can make the error.
    is_on_java_thread = get_ident() in owner.vm.threads.running
    return Operands(methods, record.body, root, is_stood_in_for or is_on_java_thread)


class Operands:
    def __init__(self, methods: Methods, body: Body, root: Method, may_link: bool) -> None:
        self.methods = methods
        self.body = body
        self.pool = body.pool
        self.bindings = bindings_of(body.pool)
        self.may_link = may_link and not body.pool.is_watched
        # Only the thread that initialises a class can be in one of its static methods before that is done.
        self.running_class = root.owner if root.is_static else None
        self.is_cold = root.owner.vm.options.compilation == "compiled" and not root.record.units

    def of_block(self, block: Block) -> Resolved | None:
        """None if any is unlinked."""
        found, unlinked = self.of_first_statements(block)
        return found if unlinked is None else None

    def of_first_statements(self, block: Block) -> tuple[Resolved, int | None]:
        """Those before the first statement that has an unlinked one, and the position of that statement."""
        may_link = self.may_link and not isinstance(block.exit, nodes.Throw)
        found = Resolved()
        for position, statement in enumerate((*block.statements, block.exit)):
            try:
                for node in statement.walk():
                    if isinstance(node, nodes.LoadConstant):
                        found.constants[node] = self._constant(node, may_link)
                    elif isinstance(node, nodes.Call):
                        found.callees[node] = self._callee(node, may_link, found)
                    elif isinstance(node, _FIELD_ACCESSES):
                        found.fields[node] = self._field(node, may_link, found)
                    elif isinstance(node, nodes.Linked):
                        found.classes[node] = self._class(node, may_link, found)
            except (_Unlinked, Thrown):
                return found, position
        return found, None

    def _constant(self, node: nodes.LoadConstant, may_link: bool) -> Any:
        is_class = self.pool.entries[node.index][0] == CLASS
        if not may_link or not (is_class or isinstance(node, nodes.LoadString)):
            return self._bound(node)
        if is_class:
            self._require(node, node.index, may_link)
        return self.pool.constant_at(node.index)

    def _field(self, node: nodes.Linked, may_link: bool, found: Resolved) -> Field:
        is_static = isinstance(node, nodes.GetStatic | nodes.PutStatic)
        self._require(node, self.pool.entries[node.index][1], may_link)
        field = field_operand(self.pool, node.index, is_static, self.body.method.name if node.kind == "V" else None)
        if is_static:
            self._require_initialised(field.owner, found)
        return field

    def _class(self, node: nodes.Linked, may_link: bool, found: Resolved) -> JavaClass:
        pool = self.pool
        if node.use == "newarray":
            return array_class_of(pool.owner.vm.classes.primitives[ARRAY_TYPES[node.index]])
        self._require(node, node.index, may_link)
        if node.use == "new":
            self._require_initialised(class_to_instantiate(pool, node.index), found)
        klass = pool.class_at(node.index)
        return array_class_of(klass) if node.use == "anewarray" else klass

    def _callee(self, node: nodes.Call, may_link: bool, found: Resolved) -> Method | Selector | Function:
        pool, use, index = self.pool, node.use, node.index
        if use in ("dynamic", "polymorphic", "checked"):
            function: Function = self._bound(node)
            linked_method = pool.owner.vm.call_sites.linked_method
            return (use == "dynamic" and linked_method(pool, *split_call_site_number(index))) or function
        self._require(node, pool.entries[index][1], may_link)
        is_virtual = use in ("virtual", "interface")
        method = method_operand(pool, index, use) if is_virtual else self.bindings.direct_callee(use, index)
        if self.is_cold and drops_an_argument(method):
            raise _Unlinked
        if is_virtual:
            return virtual_callee(self.methods, method, pool.class_at(pool.entries[index][1]))
        if use == "static":
            self._require_initialised(method.owner, found)
        return method

    def _bound(self, node: nodes.Linked) -> Any:
        if node.link_name not in self.bindings.globals:
            raise _Unlinked
        return self.bindings.globals[node.link_name]

    def _require(self, node: nodes.Linked, class_index: int, may_link: bool) -> None:
        """Either tier 1 has linked this node, or linking it would load no class."""
        pool = self.pool
        if self.bindings.is_linked(node.link_name):
            return
        element = pool.entries[class_index][1].lstrip("[")
        if pool.entries[class_index][1][0] == "[":
            element = element[1:-1]  # nothing, for a primitive type
        if not may_link or not (class_index in pool.resolved or not element or element in pool.owner.loader.classes):
            raise _Unlinked

    def _require_initialised(self, klass: JavaClass, found: Resolved) -> None:
        state = klass.state
        if state == INITIALISED or klass is self.running_class:
            return
        if state != BEING_INITIALISED:
            raise _Unlinked
        found.unfinished.append(klass)
