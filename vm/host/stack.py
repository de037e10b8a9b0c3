"""The depth limit of each thread's stack.

Python counts down the frames that a thread may still push, and raises RecursionError at zero. Its only setting is
process-wide, so the VM adjusts the count itself, in the thread's state.
"""

from __future__ import annotations

import ctypes
import sys
from _thread import _local
from functools import cache

BYTES_PER_FRAME = 64  # how -Xss becomes a depth: about what HotSpot's interpreter needs for a small method

CATCH_ROOM = 50  # frames that a handler borrows, so that it can run at the very limit of the stack

_NEEDED = 100  # frames that one step of loading or linking may take
_RESERVE = 600
_EXTENSION = 20_000  # the translator recurses as deeply as a method's control flow nests
_MAX_LOANS = 8
_STATE_WORDS = 32

# The statement with which a handler borrows that room. With no stack left, `stack.room` would fail: a thread-local
# compares every name but `__dict__` with that one.
BORROW_CATCH_ROOM = f"stack.__dict__['room'].value += {CATCH_ROOM}"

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

    The VM's work shares a stack with Java code, and could overflow at any call. So work that must not stop half-way,
    such as linking a class or queueing for a monitor, first asks for room:

    - `with vm.stack:` if the work may run the user's code, and so may recur without end. It gets `_NEEDED` frames,
      from a reserve if need be. Once that is spent too, the overflow comes before the work has begun.
    - `with vm.stack.extended():` if the work is bounded. That room is never refused.
    """

    def __init__(self) -> None:
        address = _thread_state() + counter_offset()
        self.room = ctypes.c_int.from_address(address)
        # 3.12 and 3.13 count C frames separately, right after the limit.
        counts_c_frames = (3, 12) <= sys.version_info < (3, 14)
        self.c_room = ctypes.c_int.from_address(address + 2 * ctypes.sizeof(ctypes.c_int)) if counts_c_frames else None
        self.in_reserve = 0  # how many `with` blocks deep, from the one that took the reserve
        self.loans = 0
        self.size = 0  # see `limit_to`

    def room_cell(self) -> memoryview:
        """This thread's `room` as item 0 of a view, which is quicker to change."""
        return memoryview((ctypes.c_int * 1).from_address(ctypes.addressof(self.room))).cast("B").cast("i")

    def limit_to(self, stack_size: int) -> None:
        """Give this thread, whose C stack must be large enough, the depth of a Java stack of that many bytes."""
        self.size = stack_size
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
