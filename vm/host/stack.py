"""The depth limit of each thread's stack.

Python counts down the frames that a thread may still push, and raises RecursionError at zero. Its only setting is
process-wide, so the VM adjusts the count itself, in the thread's state.
"""

from __future__ import annotations

import ctypes
import sys
from _thread import _local
from functools import cache

from pyjava.vm.host.code import CATCH_ROOM

BYTES_PER_FRAME = 64  # how -Xss becomes a depth: about what HotSpot's interpreter needs for a small method

_NEEDED = 100  # frames that one step of loading or linking may take
_RESERVE = 600
_EXTENSION = 20_000  # the translator recurses as deeply as a method's control flow nests
_MAX_LOANS = 8
_STATE_WORDS = 32

_thread_state = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThreadState_Get", ctypes.pythonapi))


@cache
def counter_offset() -> int:
    """Find the count by its behaviour: it stands just before the limit, and is one less in a deeper frame."""
    words = (ctypes.c_int * _STATE_WORDS).from_address(_thread_state())
    here, deeper = words[:], (lambda: words[:])()
    limit = sys.getrecursionlimit()
    found = next(at for at in range(_STATE_WORDS - 1) if deeper[at] == here[at] - 1 and here[at + 1] == limit)
    return found * ctypes.sizeof(ctypes.c_int)


class StackDepth(_local):
    """One per VM, with separate values on each thread.

    `with vm.stack:` surrounds the VM's own work. It makes sure of room for that work, so that an overflow is a
    StackOverflowError before the work begins and never a half-linked class.
    """

    def __init__(self) -> None:
        address = _thread_state() + counter_offset()
        self.room = ctypes.c_int.from_address(address)
        # 3.12 and 3.13 count C frames separately, right after the limit.
        counts_c_frames = (3, 12) <= sys.version_info < (3, 14)
        self.c_room = ctypes.c_int.from_address(address + 2 * ctypes.sizeof(ctypes.c_int)) if counts_c_frames else None
        self.in_reserve = 0  # how many `with` blocks deep, from the one that took the reserve
        self.loans = 0

    def limit_to(self, stack_size: int) -> None:
        """Give this thread, whose C stack must be large enough, the depth of a Java stack of that many bytes."""
        self.room.value = stack_size // BYTES_PER_FRAME
        if self.c_room is not None:
            self.c_room.value = 4 * (self.room.value + _RESERVE)

    def __enter__(self) -> None:
        own = self.__dict__  # each attribute of a thread-local costs as much as this one
        if own["room"].value < _NEEDED:
            if own["in_reserve"]:
                raise RecursionError
            own["room"].value += _RESERVE
            own["in_reserve"] = 1
        elif own["in_reserve"]:
            own["in_reserve"] += 1

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        own = self.__dict__
        if own["in_reserve"]:
            own["in_reserve"] -= 1
            if not own["in_reserve"]:
                own["room"].value -= _RESERVE

    def extended(self) -> Extension:
        """Room that is never refused, for work that runs no code of the user's."""
        return Extension(self.room)

    def settle_catch(self) -> None:
        """Take back `CATCH_ROOM`, unless the handler is so near the limit that it could not run without.

        Such a loan lasts until an exception is caught well away from the limit.
        """
        room = self.room.value - CATCH_ROOM
        if room < CATCH_ROOM // 2 and self.loans < _MAX_LOANS:
            self.loans += 1
            return
        returned = CATCH_ROOM
        if self.loans and room > 2 * _MAX_LOANS * CATCH_ROOM:
            returned += self.loans * CATCH_ROOM
            self.loans = 0
        self.room.value -= returned


class Extension:
    __slots__ = ("room",)

    def __init__(self, room: ctypes.c_int) -> None:
        self.room = room

    def __enter__(self) -> None:
        self.room.value += _EXTENSION

    def __exit__(self, *_: object) -> None:
        self.room.value -= _EXTENSION
