"""How much memory the process may have, and a quick reading of how much it uses."""

from __future__ import annotations

import ctypes
import os
import resource
import sys

PAGE_SIZE = os.sysconf("SC_PAGE_SIZE")
LARGEST_BLOCK = 512  # Python's own allocator serves requests up to this size, and `malloc` the rest
_TYPICAL_BLOCK = 64


class _MallocStatistics(ctypes.Structure):
    _fields_ = [
        (name, ctypes.c_size_t)
        for name in "arena ordblks smblks hblks hblkhd usmblks fsmblks uordblks fordblks keepcost".split()  # noqa: SIM905
    ]


_mallinfo = getattr(ctypes.PyDLL(None), "mallinfo2", None)  # glibc 2.33 and later
if _mallinfo:
    _mallinfo.restype = _MallocStatistics


def physical_memory() -> int:
    return os.sysconf("SC_PHYS_PAGES") * PAGE_SIZE


def available_memory(container_limit: int | None) -> int:
    """Physical memory, or less in a container or under `ulimit -v`."""
    limits = (physical_memory(), container_limit or 0, resource.getrlimit(resource.RLIMIT_AS)[0])
    return min([limit for limit in limits if limit > 0])


def process_pages() -> list[int]:
    """The virtual size first, and then the resident size."""
    with open("/proc/self/statm", "rb") as file:
        return [int(word) for word in file.read().split()]


class Reading:
    """The memory in use now: `blocks` small allocations, and `large` bytes in bigger ones."""

    def __init__(self) -> None:
        self.blocks = sys.getallocatedblocks()
        if _mallinfo:
            statistics = _mallinfo()
            self.large: int = statistics.uordblks + statistics.hblkhd
        else:
            self.large = max(0, process_pages()[1] * PAGE_SIZE - self.blocks * _TYPICAL_BLOCK)
        self.total = self.large + self.blocks * _TYPICAL_BLOCK


def system_memory() -> dict[str, int]:
    """The kernel's figures in bytes, by their names in /proc/meminfo."""
    with open("/proc/meminfo") as file:
        return {words[0].rstrip(":"): int(words[1]) * 1024 for words in map(str.split, file)}
