"""Stopping a Python thread's Java calls when their time is up."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from pyjava.api.errors import Expiry, TimeLimitExceeded
from pyjava.vm.threads.stopping import stop_threads

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

# In seconds.
_RETRY = 0.005
_GRACE = 1.0  # for `finally` blocks, before a second stop that they do not see


@contextmanager
def time_limit(vm: Machine, seconds: float) -> Iterator[None]:
    if not seconds >= 0:
        raise ValueError(f"a time limit cannot be {seconds} seconds")
    ident, is_over, expiry = threading.get_ident(), threading.Event(), None

    def watch() -> None:
        nonlocal expiry
        pause, has_struck = min(seconds, threading.TIMEOUT_MAX), False
        while not is_over.wait(pause):
            thread, pause = vm.threads.by_ident(ident), _RETRY
            if not thread or thread.pending:
                continue
            if has_struck:
                pause, has_struck = _GRACE, False
            else:
                has_struck = stop_threads({thread: (expiry := Expiry())})

    watcher = threading.Thread(target=watch, name="pyjava time limit", daemon=True)
    watcher.start()
    try:
        try:
            yield
        finally:
            is_over.set()
            watcher.join()
            if (thread := vm.threads.by_ident(ident)) and thread.pending and thread.pending.error is expiry:
                thread.pending.take()
    except Expiry:  # the block is in a callback, all of which counts as a Java call
        raise TimeLimitExceeded(f"the block ran past its time limit of {seconds} seconds") from None
