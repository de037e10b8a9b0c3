"""The text of a VerifyError from type checking, laid out as HotSpot does."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from pyjava.vm.classfile.model import Code
from pyjava.vm.verifier import stack_map
from pyjava.vm.verifier.errors import Fault, TypeFrame
from pyjava.vm.verifier.verification_types import Types, describe

if TYPE_CHECKING:
    from pyjava.vm.verifier.type_machine import TypeMachine

_ITEM_NAMES = ("Top", "Integer", "Float", "Double", "Long", "Null", "UninitializedThis", "Object", "Uninitialized")


def detailed_message(machine: TypeMachine, fault: Fault, offset: int) -> str:
    lines = [
        "Location:",
        f"  {machine.class_name}.{machine.name}{machine.descriptor} @{offset}: {machine.mnemonic(offset)}",
        "Reason:",
        f"  {fault.reason}",
        *_frame("Current Frame:", fault.current_frame),
        *_frame("Stackmap Frame:", fault.stack_map_frame),
        *_tables(machine.code),
    ]
    return f"{fault.problem}\nException Details:\n" + "".join(f"  {line}\n" for line in lines)


def _frame(title: str, frame: TypeFrame | None) -> Iterator[str]:
    if frame:
        yield title
        yield f"  bci: @{frame.offset}"
        yield f"  flags: {{{' flagThisUninit' if frame.this_uninitialized else ''} }}"
        yield f"  locals: {_listed(frame.locals)}"
        yield f"  stack: {_listed(frame.stack)}"


def _listed(types: Types) -> str:
    return "{" + ",".join(f" {describe(type_)}" for type_ in types) + " }"


def _tables(code: Code) -> Iterator[str]:
    yield "Bytecode:"
    for start in range(0, len(code.bytecode) + 1, 16):
        yield f"  {start:07x}: {code.bytecode[start : start + 16].hex(' ', -2):39}"
    if code.handlers:
        yield "Exception Handler Table:"
        for start, end, handler, _ in code.handlers:
            yield f"  bci [{start}, {end}] => handler: {handler}"
    if code.stack_map:
        yield "Stackmap Table:"
        with suppress(stack_map.UnreadableStackMapError):  # show as much as can be read
            for entry in stack_map.entries(code.stack_map):
                yield f"  {_entry(*entry)}"


def _entry(kind: int, offset: int, locals_: Iterable[stack_map.Item], stack: Iterable[stack_map.Item]) -> str:
    if kind < stack_map.ONE_ITEM:
        return f"same_frame(@{offset})"
    if kind <= stack_map.ONE_ITEM_EXTENDED:
        form = "frame" if kind < stack_map.RESERVED else "extended"
        return f"same_locals_1_stack_item_{form}(@{offset},{_items(stack)})"
    if kind < stack_map.SAME_EXTENDED:
        return f"chop_frame(@{offset},{stack_map.SAME_EXTENDED - kind})"
    if kind == stack_map.SAME_EXTENDED:
        return f"same_frame_extended(@{offset})"
    if kind < stack_map.FULL:
        return f"append_frame(@{offset},{_items(locals_)})"
    return f"full_frame(@{offset},{{{_items(locals_)}}},{{{_items(stack)}}})"


def _items(items: Iterable[stack_map.Item]) -> str:
    return ",".join(
        _ITEM_NAMES[tag] + (f"[#{operand}]" if tag >= stack_map.ITEM_OBJECT else "") for tag, operand in items
    )
