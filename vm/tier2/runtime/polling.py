"""Machine code holds the interpreter lock, so a ticking thread asks it to poll: to call `pause` now and then."""

TICK, LONGEST_TICK = 1000, 50_000  # microseconds between requests. They slow down while none is taken.


def pause() -> None:
    """Starting any Python function lets other threads, signals and the collector have their turn."""
