"""Machine code in this process's memory. Loading it takes a copy and a few addresses, and no LLVM."""

from __future__ import annotations

import ctypes
from array import array
from collections.abc import Callable
from mmap import MAP_PRIVATE, PROT_EXEC, PROT_READ, mmap
from struct import pack_into

from pyjava.vm.host.layout import WORD

# The code; the names whose addresses follow it; other pointers in it, each as its place, the position of an import or
# None for the image itself, and a distance from that; and the place of each export.
Linked = tuple[bytes, list[str], list[tuple[int, int | None, int]], dict[str, int]]

_protect = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int)(
    ("mprotect", ctypes.PyDLL(None))
)


class Image:
    """The code lasts as long as this does."""

    __slots__ = ("_memory", "address")

    def __init__(self, linked: Linked, address_of: Callable[[str], int]) -> None:
        code, imports, pointers, _ = linked
        table = array("Q", map(address_of, imports))
        memory = self._memory = mmap(-1, len(code) + len(table) * WORD, MAP_PRIVATE)
        self.address = ctypes.addressof(ctypes.c_char.from_buffer(memory))
        memory.write(code)
        memory.write(table)
        for at, position, distance in pointers:
            pack_into("Q", memory, at, (self.address if position is None else table[position]) + distance)
        if _protect(self.address, len(memory), PROT_READ | PROT_EXEC):
            raise OSError("the system does not let this process run code that it has made")
