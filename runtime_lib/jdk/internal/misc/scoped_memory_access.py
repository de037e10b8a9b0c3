"""jdk.internal.misc.ScopedMemoryAccess: closing memory that other threads may be using."""

from __future__ import annotations

import sys
from types import FrameType
from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.threads.frames import java_frame_at

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

natives = NativeClass("jdk/internal/misc/ScopedMemoryAccess")

_SCOPED = "Ljdk/internal/misc/ScopedMemoryAccess$Scoped;"
_PAUSE = 0.001


@natives.method(
    "closeScope0(Ljdk/internal/foreign/MemorySessionImpl;Ljdk/internal/misc/ScopedMemoryAccess$ScopedAccessError;)V",
    "closeScope0(Ljdk/internal/misc/ScopedMemoryAccess$Scope;"
    "Ljdk/internal/misc/ScopedMemoryAccess$Scope$ScopedAccessError;)Z",
)
def close_scope(vm: Machine, this: JavaObject, scope: JavaObject, error: JavaObject | None) -> bool:
    """The scope is already marked as closed, so only accesses that have begun can still reach it. They may finish."""
    unfinished = _accesses(this.vm_class)
    while unfinished:
        vm.threads.current().block(_PAUSE)
        unfinished &= _accesses(this.vm_class)
    return True


@natives.method("closeScope0(Ljdk/internal/foreign/MemorySessionImpl;)Z")
def close_session(vm: Machine, this: JavaObject, session: JavaObject) -> bool:
    return close_scope(vm, this, session, None)


def _accesses(klass: JavaClass) -> set[FrameType]:
    accesses = set()
    frame: FrameType | None
    for frame in sys._current_frames().values():
        while frame:
            found = java_frame_at(frame, frame.f_lineno)
            if found and found[0].method.owner is klass and found[0].method.is_annotated(_SCOPED):
                accesses.add(frame)
            frame = frame.f_back
    return accesses
