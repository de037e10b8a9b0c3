"""Python's cycle collector and reference counts, as a JVM's collections need them."""

from __future__ import annotations

import gc
import sys
import time
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, compress
from operator import call, le
from typing import Any
from weakref import ref

from pyjava.vm.host.atomics import atomic

# The callback for a weak reference that must be cleared before finalizers run, even if one of them revives its object.
# From Python 3.15 on, only those with a callback are. This one runs no Python code.
CLEARED_BEFORE_FINALIZERS = type

_PATIENCE = 5.0  # seconds; a finalizer may be waiting for this thread, or be what forks
_TABLE_ONLY = 2  # the reference count of a value that only its table holds, as `map` sees it


@atomic
def instances_of(types: Collection[type], among: list[Any] | None = None) -> list[Any]:
    """The objects of exactly these types. By default, among all but those that `gc.freeze` has set aside."""
    objects: list[Any] = [] if among is None else among
    selected = compress(objects, map(types.__contains__, map(type, objects)))
    if among is not None:
        return list(selected)
    # Atomic, so that no other thread can find its half-built tuple shared with the list.
    fill = partial(objects.extend, chain.from_iterable(map(gc.get_objects, [None])))
    found: list[Any] = []
    steps: list[Any] = [fill, partial(found.extend, selected), objects.clear]
    deque(map(call, steps), maxlen=0)
    return found


@atomic
def drop_unshared(table: dict[Any, Any], also_held: Collection[int]) -> None:
    """Remove the values that only the table refers to. One other reference is ignored for the ids in `also_held`."""
    keys = list(table)
    unused_counts = [_TABLE_ONLY + (id(table[key]) in also_held) for key in keys]
    # Atomic, so that no thread takes a value between its count and its removal.
    counts = map(sys.getrefcount, map(table.get, keys))
    deque(map(table.pop, compress(keys, map(le, counts, unused_counts))), maxlen=0)


class _Witness:
    def __init__(self) -> None:
        self.cycle = self


def run_collector() -> None:
    """`gc.collect` does nothing while another thread is collecting, so a cycle of our own shows that it has run."""
    alive = ref(_Witness())
    gc.collect()
    while alive():
        time.sleep(0.001)
        gc.collect()


@contextmanager
def no_collection_under_way() -> Iterator[None]:
    """For a fork. A child that starts while another thread collects can never collect again."""
    thresholds = gc.get_threshold()
    gc.set_threshold(0)
    try:
        deadline = time.monotonic() + _PATIENCE
        while time.monotonic() < deadline:
            _Witness()
            if gc.collect(0):  # which finds nothing while another is under way
                break
            time.sleep(0.001)
        yield
    finally:
        gc.set_threshold(*thresholds)
