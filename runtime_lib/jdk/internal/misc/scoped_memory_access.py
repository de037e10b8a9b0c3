"""jdk.internal.misc.ScopedMemoryAccess: closing memory that other threads may be using."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.host.frames import AllStacks
from pyjava.vm.threads.frames import walk_stack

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


def _accesses(klass: JavaClass) -> set[object]:
    """The frames of the accesses that are under way. One in machine code is known only by its thread."""
    with AllStacks() as tops:
        return {
            frame or ident
            for ident, top in tops.items()
            for (body, _), frame in walk_stack(top, ident)
            if body.method.owner is klass and body.method.is_annotated(_SCOPED)
        }
