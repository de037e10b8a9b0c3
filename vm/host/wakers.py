"""Waiting for file descriptors in a way that another thread can end."""

from __future__ import annotations

import os
from _thread import allocate_lock

_LONGEST_POLL = 2**31 - 1  # milliseconds


class PollWaker:
    """One thread's eventfd. Open it before testing what `wake` will announce, or that wake could be missed."""

    __slots__ = ("_descriptor", "_lock")

    def __init__(self) -> None:
        self._descriptor: int | None = None
        self._lock = allocate_lock()

    def open(self) -> None:
        if self._descriptor is None:
            self._descriptor = os.eventfd(0, os.EFD_CLOEXEC | os.EFD_NONBLOCK)

    def poll(self, descriptors: dict[int, int], timeout: float | None) -> dict[int, int] | None:
        """The events of each descriptor that is ready, none after `timeout` seconds, or None if it was woken."""
        import select

        own, poller = self._descriptor, select.poll()
        assert own is not None
        for descriptor, events in {**descriptors, own: select.POLLIN}.items():
            poller.register(descriptor, events)
        ready = dict(poller.poll(None if timeout is None else min(max(timeout * 1000, 0), _LONGEST_POLL)))
        if not ready.pop(own, 0):
            return ready
        os.eventfd_read(own)
        return None

    def wake(self) -> None:
        with self._lock:
            if self._descriptor is not None:
                os.eventfd_write(self._descriptor, 1)

    def close(self) -> None:
        with self._lock:
            descriptor, self._descriptor = self._descriptor, None
            if descriptor is not None:
                os.close(descriptor)
