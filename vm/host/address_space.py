"""Room under `ulimit -v` or `ulimit -d`: for LLVM, which aborts when it cannot allocate, and for Java's error."""

from __future__ import annotations

import resource
from _thread import RLock
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from pyjava.vm.host.locks import hold_across_forks
from pyjava.vm.host.memory_use import PAGE_SIZE, process_pages

_FIELDS = {resource.RLIMIT_AS: 0, resource.RLIMIT_DATA: 5}  # what counts against each limit, in /proc/self/statm
_MARGIN = 64 << 20  # what the heap may take before it next calls `let_libraries_finish`
_PATIENCE = 2.0  # seconds; the library's thread may be waiting for an import of this one's
_PIECE, _PIECES = 1 << 20, 16  # of a reserve

_at_work = RLock()
hold_across_forks(_at_work)


class NoRoom(Exception):
    def __init__(self) -> None:
        super().__init__("the process is too near its limit of memory")


class NoLlvm(Exception):
    """It could not be loaded, for the reason in `__cause__`."""


def _limits() -> list[tuple[int, int]]:
    limits = [(resource.getrlimit(kind)[0], field) for kind, field in _FIELDS.items()]
    return [(limit, field) for limit, field in limits if limit != resource.RLIM_INFINITY]


def bytes_to_spare() -> int | None:
    """What may be reserved just in case: up to a third of the process's limit. None if there is no limit."""
    spare = [max(limit // 3 - process_pages()[field] * PAGE_SIZE, 0) for limit, field in _limits()]
    return min(spare, default=None)


def has_room_for(size: int) -> bool:
    return all(process_pages()[field] * PAGE_SIZE + size <= limit for limit, field in _limits())


@contextmanager
def room_for_library(size: int) -> Iterator[None]:
    """For work that must get up to `size` bytes, and that no fork may interrupt. One thread at a time does any."""
    with _at_work:
        if not has_room_for(size + _MARGIN):
            raise NoRoom
        yield


def no_library_at_work() -> RLock:
    return _at_work


def let_libraries_finish() -> None:
    """Call this before a heap grows, which could take the room that such work counts on."""
    if _limits() and _at_work.acquire(timeout=_PATIENCE):
        _at_work.release()


class Reserve:
    """Address space that nothing uses. `pieces.clear()` gives it up, and allocates nothing."""

    def __init__(self) -> None:
        self.pieces: list[object] = []

    def renew(self) -> None:
        """Where there is not room for all of it, this leaves as much free as it takes."""
        if len(self.pieces) < _PIECES and _limits():
            with suppress(OSError, ImportError):
                from mmap import MAP_PRIVATE, mmap

                left_free = []
                for _ in range(_PIECES - len(self.pieces)):
                    left_free.append(mmap(-1, _PIECE, MAP_PRIVATE))
                    self.pieces.append(mmap(-1, _PIECE, MAP_PRIVATE))
