"""References as C sees them. A handle is an index into one of four tables, with that table's number in its low bits.

So `tables[handle & 3][handle >> 2]` is the object, for null too. The tables are Python's, and keep their objects alive.
"""

from __future__ import annotations

from _thread import allocate_lock
from collections import deque
from collections.abc import Iterator
from itertools import count
from typing import TYPE_CHECKING, Any

from pyjava.vm.heap.references import referent_of

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject

NULL, LOCAL, GLOBAL, WEAK = range(4)  # also the values of jobjectRefType
BAD_REFERENCE = "Bad global or local ref passed to JNI"

_starts = count(0, 1 << 36)


class Unreused:
    """For -Xcheck:jni, a list whose indices are never used again, nor by another such list."""

    def __init__(self) -> None:
        self._items: dict[int, Any] = {}
        self._length = next(_starts)

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: int) -> Any:
        return self._items.get(index)

    def __iter__(self) -> Iterator[Any]:
        return iter(list(self._items.values()))

    def __setitem__(self, index: int, item: None) -> None:
        self._items.pop(index, None)

    def __delitem__(self, tail: slice) -> None:
        while self._items and next(reversed(self._items)) >= tail.start:
            self._items.popitem()

    def append(self, item: Any) -> None:
        self._items[self._length] = item
        self._length += 1


def new_table(is_checked: bool) -> tuple[Any, Any]:
    """Its items, and the stack of the indices that are vacant."""
    return (Unreused(), deque(maxlen=0)) if is_checked else ([], [])


class SharedTable:
    """The global references of a VM, which all its threads use."""

    def __init__(self, kind: int, is_checked: bool) -> None:
        self.kind = kind
        self.items, self._vacant = new_table(is_checked)
        self._lock = allocate_lock()

    def add(self, target: JavaObject) -> int:
        with self._lock:
            if self._vacant:
                index: int = self._vacant.pop()
                self.items[index] = target
            else:
                index = len(self.items)
                self.items.append(target)
        return index << 2 | self.kind

    def remove(self, handle: int) -> None:
        if handle & 3 == self.kind and self.items[handle >> 2] is not None:
            self.items[handle >> 2] = None
            self._vacant.append(handle >> 2)


class WeakTable(SharedTable):
    """Its items are PhantomReferences, which have the strength that the specification asks for."""

    def __getitem__(self, index: int) -> Any:
        reference = self.items[index]
        return reference and referent_of(reference)
