"""Letting a thread that loads classes, calls C or has just been woken go ahead of threads that compute.

A thread that has given up the interpreter lock waits 5 ms for each computing thread before it has the lock again.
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
_GIVEN_TO_CROSSERS = _CYCLE / 2
_NAP = 0.0005
_ALOOF = 0.02  # without waking or being woken. Threads that work together do best in long turns.


def is_aloof(thread: JavaThread) -> bool:
    return monotonic() - thread.last_exchange >= _ALOOF


class RightOfWay:
    def __init__(self, running: dict[int, JavaThread]) -> None:
        self._running = running
        self._holder, self._until = 0, 0.0
        self._is_over_all = False  # or only over threads that are aloof
        self.crossers: set[int] = set()  # the threads that have lately called C, or been called by it

    def claim(self) -> None:
        self._holder, self._until, self._is_over_all = get_ident(), monotonic() + _CLAIM, True

    def pass_to(self, woken: JavaThread) -> None:
        now = woken.last_exchange = monotonic()
        if waker := self._running.get(get_ident()):
            waker.last_exchange = now
        self._holder, self._until, self._is_over_all = woken.ident, now + _CLAIM, False

    def give(self) -> None:
        """For a thread that computes. It sleeps, since a wait for the interpreter lock ends in taking it."""
        if self.crossers:
            self._give_to_crossers()
        while (now := monotonic()) < self._until and now % _CYCLE < _GIVEN_UP and self._holder != get_ident():
            holder = self._running.get(self._holder)
            if holder is None or (holder.is_blocked and not holder.is_woken):
                return
            if not self._is_over_all and not is_aloof(self._running[get_ident()]):
                return
            sleep(_NAP)

    def _give_to_crossers(self) -> None:
        """For as long as they keep crossing. A long stay in C needs no lock, and so costs the others one nap."""
        if get_ident() in self.crossers:
            self.crossers.discard(get_ident())
            return
        while self.crossers and monotonic() % _CYCLE < _GIVEN_TO_CROSSERS:
            self.crossers.clear()
            sleep(_NAP)
