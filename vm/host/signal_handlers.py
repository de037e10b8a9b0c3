"""Python's own table of signal handlers. Changing it takes a store, where `signal.signal` takes a system call."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # `signal` would give enums instead of the table's objects
import ctypes
import struct
from functools import cache
from typing import Any

from pyjava.vm.host.code import retain
from pyjava.vm.host.raw_memory import ADDRESS_SPACE, POINTERS

_ENTRY = struct.Struct("i4xP")  # whether the signal has arrived, and its handler
_SIGNALS = range(1, 32)
_ITEMS = object.__basicsize__ + POINTERS.itemsize  # where a list has the address of its items


@cache
def handler_cell(number: int) -> list[Any]:
    """A list whose one item is that signal's entry in the table. If the table is not found, the item is its own."""
    cell = [None]
    entries = b"".join([_ENTRY.pack(0, id(_signal.getsignal(each))) for each in _SIGNALS])
    for start, end in _variables_of_python():
        if (offset := bytes(ADDRESS_SPACE[start:end]).find(entries)) >= 0:
            retain(cell)  # freeing it would free the table
            handler = start + offset + _ENTRY.size * _SIGNALS.index(number) + POINTERS.itemsize
            POINTERS[(id(cell) + _ITEMS) // POINTERS.itemsize] = handler
            break
    return cell


def _variables_of_python() -> list[tuple[int, int]]:
    """The mapping that has the interpreter's initialised variables, and the one after it for the others."""
    inside = ctypes.addressof(ctypes.c_char.in_dll(ctypes.pythonapi, "_PyRuntime"))
    found: list[tuple[int, int]] = []
    with open("/proc/self/maps", "rb") as mappings:
        for line in mappings:
            addresses, access, *_ = line.split()
            start, end = [int(each, 16) for each in addresses.split(b"-")]
            follows = len(found) == 1 and found[0][1] == start and b"[heap]" not in line
            if access.startswith(b"rw") and (start <= inside < end or follows):
                found.append((start, end))
    return found
