"""The instructions that touch the heap. Each function takes the scope, the node, and the values of its operands."""

from __future__ import annotations

from array import array
from functools import partial
from typing import TYPE_CHECKING, Any

from pyjava.vm.classes.java_class import INITIALISED, JavaClass
from pyjava.vm.classes.members import Field
from pyjava.vm.classes.preparation import DEFAULT_VALUES
from pyjava.vm.classfile.descriptors import KINDS
from pyjava.vm.classfile.model import ACC_FINAL, ACC_VOLATILE
from pyjava.vm.execution.allocators import python_type_of
from pyjava.vm.heap.arrays import COUNTED_REFERENCE_SIZE, TYPECODES, new_multi_array
from pyjava.vm.host.layout import ITEMS, SIZE, TYPE, WORD, instance_size, slot_offset
from pyjava.vm.ir.nodes import (
    ArrayAccess,
    MonitorEnter,
    Node,
)
from pyjava.vm.tier2.compile.arithmetic import literal
from pyjava.vm.tier2.compile.frame import Join
from pyjava.vm.tier2.compile.values import FRAGILE, LASTING, NOTHING, OWNED, Scalarised, Value
from pyjava.vm.tier2.compile.writer import NULL, TYPES, Writer
from pyjava.vm.tier2.runtime.offsets import ARRAY_DATA, FIRST_FIELD
from pyjava.vm.tier2.runtime.routines import LIKELY, SEQUENCE, TAGS
from pyjava.vm.well_known import CLASS_WITH_CHANGING_FINALS

if TYPE_CHECKING:
    from pyjava.vm.tier2.compile.scope import Scope
    from pyjava.vm.tier2.runtime.records import Site

_ELEMENTS = {"a": "ptr", "b": "i8", "c": "i16", "s": "i16", "i": "i32", "l": "i64", "f": "float", "d": "double"}
_FIRST_VERSION_WITH_STRICT_FINALS = 53
_MAX_SCALARISED_FIELDS = 16


def constant_of(out: Writer, kind: str, value: Any) -> Value:
    if kind != "A":
        return Value(kind, literal(kind, value))
    return Value("A", out.symbol(value), LASTING, None if value is None else value.vm_class)


def _load_shape(out: Writer, llvm_type: str, pointer: str, offset: int) -> str:
    return out.compute(f"load {llvm_type}, ptr {out.offset(pointer, offset)}, !tbaa {TAGS['shape']}")


def has_type(out: Writer, value: Value, klass: JavaClass) -> str:
    return out.compute(f"icmp eq ptr {_load_shape(out, 'ptr', value.text, TYPE)}, {out.symbol(python_type_of(klass))}")


# Fields


def _load(out: Writer, kind: str, place: str) -> Value:
    if kind == "A":
        return Value("A", out.compute(f"load ptr, ptr {place}, !tbaa {TAGS['reference']}"), FRAGILE)
    if kind in "IJ":
        return Value(kind, out.from_word(kind, out.call("load_integer", place)))
    number = out.call("load_float", place)
    return Value(kind, number if kind == "D" else out.call("float_from_double", number))


def _load_field(out: Writer, field: Field, kind: str, place: str) -> Value:
    if field.flags & ACC_VOLATILE:  # a loop that waits for it must really turn; the interpreter lock does the rest
        out.emit('fence syncscope("singlethread") acquire')
    return _load(out, kind, place)


def _store(scope: Scope, node: Node, place: str, value: Value) -> Value:
    out = scope.out
    if value.kind == "A":
        out.call("give_to_field" if value.life == OWNED else "keep_in_field", place, value.text)
        return NOTHING
    if value.kind in "IJ":
        is_stored = out.call("store_integer", place, out.to_word(value.kind, value.text))
    else:
        double = value.text if value.kind == "D" else out.call("float_as_double", value.text)
        is_stored = out.call("store_float", place, double)
    scope.fail_if(out.compute(f"xor i1 {is_stored}, true"), "memory", node)
    return NOTHING


def _field_place(scope: Scope, node: Node, target: Value) -> str:
    field = scope.resolved.fields[node]
    scope.check_null(target, node)
    return scope.out.offset(target.text, slot_offset(python_type_of(field.owner), field.slot))


def getfield(scope: Scope, node: Node, target: Value) -> Value:
    """An object may lack the field in code that is never reached, such as that after a cast which always fails."""
    field = scope.resolved.fields[node]
    if isinstance(target, Scalarised) and (place := target.fields.get(field)):
        return Value(node.kind, scope.out.compute(f"load {TYPES[node.kind]}, ptr {place}"), FRAGILE)
    return _load_field(scope.out, field, node.kind, _field_place(scope, node, target))


def putfield(scope: Scope, node: Node, target: Value, value: Value) -> Value:
    field = scope.resolved.fields[node]
    if not isinstance(target, Scalarised) or field not in target.fields:
        if not (scope.is_non_null(target) or node.args[0].non_null) and value.life == OWNED:
            value = scope.frame.hold(value)
        return _store(scope, node, _field_place(scope, node, target), value)
    if value.kind == "A":
        scope.frame.put_in_slot(target.slots[field], value)
    scope.out.emit(f"store {value.typed}, ptr {target.fields[field]}")
    return NOTHING


def _static_place(out: Writer, field: Field) -> str:
    return out.symbol(field, id(field) + slot_offset(Field, "value"))


def getstatic(scope: Scope, node: Node) -> Value:
    field = scope.resolved.fields[node]
    owner = field.owner
    is_settled = field.flags & ACC_FINAL and owner.state == INITIALISED and owner.name != CLASS_WITH_CHANGING_FINALS
    if is_settled and owner.pool.file.major_version >= _FIRST_VERSION_WITH_STRICT_FINALS:
        return constant_of(scope.out, node.kind, field.value)
    return _load_field(scope.out, field, node.kind, _static_place(scope.out, field))


def putstatic(scope: Scope, node: Node, value: Value) -> Value:
    return _store(scope, node, _static_place(scope.out, scope.resolved.fields[node]), value)


# Arrays


def _data_and_length(scope: Scope, node: Node, target: Value) -> tuple[str, str]:
    out = scope.out
    scope.check_null(target, node)
    data = out.compute(f"load ptr, ptr {out.offset(target.text, ARRAY_DATA)}, !tbaa {TAGS['shape']}, {SEQUENCE}")
    return data, out.compute(f"load i32, ptr {out.offset(data, SIZE)}, !tbaa {TAGS['shape']}, !range !3")


def arraylength(scope: Scope, node: Node, target: Value) -> Value:
    return Value("I", _data_and_length(scope, node, target)[1])


def _element(scope: Scope, node: ArrayAccess, target: Value, index: Value) -> str:
    out = scope.out
    data, length = _data_and_length(scope, node, target)
    items = _load_shape(out, "ptr", data, ITEMS)  # before the check, so that a loop can load it once
    scope.fail_if(out.compute(f"icmp uge {index.typed}, {length}"), "index", node, index.text, length)
    position = out.compute(f"zext nneg {index.typed} to i64")
    return out.compute(f"getelementptr inbounds {_ELEMENTS[node.element]}, ptr {items}, i64 {position}")


def array_load(scope: Scope, node: ArrayAccess, target: Value, index: Value) -> Value:
    out, letter = scope.out, node.element
    place = _element(scope, node, target, index)
    if letter == "a":
        return _load(out, "A", place)
    loaded = out.compute(f"load {_ELEMENTS[letter]}, ptr {place}, !tbaa {TAGS[letter]}")
    if letter in "bcs":
        loaded = out.compute(f"{'zext' if letter == 'c' else 'sext'} {_ELEMENTS[letter]} {loaded} to i32")
    return Value(node.kind, loaded)


def array_store(scope: Scope, node: ArrayAccess, target: Value, index: Value, value: Value) -> Value:
    out, letter = scope.out, node.element
    place = _element(scope, node, target, index)
    if letter == "a":
        if not value.is_null:
            is_misfit = out.compute(f"xor i1 {out.call('can_store', target.text, value.text)}, true")
            scope.fail_if(is_misfit, "store", node, value.text)
        return _store(scope, node, place, value)
    stored = out.compute(f"trunc {value.typed} to {_ELEMENTS[letter]}") if letter in "bcs" else value.text
    out.emit(f"store {_ELEMENTS[letter]} {stored}, ptr {place}, !tbaa {TAGS[letter]}")
    return NOTHING


# Allocation


def _created(scope: Scope, klass: JavaClass, outcome: str) -> Value:
    return Value("A", scope.frame.result_of(outcome, "A", scope.handler).text, OWNED, klass)


def new(scope: Scope, node: Node) -> Value:
    out, frame, klass = scope.out, scope.frame, scope.resolved.classes[node]
    python_type, origin = klass.instance_type(), scope.site(node)
    is_plain = not hasattr(python_type, "vm_peer") and not hasattr(python_type, "__del__")
    may_stay = frame.escaping is not None and origin not in frame.escaping
    if may_stay and is_plain and len(klass.layout) <= _MAX_SCALARISED_FIELDS:
        return _scalarised(scope, klass, origin)
    defaults = [None] * ((instance_size(python_type) - FIRST_FIELD) // WORD)
    for field in klass.layout:
        defaults[(slot_offset(python_type, field.slot) - FIRST_FIELD) // WORD] = DEFAULT_VALUES[field.descriptor[0]]
    allocator = frame.link(frame.methods.runtime.link_to(klass.allocator(), "", "A"))
    frame.set_site(origin)
    outcome = out.call("new_object", allocator, "%own", "%left", out.symbol(python_type), out.symbol(defaults))
    return _created(scope, klass, outcome)


def _scalarised(scope: Scope, klass: JavaClass, origin: Site) -> Value:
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


def newarray(scope: Scope, node: Node, length: Value) -> Value:
    out, frame, klass = scope.out, scope.frame, scope.resolved.classes[node]
    typecode = TYPECODES.get(klass.name[1])
    zero: Any = array(typecode, [0]) if typecode else [None]
    allocator = frame.link(frame.methods.runtime.link_to(klass.allocator(), "I", "A"))
    shape = out.symbol(klass.python_type), out.symbol(zero), zero.itemsize if typecode else COUNTED_REFERENCE_SIZE
    frame.set_site(scope.site(node))
    outcome = out.call("new_array", allocator, "%own", "%left", out.to_word("I", length.text), *shape)
    return _created(scope, klass, outcome)


def multianewarray(scope: Scope, node: Node, *lengths: Value) -> Value:
    frame, klass = scope.frame, scope.resolved.classes[node]
    link = frame.methods.runtime.link_to(partial(new_multi_array, klass), "I" * len(lengths), "A")
    frame.set_site(scope.site(node))
    return Value("A", frame.call(frame.link(link), list(lengths), "A", scope.handler).text, OWNED, klass)


# Types


def _fits(scope: Scope, node: Node, value: Value, if_null: str) -> str:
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


def instanceof(scope: Scope, node: Node, value: Value) -> Value:
    """A known outcome is a number, so that a branch on it leaves the other arm out."""
    fits = _fits(scope, node, value, "false")
    return Value("I", {"true": "1", "false": "0"}.get(fits) or scope.out.compute(f"zext i1 {fits} to i32"))


def checkcast(scope: Scope, node: Node, value: Value) -> Value:
    fits = _fits(scope, node, value, "true")
    if fits != "true":
        target = scope.out.symbol(scope.resolved.classes[node])
        scope.fail_if(scope.out.compute(f"xor i1 {fits}, true"), "cast", node, value.text, target)
    return NOTHING


def null_check(scope: Scope, node: Node, value: Value) -> Value:
    scope.check_null(value, node)
    return NOTHING


def monitor(scope: Scope, node: Node, target: Value) -> Value:
    """No other thread can see a scalarised object, so it needs no lock."""
    if isinstance(node, MonitorEnter):
        scope.frame.note_lock(scope.site(node), "null" if isinstance(target, Scalarised) else target.text)
    if not isinstance(target, Scalarised):
        scope.check_null(target, node)
        scope.frame.set_site(scope.site(node))
        routine = "monitor_enter" if isinstance(node, MonitorEnter) else "monitor_exit"
        thrown = scope.out.call(routine, "%own", "%left", target.text)
        scope.frame.check(thrown, scope.handler)
    return NOTHING
