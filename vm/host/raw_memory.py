"""Memory outside the heap. Addresses are real, because file and socket natives hand them to the system."""

from __future__ import annotations

import ctypes
import sys

# The process's address space as one buffer, indexed by address. As in C, touching an unmapped part is fatal.
ADDRESS_SPACE = memoryview((ctypes.c_ubyte * sys.maxsize).from_address(0)).cast("B")
POINTERS = ADDRESS_SPACE[: sys.maxsize & -8].cast("P")

_libc = ctypes.PyDLL(None)
_realloc = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t)(("realloc", _libc))
_free = ctypes.PYFUNCTYPE(None, ctypes.c_void_p)(("free", _libc))


def view(address: int, length: int) -> memoryview:
    return ADDRESS_SPACE[address : address + length]


def write_pointer(address: int, value: int) -> None:
    view(address, POINTERS.itemsize).cast("Q")[0] = value


def read_c_string(address: int) -> bytes:
    return ctypes.string_at(address)


class NativeHeap:
    """The blocks that one VM has from `malloc`. Those still held are freed when it closes."""

    def __init__(self) -> None:
        self.blocks: dict[int, int] = {}  # sizes, by address

    def allocate(self, size: int) -> int:
        """The address of a new block, or 0 if the system has no room."""
        return self.reallocate(0, size)

    def reallocate(self, address: int, size: int) -> int:
        earlier = self.blocks.pop(address, 0)
        moved: int = _realloc(address, size) or 0
        if moved or address:
            self.blocks[moved or address] = size if moved else earlier
        return moved

    def free(self, address: int) -> None:
        self.blocks.pop(address, 0)
        _free(address)

    def close(self) -> None:
        while self.blocks:
            _free(self.blocks.popitem()[0])


def is_or_wraps(error: BaseException, kind: type[BaseException]) -> bool:
    """What fails while ctypes converts an argument, the stack included, survives only as a name in its message."""
    return isinstance(error, kind) or (isinstance(error, ctypes.ArgumentError) and kind.__name__ in str(error))
