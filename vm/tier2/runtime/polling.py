"""Machine code holds the interpreter lock, so a ticking thread asks it to poll: to call `pause` now and then."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pyjava.vm.threads.threads import Threads

TICK, LONGEST_TICK = 1000, 50_000  # microseconds between requests. They slow down while none is taken.


def pausing(threads: Threads, ask_again: Callable[[], None], on_poll: Callable[[int], int]) -> Callable[[int], int]:
    def pause(is_sample: int) -> int:
        """Starting any Python function lets other threads, signals and the collector have their turn."""
        if threads.stop_if_due():
            ask_again()  # the very next poll may be a better place
            return 0
        threads.right_of_way.give()
        return on_poll(is_sample)

    return pause
