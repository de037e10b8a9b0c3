"""What Linux knows of a thread of this process, by its number. Nothing here gives up the interpreter lock."""

from __future__ import annotations

import ctypes
import os
from time import clock_gettime

_PER_THREAD_SCHEDULER_CLOCK, _CLOCK_KIND_BITS = 6, 3  # see linux/posix-timers.h
_STATUS_BYTES = 64  # to past the state, which follows the number and a name of at most 15

_libc = ctypes.PyDLL(None)


def processor_seconds(native_id: int) -> float:
    """0 once it has ended. Unlike `pthread_getcpuclockid`, this is safe then."""
    try:
        return clock_gettime(~native_id << _CLOCK_KIND_BITS | _PER_THREAD_SCHEDULER_CLOCK)
    except OSError:
        return 0.0


def is_runnable(native_id: int) -> bool:
    """Whether it is on a processor, or waiting for one."""
    status = ctypes.create_string_buffer(_STATUS_BYTES)
    if (descriptor := _libc.open(b"/proc/self/task/%d/stat" % native_id, os.O_RDONLY | os.O_CLOEXEC)) >= 0:
        _libc.read(descriptor, status, ctypes.c_size_t(_STATUS_BYTES))
        _libc.close(descriptor)
    return status.raw.rpartition(b") ")[2].startswith(b"R")
