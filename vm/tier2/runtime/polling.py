"""Machine code holds the interpreter lock, so a ticking thread asks it to poll: to call `pause` now and then."""

from __future__ import annotations

from collections.abc import Callable

TICK, LONGEST_TICK = 1000, 50_000  # microseconds between requests. They slow down while none is taken.


def pausing(stop_if_due: Callable[[], bool], ask_again: Callable[[], None]) -> Callable[[], None]:
    def pause() -> None:
        """Starting any Python function lets other threads, signals and the collector have their turn."""
        if stop_if_due():
            ask_again()  # the very next poll may be a better place

    return pause
