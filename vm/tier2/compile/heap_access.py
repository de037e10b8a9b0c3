"""The instructions that touch the heap, as far as they need no linking.

An instruction's function takes the scope, the node, and the values of its operands.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pyjava.vm.host.layout import ITEMS, SIZE
from pyjava.vm.ir.nodes import ArrayAccess, MonitorEnter, Node
from pyjava.vm.tier2.compile.arithmetic import literal
from pyjava.vm.tier2.compile.values import FRAGILE, LASTING, NOTHING, OWNED, Scalarised, Value
from pyjava.vm.tier2.compile.writer import Writer
from pyjava.vm.tier2.runtime.offsets import ARRAY_DATA
from pyjava.vm.tier2.runtime.routines import SEQUENCE, TAGS

if TYPE_CHECKING:
    from pyjava.vm.tier2.compile.scope import Scope

_ELEMENTS = {"a": "ptr", "b": "i8", "c": "i16", "s": "i16", "i": "i32", "l": "i64", "f": "float", "d": "double"}


def constant_of(out: Writer, kind: str, value: Any) -> Value:
    if kind != "A":
        return Value(kind, literal(kind, value))
    return Value("A", out.symbol(value), LASTING, None if value is None else value.vm_class)


def load_shape(out: Writer, llvm_type: str, pointer: str, offset: int) -> str:
    return out.compute(f"load {llvm_type}, ptr {out.offset(pointer, offset)}, !tbaa {TAGS['shape']}")


# Fields


def _load(out: Writer, kind: str, place: str) -> Value:
    if kind == "A":
        return Value("A", out.compute(f"load ptr, ptr {place}, !tbaa {TAGS['reference']}"), FRAGILE)
    if kind in "IJ":
        return Value(kind, out.from_word(kind, out.call("load_integer", place)))
    number = out.call("load_float", place)
    return Value(kind, number if kind == "D" else out.call("float_from_double", number))


def load_field(out: Writer, kind: str, place: str, may_be_volatile: bool) -> Value:
    if may_be_volatile:  # a loop that waits for it must really turn; the interpreter lock does the rest
        out.emit('fence syncscope("singlethread") acquire')
    return _load(out, kind, place)


def store(scope: Scope, node: Node, place: str, value: Value) -> Value:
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
    items = load_shape(out, "ptr", data, ITEMS)  # before the check, so that a loop can load it once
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
        return store(scope, node, place, value)
    stored = out.compute(f"trunc {value.typed} to {_ELEMENTS[letter]}") if letter in "bcs" else value.text
    out.emit(f"store {_ELEMENTS[letter]} {stored}, ptr {place}, !tbaa {TAGS[letter]}")
    return NOTHING


# Checks and monitors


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
