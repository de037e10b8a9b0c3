"""Having Python keep its small objects in huge pages, where the system gives those on request.

Machine code spends much of its time waiting for memory, and a large program has more pages than the processor can
remember the addresses of.
"""

from __future__ import annotations

import ctypes
import mmap
from ctypes import c_void_p, pythonapi

from pyjava.vm.host.address_space import bytes_to_spare

HUGE_PAGE_NUMBERS = {
    "arena_bytes": 1 << 20,
    "huge_page_bytes": 2 << 20,
    "huge_page_advice": mmap.MADV_HUGEPAGE,
    "readable_and_writable": mmap.PROT_READ | mmap.PROT_WRITE,
    "private_memory": mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS,
}

_spare = c_void_p()
_CONTEXT, _ALLOCATE = 0, 1  # in a PyObjectArenaAllocator


def use_huge_pages(allocate_arena: int, owner: object) -> None:
    """For the rest of the process's life, which the code's `owner` then shares."""
    allocator = (c_void_p * 3)()
    pythonapi.PyObject_GetArenaAllocator(allocator)
    if not allocator[_CONTEXT] and bytes_to_spare() is None:
        for kept in (owner, _spare):
            pythonapi.Py_IncRef(ctypes.py_object(kept))
        allocator[_CONTEXT], allocator[_ALLOCATE] = ctypes.addressof(_spare), allocate_arena
        pythonapi.PyObject_SetArenaAllocator(allocator)
