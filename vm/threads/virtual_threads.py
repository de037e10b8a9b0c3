"""Each virtual thread needs a thread of the system. Programs start them without counting, so the rest wait in line."""

from __future__ import annotations

import os
from collections import OrderedDict
from time import monotonic, sleep
from typing import TYPE_CHECKING

from pyjava.vm.heap.objects import Thrown
from pyjava.vm.host.address_space import has_room_for
from pyjava.vm.host.atomics import atomic
from pyjava.vm.host.threads import max_host_threads, start_host_thread
from pyjava.vm.threads.java_thread import SLEEPING, TIMED_PARKED, TIMED_WAITING, JavaThread
from pyjava.vm.threads.stopping import stop_threads

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

# What is left for platform threads, such as the shutdown hooks, and for the heap.
_SPARE_SHARE, _LEAST_SPARE = 1 / 16, 16
_SPARE_BYTES = 256 << 20

# In seconds.
_PATIENCE = 20
_TICK = 0.1


class VirtualThreads:
    def __init__(self, vm: Machine) -> None:
        self.vm = vm
        most = min(max_host_threads(), vm.container.task_limit() or max_host_threads())
        self._most = min(int(most * (1 - _SPARE_SHARE)), most - _LEAST_SPARE)
        self._running: set[JavaThread] = set()
        self._line: OrderedDict[JavaThread, None] = OrderedDict()
        self._last_move = monotonic()
        self._is_watching = False

    @atomic
    def start(self, thread: JavaThread) -> None:
        """Raises RuntimeError if it cannot run now, and has no other to wait for."""
        if not self._line and self._has_room() and self._launch(thread):
            return
        if not self._running and not self._line:
            raise RuntimeError
        self._line[thread], self._last_move = None, monotonic()
        if not self._is_watching:
            self._is_watching, starter = True, self.vm.threads.current()
            error = self.vm.exceptions.new("java/lang/OutOfMemoryError", "unable to run more virtual threads at once")
            try:
                start_host_thread(lambda: self._watch(starter, error), 0)
            except RuntimeError:
                self._is_watching = False
                raise

    def forget(self, thread: JavaThread) -> None:
        self._running.discard(thread)
        self._line.pop(thread, None)

    @atomic
    def start_next(self) -> bool:
        if self.vm.threads.has_ended or not self._has_room() or not self._line:
            return False
        thread, _ = self._line.popitem(last=False)  # Atomic with the last test
        if self._launch(thread):
            return True
        self._line[thread] = None
        return False

    def _has_room(self) -> bool:
        return not self._running or (len(self._running) < self._most and has_room_for(_SPARE_BYTES))

    def _launch(self, thread: JavaThread) -> bool:
        self._running.add(thread)
        try:
            self.vm.threads.launch(thread)
        except RuntimeError:
            self._running.discard(thread)
            return False
        self._last_move = monotonic()
        return True

    @atomic
    def _watch(self, starter: JavaThread, error: Thrown) -> None:
        """If the line stands still, the running threads may be waiting for those in it. Their starter is told."""
        has_warned = False
        while not self.vm.threads.has_ended:
            if not self._line:  # Atomic with the store, or a thread could join a line that nobody watches
                self._is_watching = False
                return
            while self.start_next():
                pass
            if monotonic() - self._last_move > _PATIENCE:
                if not has_warned:
                    has_warned = True
                    self._warn()
                if not any(map(_wakes_by_itself, list(self._running))):
                    stop_threads({starter: error})
                    self._is_watching = False
                    return
            sleep(_TICK)

    def _warn(self) -> None:
        warning = (
            f"Warning: {len(self._line)} virtual threads have waited {_PATIENCE} s for a thread of the system."
            f" There is room for {len(self._running)} at once.\n"
        )
        os.write(self.vm.options.standard_streams[2], warning.encode())


def _wakes_by_itself(thread: JavaThread) -> bool:
    return thread.fields.threadStatus in (SLEEPING, TIMED_PARKED, TIMED_WAITING)
