"""The stacks of other threads."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from pyjava.vm.exceptions.backtrace import fill_in
from pyjava.vm.threads.frames import JavaFrame, java_frames

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaArray
    from pyjava.vm.machine import Machine
    from pyjava.vm.threads.java_thread import JavaThread


def visible_frames(threads: list[JavaThread]) -> dict[JavaThread, list[JavaFrame]]:
    """The frames that a stack trace shows, innermost first."""
    tops = sys._current_frames()
    return {
        thread: [frame for frame in java_frames(top) if not frame[0].is_hidden]
        if (top := tops.get(thread.ident))
        else []
        for thread in threads
    }


def stack_trace_elements(vm: Machine, frames: list[JavaFrame]) -> JavaArray:
    if not frames:
        return vm.array_of("java/lang/StackTraceElement", ())
    carrier = vm.new("java/lang/Throwable")
    fill_in(vm, carrier, frames)
    return vm.call(carrier, "getStackTrace()[Ljava/lang/StackTraceElement;")  # type: ignore[no-any-return]
