"""The process's limit on file descriptors, and the few below it that are kept from Java.

The VM needs descriptors where HotSpot needs none: to import a module, to write its cache, to read /proc. Linux always
gives out the lowest free number, so these go on working for as long as Java is refused the highest few.
"""

from __future__ import annotations

import ctypes
import errno
import os
import resource
from contextlib import suppress

SPARE_DESCRIPTORS = 12

_libc = ctypes.PyDLL(None)  # unlike `os`, it does not let other threads run, which may take 5 ms each time
_eventfd, _close = _libc["eventfd"], _libc["close"]


def raise_soft_limit() -> None:
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    with suppress(OSError, ValueError):  # the hard limit may be above what the system now allows
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))


def check_room_for(count: int) -> None:
    """Fail as `open` does when none is left, unless that many descriptors are free besides the spare ones."""
    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    first_spare = limit - min(SPARE_DESCRIPTORS, limit // 4)
    probes: list[int] = []
    try:
        while len(probes) < count:
            probes.append(_eventfd(0, os.EFD_CLOEXEC))
            if not 0 <= probes[-1] < first_spare:
                raise OSError(errno.EMFILE, os.strerror(errno.EMFILE))
    finally:
        for probe in probes:
            _close(probe)


def is_shortage(error: BaseException) -> bool:
    """Whether even the spare descriptors have run out, as when the host program has taken them."""
    if isinstance(error, ImportError):  # `dlopen` gives only a text
        return str(error).endswith((os.strerror(errno.EMFILE), os.strerror(errno.ENFILE)))
    return isinstance(error, OSError) and error.errno in (errno.EMFILE, errno.ENFILE)
