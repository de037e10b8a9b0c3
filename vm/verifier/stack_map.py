"""The StackMapTable attribute (JVMS 4.7.4): each frame is written as a change to the one before it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from io import BytesIO
from typing import TYPE_CHECKING

from pyjava.vm.classfile.model import CLASS, ClassFileError
from pyjava.vm.verifier.errors import Fault, FormatFault, TypeFrame
from pyjava.vm.verifier.verification_types import (
    FIRST_HALF,
    SECOND_HALF,
    UNINITIALIZED,
    UNINITIALIZED_THIS,
    Type,
    Types,
)

if TYPE_CHECKING:
    from pyjava.vm.verifier.type_machine import TypeMachine

# The first frame type of each kind, but for CHOP, which is counted backwards from SAME_EXTENDED.
ONE_ITEM, RESERVED, ONE_ITEM_EXTENDED, SAME_EXTENDED, FULL = 64, 128, 247, 251, 255
ITEM_OBJECT, ITEM_UNINITIALIZED = 7, 8

Item = tuple[int, int]  # a tag, and its pool index or offset
Entry = tuple[int, int, Iterable[Item], Iterable[Item]]  # frame type, offset, locals, stack


class UnreadableStackMapError(ClassFileError):
    def __init__(self, problem: str) -> None:
        super().__init__(f"StackMapTable format error: {problem}")


def entries(table: bytes) -> Iterator[Entry]:
    """The frames as they are written.

    A frame's items are read as they are consumed, locals before stack. Faults then show in the order of the file,
    which decides whether a class of version 50 may fail over.
    """
    stream = BytesIO(table)

    def number(size: int) -> int:
        data = stream.read(size)
        if len(data) != size:
            raise UnreadableStackMapError("access beyond the end of attribute")
        return int.from_bytes(data)

    def items(count: int | None = None) -> Iterator[Item]:
        for _ in range(number(2) if count is None else count):
            tag = number(1)
            if tag > ITEM_UNINITIALIZED:
                raise UnreadableStackMapError("bad verification type")
            yield tag, number(2) if tag >= ITEM_OBJECT else 0

    offset, count = -1, number(2)
    for _ in range(count):
        if stream.tell() == len(table):
            raise UnreadableStackMapError("wrong attribute size")
        kind = number(1)
        offset += 1 + (kind % ONE_ITEM if kind < RESERVED else number(2))
        if kind < ONE_ITEM:
            yield kind, offset, (), ()
        elif kind < RESERVED or kind == ONE_ITEM_EXTENDED:
            yield kind, offset, (), items(1)
        elif kind < ONE_ITEM_EXTENDED:
            raise UnreadableStackMapError("reserved frame type")
        elif kind < FULL:
            yield kind, offset, items(kind - SAME_EXTENDED), ()
        else:
            yield kind, offset, items(), items()
    if count and stream.tell() < len(table):
        raise UnreadableStackMapError("wrong attribute size")


def read_frames(machine: TypeMachine) -> dict[int, TypeFrame]:
    """The declared frames of a method by offset. The machine must still hold the method's initial frame."""
    frames: dict[int, TypeFrame] = {}
    code = machine.code
    if code.stack_map is None:
        return frames
    locals_, this_uninitialized = tuple(machine.locals), machine.this_uninitialized
    for kind, offset, local_items, stack_items in entries(code.stack_map):
        if kind > ONE_ITEM_EXTENDED and kind != SAME_EXTENDED:
            if kind < SAME_EXTENDED:
                locals_ = _chop(locals_, SAME_EXTENDED - kind)
            else:
                locals_ = (() if kind == FULL else locals_) + _types(machine, local_items)
            _check_size(len(locals_) <= code.max_locals)
            this_uninitialized = UNINITIALIZED_THIS in locals_
            machine.spend(len(locals_))
        stack = _types(machine, stack_items) if stack_items else ()
        _check_size(len(stack) <= code.max_stack)
        frames[offset] = TypeFrame(offset, locals_, stack, this_uninitialized)
        if offset not in machine.offsets:
            fault = Fault("StackMapTable error: bad offset", "Invalid stackmap specification.").at(0)
            fault.current_frame = frames[offset]
            raise fault
    return frames


def _check_size(fits: bool) -> None:
    if not fits:
        raise FormatFault("StackMapTable format error: bad type array size")


def _chop(locals_: Types, count: int) -> Types:
    size = len(locals_)
    for _ in range(count):
        _check_size(size > 0)
        size -= 2 if locals_[size - 1] in FIRST_HALF else 1
    return locals_[:size]


def _types(machine: TypeMachine, items: Iterable[Item]) -> Types:
    types: list[Type] = []
    pool, has_bad_offset = machine.pool, False
    for tag, operand in items:
        if tag == ITEM_OBJECT:
            if operand >= len(pool) or pool[operand][0] != CLASS:
                raise UnreadableStackMapError("bad class index")
            types.append(pool[operand][1])
        elif tag == ITEM_UNINITIALIZED:
            has_bad_offset |= operand not in machine.offsets or machine.mnemonic(operand) != "new"
            types.append(UNINITIALIZED + operand)
        else:
            types += (tag, SECOND_HALF[tag]) if tag in SECOND_HALF else (tag,)
    if has_bad_offset:  # only now, since HotSpot reads on, and a later item that is unreadable rules out failing over
        raise FormatFault("StackMapTable format error: bad offset for Uninitialized")
    return tuple(types)
