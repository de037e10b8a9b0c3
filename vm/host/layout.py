"""Where CPython keeps what machine code reads and writes. The routines in runtime/ spell out the same offsets."""

from __future__ import annotations

import ctypes
import sys
from array import array
from typing import Any

WORD = 8
TYPE = 8  # in every object
SIZE, ITEMS = 16, 24  # in a list and in an array
FLOAT_VALUE = 16
FIRST_FIELD = 24  # after the reference count, the type and `vm_header`
ARRAY_DATA = FIRST_FIELD

_KNOWN_VERSIONS = ((3, 11), (3, 12), (3, 13), (3, 14))
_DESCRIPTOR_MEMBER = 40  # PyMemberDescrObject.d_member
_MEMBER_OFFSET = 16  # PyMemberDef.offset


def word_at(address: int) -> int:
    return ctypes.c_int64.from_address(address).value


def slot_offset(holder: Any, name: str) -> int:
    """Where instances of a class keep one of their `__slots__`."""
    return word_at(word_at(id(getattr(holder, name)) + _DESCRIPTOR_MEMBER) + _MEMBER_OFFSET)


def unknown_layout() -> str | None:
    """Why tier 2 cannot be used with this Python, if it cannot."""
    if sys.implementation.name != "cpython" or sys.version_info[:2] not in _KNOWN_VERSIONS:
        return "this version of Python"
    if sys.abiflags or object.__basicsize__ != 2 * WORD or sys.int_info.bits_per_digit != 30:
        return "this build of Python"  # with debugging, without the interpreter lock, or for 32 bits
    numbers = array("b", b"123")
    if (word_at(id(numbers) + SIZE), word_at(id(numbers) + ITEMS)) != (3, numbers.buffer_info()[0]):
        return "this build of Python"
    return None if sys.byteorder == "little" else "this processor"
