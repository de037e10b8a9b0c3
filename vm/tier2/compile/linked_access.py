"""Fields, allocation and type tests in optimised code, where what each instruction refers to is known."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from pyjava.vm.classes.java_class import INITIALISED, JavaClass
from pyjava.vm.classes.members import Field
from pyjava.vm.classes.preparation import DEFAULT_VALUES
from pyjava.vm.classfile.descriptors import KINDS
from pyjava.vm.classfile.model import ACC_FINAL, ACC_VOLATILE
from pyjava.vm.execution.allocators import python_type_of
from pyjava.vm.execution.instructions import FIRST_VERSION_WITH_STRICT_FINALS
from pyjava.vm.heap.arrays import new_multi_array
from pyjava.vm.host.layout import TYPE, slot_offset
from pyjava.vm.ir.nodes import Node
from pyjava.vm.tier2.compile.frame import Join, Place
from pyjava.vm.tier2.compile.heap_access import constant_of, load_field, load_shape, store
from pyjava.vm.tier2.compile.values import FRAGILE, NOTHING, OWNED, Scalarised, Value
from pyjava.vm.tier2.compile.writer import NULL, TYPES, Writer
from pyjava.vm.tier2.runtime.allocation import allocation_link
from pyjava.vm.tier2.runtime.offsets import STATIC_VALUE
from pyjava.vm.tier2.runtime.routines import LIKELY
from pyjava.vm.well_known import CLASS_WITH_CHANGING_FINALS

if TYPE_CHECKING:
    from pyjava.vm.tier2.compile.unit_scope import UnitScope

_MAX_SCALARISED_FIELDS = 16


def has_type(out: Writer, value: Value, klass: JavaClass) -> str:
    return out.compute(f"icmp eq ptr {load_shape(out, 'ptr', value.text, TYPE)}, {out.symbol(python_type_of(klass))}")


def constant(scope: UnitScope, node: Node) -> Value:
    return constant_of(scope.out, node.kind, scope.resolved.constants[node])


# Fields


def _field_place(scope: UnitScope, node: Node, target: Value) -> str:
    field = scope.resolved.fields[node]
    scope.check_null(target, node)
    return scope.out.offset(target.text, slot_offset(python_type_of(field.owner), field.slot))


def getfield(scope: UnitScope, node: Node, target: Value) -> Value:
    """An object may lack the field in code that is never reached, such as that after a cast which always fails."""
    field = scope.resolved.fields[node]
    if isinstance(target, Scalarised) and (place := target.fields.get(field)):
        return Value(node.kind, scope.out.compute(f"load {TYPES[node.kind]}, ptr {place}"), FRAGILE)
    return load_field(scope.out, node.kind, _field_place(scope, node, target), bool(field.flags & ACC_VOLATILE))


def putfield(scope: UnitScope, node: Node, target: Value, value: Value) -> Value:
    field = scope.resolved.fields[node]
    if not isinstance(target, Scalarised) or field not in target.fields:
        if not (scope.is_non_null(target) or node.args[0].non_null) and value.life == OWNED:
            value = scope.frame.hold(value)
        return store(scope, node, _field_place(scope, node, target), value)
    if value.kind == "A":
        scope.frame.put_in_slot(target.slots[field], value)
    scope.out.emit(f"store {value.typed}, ptr {target.fields[field]}")
    return NOTHING


def _static_place(out: Writer, field: Field) -> str:
    return out.symbol(field, id(field) + STATIC_VALUE)


def getstatic(scope: UnitScope, node: Node) -> Value:
    field = scope.resolved.fields[node]
    owner = field.owner
    is_settled = field.flags & ACC_FINAL and owner.state == INITIALISED and owner.name != CLASS_WITH_CHANGING_FINALS
    if is_settled and owner.pool.file.major_version >= FIRST_VERSION_WITH_STRICT_FINALS:
        return constant_of(scope.out, node.kind, field.value)
    return load_field(scope.out, node.kind, _static_place(scope.out, field), bool(field.flags & ACC_VOLATILE))


def putstatic(scope: UnitScope, node: Node, value: Value) -> Value:
    return store(scope, node, _static_place(scope.out, scope.resolved.fields[node]), value)


# Allocation


def _allocate(scope: UnitScope, node: Node, routine: str, *length: Value) -> Value:
    frame, klass = scope.frame, scope.resolved.classes[node]
    link = frame.link(allocation_link(frame.methods.runtime, klass))
    frame.set_site(scope.site(node))
    return Value("A", frame.call(link, list(length), "A", scope.handler, routine).text, OWNED, klass)


def new(scope: UnitScope, node: Node) -> Value:
    frame, klass = scope.frame, scope.resolved.classes[node]
    python_type, origin = klass.instance_type(), scope.site(node)
    is_plain = not hasattr(python_type, "vm_peer") and not hasattr(python_type, "__del__")
    may_stay = frame.escaping is not None and origin not in frame.escaping
    if may_stay and is_plain and len(klass.layout) <= _MAX_SCALARISED_FIELDS:
        return _scalarised(scope, klass, origin)
    return _allocate(scope, node, "@new_object")


def _scalarised(scope: UnitScope, klass: JavaClass, origin: Place) -> Value:
    out, frame = scope.out, scope.frame
    created = Scalarised(out.name("%scalarised"), klass, origin, frame.escaped)
    for field in klass.layout:
        kind = KINDS[field.descriptor[0]]
        created.fields[field] = out.variable(TYPES[kind])
        out.emit(
            f"store {constant_of(out, kind, DEFAULT_VALUES[field.descriptor[0]]).typed}, ptr {created.fields[field]}"
        )
        if kind == "A":
            created.slots[field] = frame.new_field_slot()
    return created


def newarray(scope: UnitScope, node: Node, length: Value) -> Value:
    return _allocate(scope, node, "@new_array", length)


def multianewarray(scope: UnitScope, node: Node, *lengths: Value) -> Value:
    frame, klass = scope.frame, scope.resolved.classes[node]
    link = frame.methods.runtime.link_to(partial(new_multi_array, klass), "I" * len(lengths), "A")
    frame.set_site(scope.site(node))
    return Value("A", frame.call(frame.link(link), list(lengths), "A", scope.handler).text, OWNED, klass)


# Types


def _fits(scope: UnitScope, node: Node, value: Value, if_null: str) -> str:
    """An i1 that tells whether the value is an instance of the node's class."""
    out, frame, klass = scope.out, scope.frame, scope.resolved.classes[node]
    if value.is_null:
        return if_null
    if value.klass:
        return "true" if klass in value.klass.supertypes else "false"
    join = Join(frame, "I")
    if not (scope.is_non_null(value) or node.args[0].non_null):
        test = out.name("test")
        join.arrivals.append((out.label, Value("I", str(int(if_null == "true"))), set(frame.non_null)))
        present = out.compute(f"icmp ne ptr {value.text}, {NULL}")
        out.emit(f"br i1 {present}, label %{test}, label %{join.label}, !prof {LIKELY}")
        out.start(test)
    if klass.element.is_primitive or (klass.element.flags & ACC_FINAL):
        fits = has_type(out, value, klass)
    else:
        fits = out.call("is_instance", value.text, out.symbol(klass))
    join.arrive(Value("I", out.compute(f"zext i1 {fits} to i32")))
    return out.compute(f"icmp ne {join.merge().typed}, 0")


def instanceof(scope: UnitScope, node: Node, value: Value) -> Value:
    """A known outcome is a number, so that a branch on it leaves the other arm out."""
    fits = _fits(scope, node, value, "false")
    return Value("I", {"true": "1", "false": "0"}.get(fits) or scope.out.compute(f"zext i1 {fits} to i32"))


def checkcast(scope: UnitScope, node: Node, value: Value) -> Value:
    fits = _fits(scope, node, value, "true")
    if fits != "true":
        target = scope.out.symbol(scope.resolved.classes[node])
        scope.fail_if(scope.out.compute(f"xor i1 {fits}, true"), "cast", node, value.text, target)
    return NOTHING
