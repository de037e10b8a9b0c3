"""Unsafe.park and unpark, on which all of java.util.concurrent blocks."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

natives = NativeClass("jdk/internal/misc/Unsafe")


@natives.method("park(ZJ)V")
def park(vm: Machine, this: JavaObject, is_absolute: int, limit: int) -> None:
    """The limit is a deadline in milliseconds since the epoch, or nanoseconds to wait, of which 0 means for ever."""
    vm.threads.current().park(limit / 1000 - time.time() if is_absolute else limit / 1e9 or None)


@natives.leaf("unpark(Ljava/lang/Object;)V")
def unpark(this: JavaObject, thread_object: JavaObject | None) -> None:
    if thread_object and (thread := thread_object.vm_peer):
        thread.unpark()
