"""Stopping a Python thread's Java calls when their time is up."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from pyjava.api.errors import Expiry, TimeLimitExceeded

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

# In seconds.
_RETRY = 0.005
_GRACE = 1.0  # for `finally` blocks, before a second stop that they do not see


@contextmanager
def time_limit(vm: Machine, seconds: float) -> Iterator[None]:
    if not seconds >= 0:
        raise ValueError(f"a time limit cannot be {seconds} seconds")
    ident, is_over, is_watching = threading.get_ident(), threading.Event(), True

    def watch() -> None:
        pause = min(seconds, threading.TIMEOUT_MAX)
        while not is_over.wait(pause):
            thread, pause = vm.threads.by_ident(ident), _RETRY
            if thread and thread.is_stoppable and is_watching:
                thread.throw(Expiry)
                pause = _GRACE

    watcher = threading.Thread(target=watch, name="pyjava time limit", daemon=True)
    watcher.start()
    try:
        try:
            yield
        finally:
            is_watching = False
            is_over.set()
            watcher.join()
    except Expiry:  # the block is in a callback, all of which counts as a Java call
        raise TimeLimitExceeded(f"the block ran past its time limit of {seconds} seconds") from None
