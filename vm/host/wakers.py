"""Waiting for file descriptors in a way that another thread can end, with no descriptor or signal of the waiter's own.

Most waits are short, and are a plain `poll` that looks for a wake when it returns. A thread that has to wait longer
sleeps on a lock, and leaves its descriptors to the one watcher of the process.
"""

from __future__ import annotations

import os
from _thread import TIMEOUT_MAX, LockType, allocate_lock
from contextlib import suppress
from functools import reduce
from operator import or_
from time import monotonic

from pyjava.vm.host.locks import reset_in_child
from pyjava.vm.host.threads import start_host_thread

_SHORT_WAIT = 0.01  # seconds; no wake is noticed later than this


class PollWaker:
    """One thread's. Open it before testing what `wake` will announce, or that wake could be missed."""

    __slots__ = ("_gate", "_is_woken")

    def __init__(self) -> None:
        self._gate: LockType | None = None  # held, except to end a long wait
        self._is_woken = False

    def open(self) -> None:
        if self._gate is None:
            gate = allocate_lock()
            gate.acquire()
            self._gate = gate

    def poll(self, descriptors: dict[int, int], timeout: float | None) -> dict[int, int] | None:
        """The events of each descriptor that is ready, none after `timeout` seconds, or None if it was woken."""
        import select

        gate, poller = self._gate, select.poll()
        assert gate is not None
        for descriptor, events in descriptors.items():
            poller.register(descriptor, events)
        remaining = TIMEOUT_MAX if timeout is None else min(max(timeout, 0), TIMEOUT_MAX)
        deadline = monotonic() + remaining
        while not self._is_woken:
            ready = dict(poller.poll(min(remaining, _SHORT_WAIT) * 1000))
            if self._is_woken:
                break
            if ready or (remaining := deadline - monotonic()) <= 0:
                return ready
            _watcher.sleep(gate, descriptors, remaining)
            remaining = max(deadline - monotonic(), 0)
        self._is_woken = False
        return None

    def wake(self) -> None:
        if gate := self._gate:
            self._is_woken = True
            _unlock(gate)

    def close(self) -> None:
        gate, self._gate = self._gate, None
        if gate:
            _watcher.forget(gate)


def _unlock(gate: LockType) -> None:
    with suppress(RuntimeError):  # it is open already
        gate.release()


class _Watcher:
    """A thread and an epoll descriptor, which last from the first long wait until all who have waited are gone."""

    def __init__(self) -> None:
        self._lock = allocate_lock()
        self._sleepers: dict[int, dict[LockType, int]] = {}  # by descriptor: each one's gate, and the events it wants
        self._users: set[LockType] = set()
        self._shift: _Shift | None = None

    def sleep(self, gate: LockType, descriptors: dict[int, int], seconds: float) -> None:
        """Until the gate opens, which a ready descriptor makes it do. It may return for no reason."""
        try:
            if self._watch(gate, descriptors):
                gate.acquire(True, seconds)
        finally:
            with self._lock:
                for descriptor in descriptors:
                    sleepers = self._sleepers.get(descriptor, {})
                    if sleepers.pop(gate, None) is not None and not sleepers:
                        del self._sleepers[descriptor]

    def _watch(self, gate: LockType, descriptors: dict[int, int]) -> bool:
        """False if the system has no thread or descriptor for it. The caller then makes do with short waits."""
        with self._lock:
            try:
                for descriptor, events in descriptors.items():
                    self._users.add(gate)
                    self._shift = self._shift or _Shift(self)
                    sleepers = self._sleepers.setdefault(descriptor, {})
                    sleepers[gate] = events
                    self._shift.report_once(descriptor, reduce(or_, sleepers.values()))
            except (OSError, RuntimeError):
                return False
        return True

    def announce(self, descriptor: int) -> None:
        """Each sleeper looks for itself, and comes back if the event was another's."""
        with self._lock:
            for gate in self._sleepers.pop(descriptor, ()):
                _unlock(gate)

    def forget(self, gate: LockType) -> None:
        with self._lock:
            self._users.discard(gate)
            if self._users or not self._shift:
                return
            shift, self._shift = self._shift, None
        shift.end()

    def reset_in_child(self) -> None:
        reset_in_child(self._lock)
        self._sleepers.clear()
        self._users.clear()
        shift, self._shift = self._shift, None
        if shift:
            shift.close()


class _Shift:
    """One life of the watcher's thread."""

    def __init__(self, watcher: _Watcher) -> None:
        import select

        self._epoll, self._once = select.epoll(), select.EPOLLONESHOT
        self._running = allocate_lock()
        self._running.acquire()
        self._bell = os.eventfd(0)
        try:
            self._epoll.register(self._bell, select.EPOLLIN)
            start_host_thread(lambda: self._run(watcher), 0)
        except (OSError, RuntimeError):
            self.close()
            raise

    def report_once(self, descriptor: int, events: int) -> None:
        """Nothing is ever unregistered: an entry falls silent after one report, and goes when its file is closed."""
        try:
            self._epoll.modify(descriptor, events | self._once)
        except FileNotFoundError:
            self._epoll.register(descriptor, events | self._once)

    def _run(self, watcher: _Watcher) -> None:
        try:
            while self._bell not in (ready := dict(self._epoll.poll())):
                for descriptor in ready:
                    watcher.announce(descriptor)
        finally:
            self._running.release()

    def end(self) -> None:
        os.eventfd_write(self._bell, 1)
        self._running.acquire()
        self.close()

    def close(self) -> None:
        self._epoll.close()
        os.close(self._bell)


_watcher = _Watcher()
os.register_at_fork(after_in_child=_watcher.reset_in_child)
