"""Where CPython keeps what machine code reads and writes. Offsets are in bytes."""

from __future__ import annotations

import ctypes
import sys
from array import array
from typing import Any

from pyjava.vm.host.raw_memory import POINTERS

WORD = 8
TYPE = 8  # in every object
SIZE, ITEMS = 16, 24  # in a list and in an array
FLOAT_VALUE = 16
INT_SIZE, INT_DIGITS = 16, 24  # from 3.12 on, the first is a tag
DIGIT_BITS = 30
ARRAY_DESCRIPTION = 40  # arrayobject.ob_descr
PLAIN_TYPE = 1 << 15  # a flag of types that CPython leaves to Stackless Python

_DESCRIPTOR_MEMBER = 40  # PyMemberDescrObject.d_member
_MEMBER_OFFSET = 16  # PyMemberDef.offset
_DESCRIPTION_BYTES = 16  # within which arraydescr.itemsize lies


def _word_at(address: int) -> int:
    return POINTERS[address // WORD]


def _member_offset(descriptor: object) -> int:
    return _word_at(_word_at(id(descriptor) + _DESCRIPTOR_MEMBER) + _MEMBER_OFFSET)


def slot_offset(holder: Any, name: str) -> int:
    """Where instances of a class keep one of their `__slots__`."""
    return _member_offset(getattr(holder, name))


def instance_size(holder: type) -> int:
    """Where the slots of a subclass would start."""
    return holder.__basicsize__


def type_offset(name: str) -> int:
    """Where a type keeps such a thing as its `__base__`."""
    return _member_offset(vars(type)[name])


def mark_as_plain(holder: type) -> None:
    POINTERS[(id(holder) + type_offset("__flags__")) // WORD] = holder.__flags__ | PLAIN_TYPE


def item_size_offset() -> int:
    """Where an array's description keeps the size of an item. No header declares that structure."""
    arrays = [array(code, [0]) for code in "bhiq"]
    samples = [(_word_at(id(each) + ARRAY_DESCRIPTION), each.itemsize) for each in arrays]
    return next(
        offset
        for offset in range(0, _DESCRIPTION_BYTES, ctypes.sizeof(ctypes.c_int))
        if all(ctypes.c_int.from_address(description + offset).value == size for description, size in samples)
    )


def unknown_layout() -> str | None:
    """Why tier 2 cannot be used with this Python, which `build` has accepted, if it cannot."""
    if sys.abiflags or object.__basicsize__ != 2 * WORD or sys.int_info.bits_per_digit != DIGIT_BITS:
        return "this build of Python"  # with debugging, or for 32 bits
    numbers = array("b", b"123")
    if (_word_at(id(numbers) + SIZE), _word_at(id(numbers) + ITEMS)) != (3, numbers.buffer_info()[0]):
        return "this build of Python"
    return None if sys.byteorder == "little" else "this processor"
