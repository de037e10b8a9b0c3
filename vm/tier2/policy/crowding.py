"""Whether a thread can afford to compile a method before it runs it, as -Xcomp has it do.

Each call into LLVM gives up the interpreter lock. Beside threads that compute, getting it back takes so long that a
method costs fifty times as much, and a `System.exit` over a minute.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic, process_time, thread_time

_NOTICEABLE = 0.02  # seconds that other threads compute during one compilation
_REST_FACTOR = 20  # so that at most a twentieth of a thread's time is lost in this way


class Crowding:
    def __init__(self) -> None:
        self._lasts_until = 0.0

    @property
    def is_crowded(self) -> bool:
        return monotonic() < self._lasts_until

    @contextmanager
    def measured(self) -> Iterator[None]:
        """In processor time, so that other processes on a busy machine do not count."""
        total, own = process_time(), thread_time()
        yield
        own = thread_time() - own
        others = process_time() - total - own
        if others > max(_NOTICEABLE, own):
            self._lasts_until = monotonic() + _REST_FACTOR * others
