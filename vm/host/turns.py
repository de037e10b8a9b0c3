"""Keeping a thread that makes system calls from starving the others.

A thread that wants the interpreter lock asks for it after a wait of 5 ms. But each release of the lock starts that wait
anew, and after a brief call the holder has the lock back before the waiter has woken. So a loop that computes and
prints could keep it for seconds. Whatever may release the lock for Java code therefore calls `take_turns`.
"""

from __future__ import annotations

from math import inf
from time import monotonic, sleep

from pyjava.vm.host.interpreter_lock import condition_bytes, switch_count

# All in seconds.
_BETWEEN_LOOKS = 0.001
_OVERDUE = 0.006  # later than Python's own switch, or a thread that samples stacks would find only natives
_NAP = 0.00002

_MOST_NAPS = 8  # a waiter that has no processor yet gets its chance after the next turn


class Turn:
    """One thread's time with the lock. Threads that race here at worst hand it over a little early or late."""

    def __init__(self) -> None:
        """It leaves the lock alone, since the build of Python has yet to be checked."""
        self._switches, self._waits, self._end, self._next_look = -1, b"", inf, 0.0

    def _begin(self) -> None:
        self._switches, self._waits, self._end = switch_count().value, condition_bytes(), inf

    def end_if_overdue(self) -> None:
        if (now := monotonic()) < self._next_look:
            return
        self._next_look = now + _BETWEEN_LOOKS
        if switch_count().value != self._switches:
            self._begin()
        elif now >= self._end:
            for _ in range(_MOST_NAPS):
                sleep(_NAP)
                if switch_count().value != self._switches:
                    break
            self._begin()
        elif condition_bytes() != self._waits:
            self._end = min(self._end, now + _OVERDUE)


take_turns = Turn().end_if_overdue  # the process has one lock
