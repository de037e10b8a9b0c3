"""The interpreter lock and the threads that take turns with it. Their places in memory are found by behaviour."""

from __future__ import annotations

import ctypes
import struct
import sys
from _thread import get_ident, get_native_id
from collections import deque
from collections.abc import Callable
from functools import cache, partial
from itertools import chain, takewhile
from operator import call
from typing import Any

from pyjava.vm.host.atomics import atomic
from pyjava.vm.host.raw_memory import POINTERS, view

# How the lock's record starts: the microseconds after which a waiter asks for it, the state of the thread that took it
# last, and whether that thread still has it. Then come the count of its changes of hands, and the
# pthread_cond_t on which threads wait for it.
LOCK_RECORD = struct.Struct("LPi")
_SWITCH_COUNT_OFFSET = struct.calcsize("LPi0L")
_CONDITION_OFFSET, _CONDITION_BYTES = struct.calcsize("LPiL"), 48

_SEARCHED_BYTES = 1 << 16  # of the main interpreter's state, which is larger
_STATE_WORDS = 32
_WORD = POINTERS.itemsize

_getter, _step = ctypes.PYFUNCTYPE(ctypes.c_void_p), ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p)
own_state = _getter(("PyThreadState_Get", ctypes.pythonapi))
_main_interpreter = _getter(("PyInterpreterState_Main", ctypes.pythonapi))
_first_state = _step(("PyInterpreterState_ThreadHead", ctypes.pythonapi))
_next_state = _step(("PyThreadState_Next", ctypes.pythonapi))


@cache
def lock_address() -> int:
    """It is in the runtime's state in 3.11, and later in the main interpreter's, which is part of that."""
    start = ctypes.addressof(ctypes.c_char.in_dll(ctypes.pythonapi, "_PyRuntime"))
    as_held_now = LOCK_RECORD.pack(round(sys.getswitchinterval() * 1e6), own_state(), True)
    return start + view(start, _main_interpreter() + _SEARCHED_BYTES - start).tobytes().index(as_held_now)


@cache
def switch_count() -> ctypes.c_ulong:
    return ctypes.c_ulong.from_address(lock_address() + _SWITCH_COUNT_OFFSET)


def condition_bytes() -> bytes:
    """They change whenever a thread begins to wait for the lock."""
    return view(lock_address() + _CONDITION_OFFSET, _CONDITION_BYTES).tobytes()


@cache
def _ident_offset() -> int:
    """In a thread's state, where the kernel's number for the thread follows."""
    return view(own_state(), _STATE_WORDS * _WORD).tobytes().index(struct.pack("LL", get_ident(), get_native_id()))


@atomic
def python_threads() -> dict[int, tuple[int, int]]:
    """By the address of its state, each thread's ident and the kernel's number for it."""
    states: list[int] = []
    ids: list[int] = []
    following = takewhile(bool, chain(map(_first_state, [_main_interpreter()]), map(_next_state, states)))
    offsets = (_ident_offset(), _ident_offset() + _WORD)
    words = map(_WORD.__rfloordiv__, chain(*[map(offset.__add__, states) for offset in offsets]))
    steps: list[Callable[[], Any]] = [
        partial(states.extend, following),
        partial(ids.extend, map(POINTERS.__getitem__, words)),
    ]
    deque(map(call, steps), maxlen=0)  # Atomic, so that no thread ends while its state is read
    return dict(zip(states, zip(ids, ids[len(states) :], strict=False), strict=True))
