"""A Python error with which a thread is stopped, such as KeyboardInterrupt. Java code sees it once, as an Error."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.vm.heap.objects import JavaObject

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine


def throwable_for_interruption(vm: Machine, error: BaseException) -> JavaObject:
    """Java code that still runs at a second interruption has swallowed the first, and gets no further chance."""
    thread = vm.threads.current()
    if thread.interruption:
        raise error
    thread.interruption = error
    with vm.stack.extended():
        return vm.exceptions.new("java/lang/Error", f"stopped from Python by {type(error).__name__}").throwable
