"""Letting a thread that loads classes go ahead of threads that compute.

Each read of the cache, a jar or a file gives up the interpreter lock, and each computing thread then runs for 5 ms.
Beside four of them, the classes that `System.exit` needs would take over ten seconds to load.
"""

from __future__ import annotations

from _thread import get_ident
from time import monotonic, sleep
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pyjava.vm.threads.java_thread import JavaThread

# All in seconds.
_CLAIM = 0.01  # longer than the usual gap between two classes
_CYCLE, _GIVEN_UP = 0.025, 0.02  # the rest of each cycle is for everyone, so that nobody starves
_NAP = 0.001


class RightOfWay:
    def __init__(self, running: dict[int, JavaThread]) -> None:
        self._running = running
        self._holder, self._until = 0, 0.0

    def claim(self) -> None:
        self._holder, self._until = get_ident(), monotonic() + _CLAIM

    def give(self) -> None:
        """For a thread that computes. It sleeps, since a wait for the interpreter lock ends in taking it."""
        while (now := monotonic()) < self._until and now % _CYCLE < _GIVEN_UP and self._holder != get_ident():
            holder = self._running.get(self._holder)
            if holder is None or holder.is_blocked:
                return
            sleep(_NAP)
