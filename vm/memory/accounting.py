"""The size of one VM's heap, when to collect it, and when it is full.

Reference counting frees most garbage at once, so what matters is growth, not allocation. Three steps watch it, each
dearer and rarer than the last: an `allowance` that allocation uses up, a `Reading` of the process's allocators, and a
collection with an exact census.
"""

from __future__ import annotations

import gc
import os
import time
from _thread import RLock, get_ident
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from pyjava.vm.events import MemoryExhausted
from pyjava.vm.execution.allocators import allocate_with
from pyjava.vm.heap.objects import JavaObject, Thrown, VmStop
from pyjava.vm.host.address_space import Reserve, let_libraries_finish
from pyjava.vm.host.collector import postpone_full_collection, run_collector
from pyjava.vm.host.locks import is_held
from pyjava.vm.host.memory_use import LARGEST_BLOCK, Reading, available_memory
from pyjava.vm.memory.metaspace import Metaspace
from pyjava.vm.memory.sizing import heap_sizes

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.machine import Machine

MEGABYTE = 1 << 20
_TYPICAL_OBJECT = 32
_LARGEST_ALLOWANCE = 16 * MEGABYTE
_SMALLEST_GROWTH = 192 * MEGABYTE  # of the process, between two collections that no limit forces
_CLASS_OVERHEAD = 10  # bytes of the process for each of metaspace. That growth is no sign of garbage.
_OVERHEAD = 1024 * MEGABYTE  # how far the process may outgrow a limit that the user did not choose
_SLACK = 64  # the heap may pass its limit by one part in this many before that is noticed
_WAITS_FOR_FINALIZERS = 3


class Collection:
    """When it ran, in seconds of uptime, and the bytes of heap and of metaspace in use on either side."""

    def __init__(self, started: float, ended: float, before: tuple[int, int], after: tuple[int, int]) -> None:
        self.started, self.ended, self.before, self.after = started, ended, before, after


class Memory:
    prepared_error: JavaObject  # an OutOfMemoryError, for when there is no memory to make one

    def __init__(self, vm: Machine) -> None:
        self.vm = vm
        self._heap = vm.heap
        options, available = vm.options, available_memory(vm.container.memory_limit())
        self.initial, self.limit = heap_sizes(options, available)
        # Python's objects are larger than the census counts them, so the process has a ceiling of its own.
        self.ceiling = min(available * 3 // 4, available if options.max_heap else self.limit + _OVERHEAD)
        if not options.owns_process:  # much of it may be the host program's
            self.ceiling = available * 7 // 8

        self.metaspace = Metaspace(vm)
        self._created = time.monotonic()
        self.collections = self._errors = 0
        self.last_collection: Collection | None = None
        self.collection_seconds = 0.0
        self.live = 0  # bytes, at the last census
        self.peak = 0
        self._committed = self.initial
        self._baseline = Reading()  # at the last census
        self._array_bytes = 0  # allocated since then, whether or not they are still in use
        self._settled = self._baseline.total, 0  # the process and the metaspace, after the last collection
        self._is_counted = False  # whether there has been a census since then
        self._granted = 0  # the heap's allowance, as it was last renewed
        self._grant(0)
        self.lock = RLock()
        self._diverted: list[JavaClass] = []
        self._reserve = Reserve()
        self._has_run_out = False
        self._may_postpone = not options.owns_process  # the launcher has switched Python's full collections off
        gc.callbacks.append(self._count_objects)

    def close(self) -> None:
        if self._count_objects in gc.callbacks:
            gc.callbacks.remove(self._count_objects)

    # Figures

    def uptime(self) -> float:
        return time.monotonic() - self._created

    def counted_live(self) -> int:
        if not self._is_counted:
            self._take_census()
        return self.live

    def used(self) -> int:
        """Exact just after a collection, and an estimate from the growth of the process in between."""
        used = min(self.counted_live() + self._growth(Reading()), self.limit)
        self.peak = max(self.peak, used)
        if used > self._committed:
            self._committed = min(2 * used, self.limit)
        return used

    def usage(self) -> tuple[int, int]:
        """The bytes used, and those committed: `-Xms` at first, and doubled whenever the heap outgrows it."""
        return self.used(), self._committed

    # Allocation

    def make_room(self, size: int) -> None:
        """Called before an array of `size` bytes is allocated, or with 0, once the allowance is used up."""
        if self._has_run_out:  # what the program has let go since may be cycles. A census would need memory.
            self._has_run_out = False
            run_collector()
        if not self._is_collection_due(size) or is_held(self.vm.classes.lock):
            return
        if 2 * (Reading().total + size) < min(self.limit, self.ceiling):  # the heap is smaller than the process
            self.collect(counts=False)
            self._heap.allowance -= size
            return
        for attempt in range(2 + _WAITS_FOR_FINALIZERS):
            self.collect(clear_soft=attempt > 0)
            if self.live + size <= self.limit and self._baseline.total + size <= self.ceiling:
                self._heap.allowance -= size  # a large array is in the next reading
                return
            if attempt and not self._heap.pending:
                break
            if self._heap.pending:
                time.sleep(0.05)  # finalizers and cleaners may let more go
        raise self.exhausted("Java heap space", size)

    def prepare_to_run_out(self) -> None:
        # With no constructor run, it is immutable.
        self.prepared_error = self.vm.exceptions.unconstructed("java/lang/OutOfMemoryError", "Java heap space")
        self._reserve.renew()

    def run_out(self) -> None:
        """The system has refused an allocation. Make room for the error, and for whoever catches it."""
        self._reserve.pieces.clear()
        self._has_run_out = True
        self._heap.allowance = self._granted = 0

    def exhausted(self, area: str, requested: int = 0) -> Thrown:
        if self.vm.events.listeners:
            with self.vm.stack.extended():
                self.vm.events.report(MemoryExhausted(area, requested))
        if self.vm.options.flags.get("ExitOnOutOfMemoryError"):
            report = f"Terminating due to java.lang.OutOfMemoryError: {area}\n"
            os.write(self.vm.options.standard_streams[1], report.encode())
            self.vm.threads.halt(3)
            raise VmStop
        self._heap.allowance = self._granted = max(
            self._heap.allowance, MEGABYTE
        )  # for the error, and for whoever catches it
        thrown = self.vm.exceptions.new("java/lang/OutOfMemoryError", area)
        self._errors += 1
        if self._errors > self.vm.release.heap_errors_with_stack_trace:
            thrown.throwable.backtrace = thrown.throwable.stackTrace = None
        return thrown

    def collect(self, clear_soft: bool = False, counts: bool = True) -> None:
        """Unless it `counts`, the census waits until somebody asks for a figure."""
        from pyjava.vm.memory.collector import collect_garbage  # most short programs never collect

        with self.vm.stack.extended(), self.lock:
            started, before = self.uptime(), (self.live + self._growth(Reading()), self.metaspace.used)
            self._restore_allocators()
            collect_garbage(self.vm, clear_soft)
            self._is_counted = False
            if counts:
                self._take_census()
            now = Reading()
            self._settled, after = (now.total, self.metaspace.used), self.live + (not counts and self._growth(now))
            self._grant(after - self.live)
            self.collections += 1
            last = self.last_collection = Collection(started, self.uptime(), before, (after, self.metaspace.used))
            self.collection_seconds += last.ended - started

    def _take_census(self) -> None:
        from pyjava.vm.memory.census import heap_size

        self.live, self._is_counted = heap_size(self.vm), True
        self.peak = max(self.peak, min(self.live, self.limit))
        self._committed = min(max(self.initial, 2 * self.live), self.limit)
        self._baseline = Reading()
        self._array_bytes = 0
        self._grant(0)

    def _growth(self, now: Reading) -> int:
        """An estimate of the heap's growth since the last census, more often over than under."""
        blocks = now.blocks - self._baseline.blocks
        small_arrays = min(self._array_bytes + self._granted - self._heap.allowance, max(blocks, 0) * LARGEST_BLOCK)
        return max(now.large - self._baseline.large, 0) + max(blocks, 0) * _TYPICAL_OBJECT + max(small_arrays, 0)

    def _headroom(self) -> int:
        return max(self.limit - self.live, self.limit // _SLACK)

    def _grant(self, growth: int) -> None:
        least = self.limit // _SLACK // 4
        self._heap.allowance = self._granted = min(max(self._headroom() - growth, least), _LARGEST_ALLOWANCE)

    def _is_collection_due(self, size: int) -> bool:
        """If not, the allowance is renewed."""
        if self._has_run_out:
            return True
        let_libraries_finish()
        self._reserve.renew()
        now, (before, classes_before) = Reading(), self._settled
        growth = self._growth(now) + size
        self._array_bytes += self._granted - self._heap.allowance
        self._grant(growth)
        allowed = max(before, _SMALLEST_GROWTH) + _CLASS_OVERHEAD * (self.metaspace.used - classes_before)
        next_total = min(before + allowed, max(self.ceiling, before + before // _SLACK))
        return growth > self._headroom() or now.total + size > next_total

    def _count_objects(self, phase: str, facts: dict[str, int]) -> None:
        """Python collects its young objects each time that so many more exist, which counts them at no cost."""
        try:
            if phase == "stop" and (thread := self.vm.threads.running.get(get_ident())):
                self._debit_young_objects()
                # The VM decides when to search the whole heap, unless its collection is still waiting for Java code.
                if facts["generation"] == 1 and thread.is_stoppable and self._may_postpone and not self._diverted:
                    self._may_postpone = postpone_full_collection()
        except (MemoryError, RecursionError):  # Python would print them. The program's next step meets the limit too.
            pass

    def _debit_young_objects(self) -> None:
        if not self._diverted and not is_held(self.lock):
            size = gc.get_threshold()[0] * _TYPICAL_OBJECT * 4
            self._granted -= size
            self._heap.allowance -= size
            with self.vm.stack.extended():
                if self._heap.allowance < 0 and self._is_collection_due(0):
                    self._divert_allocators()

    def _divert_allocators(self) -> None:
        """A callback can neither collect nor throw, so make the next allocation, of any class, do that."""
        self._heap.allowance = self._granted = -1
        root = self.vm.classes.boot_loader.classes["java/lang/Object"]
        for link in list(root.instantiated_subtypes.data):  # type: ignore[union-attr]  # a copy needs no lock
            klass = link()
            if klass and klass.allocate and not klass.component:
                self._diverted.append(klass)
                allocate_with(klass, partial(self._allocate_after_check, klass.python_type))

    def _restore_allocators(self) -> None:
        diverted, self._diverted = self._diverted, []
        for klass in diverted:
            allocate_with(klass, klass.python_type)

    def _allocate_after_check(self, python_type: Callable[[], JavaObject]) -> JavaObject:
        self._restore_allocators()
        self.make_room(0)
        return python_type()
