"""Intrinsics that compare and hash ranges of arrays, which their callers have checked."""

from __future__ import annotations

from array import array
from typing import TYPE_CHECKING, Any

from pyjava.runtime_lib.registry import NativeClass
from pyjava.runtime_lib.sequences import hash_of
from pyjava.vm.execution.machine_forms import AS_BYTECODE
from pyjava.vm.heap.offsets import ARRAY_BASE
from pyjava.vm.host.raw_memory import ADDRESS_SPACE

if TYPE_CHECKING:
    pass

natives = NativeClass("jdk/internal/util/ArraysSupport")

_T_BOOLEAN, _T_CHAR = 4, 5  # as the library asks for bytes to be hashed: unsigned, or in pairs
_FIRST_WINDOW, _LAST_WINDOW = 64, 1 << 16


def _bytes_at(base: Any, offset: int) -> memoryview:
    return ADDRESS_SPACE[offset:] if base is None else memoryview(base.data).cast("B")[offset - ARRAY_BASE :]


@natives.leaf("vectorizedMismatch(Ljava/lang/Object;JLjava/lang/Object;JII)I", compiled=AS_BYTECODE)
def mismatch(left: Any, left_offset: int, right: Any, right_offset: int, length: int, shift: int) -> int:
    """The index of the first unequal element, or the complement of the number left unchecked, which is none."""
    left_bytes, right_bytes = _bytes_at(left, left_offset), _bytes_at(right, right_offset)
    start, size, width = 0, length << shift, _FIRST_WINDOW
    while start < size:
        end = min(start + width, size)
        ours, theirs = left_bytes[start:end].tobytes(), right_bytes[start:end].tobytes()
        if ours != theirs:
            difference = int.from_bytes(ours) ^ int.from_bytes(theirs)
            return end - (difference.bit_length() + 7) // 8 >> shift
        start, width = end, min(4 * width, _LAST_WINDOW)
    return ~0


@natives.leaf("vectorizedHashCode(Ljava/lang/Object;IIII)I", compiled=AS_BYTECODE)
def hash_code(source: Any, start: int, length: int, initial: int, element_type: int) -> int:
    data = source.data
    if element_type == _T_BOOLEAN:
        return hash_of(data[start : start + length].tobytes(), initial)
    if element_type == _T_CHAR and data.typecode == "b":
        return hash_of(array("H", data[2 * start : 2 * (start + length)].tobytes()), initial)
    return hash_of(data[start : start + length], initial)
