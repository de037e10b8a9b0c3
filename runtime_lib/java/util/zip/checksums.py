"""CRC32 and Adler32 have the same three natives."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.host.raw_memory import view
from pyjava.vm.host.turns import take_turns

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaArray


def declare_checksum(natives: NativeClass, suffix: str, update: Callable[[bytes | memoryview, int], int]) -> None:
    def updated(checksum: int, content: bytes | memoryview) -> int:
        take_turns()
        return signed(update(content, checksum & 0xFFFFFFFF))

    @natives.leaf("update(II)I")
    def update_byte(checksum: int, byte: int) -> int:
        return updated(checksum, bytes([byte & 0xFF]))

    @natives.leaf(f"updateBytes{suffix}(I[BII)I")
    def update_array(checksum: int, array: JavaArray, offset: int, length: int) -> int:
        return updated(checksum, part_of(array, offset, length))

    @natives.leaf(f"updateByteBuffer{suffix}(IJII)I")
    def update_memory(checksum: int, address: int, offset: int, length: int) -> int:
        return updated(checksum, view(address + offset, length))


def signed(checksum: int) -> int:
    return (checksum ^ 0x80000000) - 0x80000000


def part_of(array: JavaArray, offset: int, length: int) -> memoryview:
    return memoryview(array.data).cast("B")[offset : offset + length]
