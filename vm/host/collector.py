"""Python's cycle collector and reference counts, as a JVM's collections need them."""

from __future__ import annotations

import gc
import sys
import time
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable, Iterator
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

_YOUNG_OBJECTS, _NEVER = 100_000, 1 << 30  # thresholds of Python's generations
_OLDEST = 2
_FEW_OBJECTS = 4000  # with what they refer to, they are still in the processor's cache
_WORTH_FINDING = 1 / 3  # of a turn's objects
_MOST_SKIPPED = 15
_FROZEN_BY_PYTHON = 1000  # 3.12 sets some hundred immortal objects aside. `gc.freeze` takes thousands at the least.


class _YoungCollections:
    """Python collects its newest objects whenever there are enough. While that finds little, most turns are skipped.

    A turn is skipped by setting its objects aside with `gc.freeze`, until the next search of the whole heap. While
    turns find much, they come sooner, which makes each object several times cheaper to collect.
    """

    def __init__(self) -> None:
        self.take_back: Callable[[], object] = tuple  # what a program has set aside itself stays there
        self._run = self._left = 0  # turns to skip
        self._objects = _YOUNG_OBJECTS

    def take_turn(self, phase: str, facts: dict[str, int]) -> None:
        try:
            if facts["generation"] == _OLDEST:
                return
            if phase == "start":
                if self._left:
                    gc.freeze()
            elif self._left:
                self._left -= 1
            elif facts["collected"] >= _WORTH_FINDING * self._objects:
                self._run = 0
                self._collect_after(_FEW_OBJECTS)
            elif self._objects == _FEW_OBJECTS:
                self._collect_after(_YOUNG_OBJECTS)
            else:
                self.take_back = gc.unfreeze
                self._run = self._left = 4 * self._run + 3 & _MOST_SKIPPED
        except RecursionError:  # at the limit of a stack, where Python would print it
            pass

    def _collect_after(self, objects: int) -> None:
        if objects != self._objects and gc.get_threshold()[0]:  # which is 0 during a fork
            self._objects = objects
            gc.set_threshold(objects, _YOUNG_OBJECTS // objects if objects == _FEW_OBJECTS else _NEVER)


_young = _YoungCollections()


def take_over_collector() -> None:
    """For a process that is the VM's alone, once that has started. Only the VM then collects old objects."""
    gc.freeze()  # little of what start-up made is garbage
    gc.set_threshold(_YOUNG_OBJECTS, _NEVER, _NEVER)
    gc.callbacks.append(_young.take_turn)
    gc.enable()


def include_start_up() -> None:
    """From now on, searches also see the objects that `take_over_collector` set aside."""
    if _young.take_turn in gc.callbacks:
        _young.take_back = gc.unfreeze


def postpone_full_collection() -> bool:
    """In a process that is not the VM's alone, just after Python has collected both of its young generations.

    Python searches the whole heap each time that it has grown by a quarter, provided that it has counted ten such
    collections. Freezing and thawing start that count again, and change no setting. False if that cannot be done,
    since thawing would take back what the program has frozen, or Python's collector is the incremental one.
    """
    if not gc.get_threshold()[_OLDEST] or gc.get_freeze_count() > _FROZEN_BY_PYTHON:
        return False
    deque(map(call, (gc.freeze, gc.unfreeze)), maxlen=0)
    return True


def all_objects() -> list[Any]:
    _young.take_back()
    return gc.get_objects()


@atomic
def instances_of(types: Collection[type], among: list[Any] | None = None) -> list[Any]:
    """The objects of exactly these types. By default, among all."""
    objects: list[Any] = [] if among is None else among
    selected = compress(objects, map(types.__contains__, map(type, objects)))
    if among is not None:
        return list(selected)
    # Atomic, so that no other thread can find its half-built tuple shared with the list.
    fill = partial(objects.extend, chain.from_iterable(map(gc.get_objects, [None])))
    found: list[Any] = []
    steps: list[Any] = [_young.take_back, fill, partial(found.extend, selected), objects.clear]
    deque(map(call, steps), maxlen=0)
    return found


@atomic
def group_instances(groups: dict[type, list[Any]], then: Iterable[Callable[[], object]] = ()) -> None:
    """Add each object of these types to its type's list. No thread runs before the last of `then`, if those are C's."""
    objects: list[Any] = []
    found: list[Any] = []
    steps: list[Any] = [
        _young.take_back,
        partial(objects.extend, chain.from_iterable(map(gc.get_objects, [None]))),
        partial(found.extend, compress(objects, map(groups.__contains__, map(type, objects)))),
        objects.clear,
        partial(deque, map(list.append, map(groups.__getitem__, map(type, found)), found), 0),
        *then,
    ]
    deque(map(call, steps), maxlen=0)  # Atomic


@atomic
def drop_unshared(table: dict[Any, Any], also_held: Collection[int]) -> None:
    """Remove the values that only the table refers to. One other reference is ignored for the ids in `also_held`."""
    keys = list(table)
    unused_counts = [_TABLE_ONLY + (id(table[key]) in also_held) for key in keys]
    # Atomic, so that no thread takes a value between its count and its removal.
    counts = map(sys.getrefcount, map(table.get, keys))
    deque(map(table.pop, compress(keys, map(le, counts, unused_counts))), maxlen=0)


@atomic
def held_by_running_code(candidates: list[Any]) -> list[Any]:
    """Those with a reference that no object accounts for: a running frame has it, or machine code.

    The list must be all that the caller holds of them.
    """
    wanted, ids = set(map(id, candidates)), list(map(id, candidates))
    objects: list[Any] = []
    referents = map(id, chain.from_iterable(map(gc.get_referents, objects)))
    referred: list[int] = []
    counts: list[int] = []
    # Atomic, so that no reference comes or goes between the two counts.
    steps: list[Any] = [
        _young.take_back,
        partial(objects.extend, chain.from_iterable(map(gc.get_objects, [None]))),
        partial(referred.extend, filter(wanted.__contains__, referents)),
        partial(counts.extend, map(sys.getrefcount, candidates)),
        objects.clear,  # only now, since that list is one of the objects
    ]
    deque(map(call, steps), maxlen=0)
    known = Counter(referred)
    return [each for each, key, count in zip(candidates, ids, counts, strict=True) if count > known[key] + 1]


def referents_of(holder: object) -> list[Any]:
    return gc.get_referents(holder)


class _Witness:
    def __init__(self) -> None:
        self.cycle = self


def run_collector() -> None:
    """`gc.collect` does nothing while another thread is collecting, so a cycle of our own shows that it has run."""
    alive = ref(_Witness())
    while True:
        deque(map(call, (_young.take_back, gc.collect)), maxlen=0)  # so that no turn comes between them
        if not alive():
            return
        time.sleep(0.001)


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
