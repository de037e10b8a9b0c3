"""jdk.internal.reflect.Reflection."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.classes.access import nest_host_of
from pyjava.vm.threads.callers import calling_methods
from pyjava.vm.threads.frames import java_frames

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

natives = NativeClass("jdk/internal/reflect/Reflection")


@natives.leaf("getCallerClass()Ljava/lang/Class;")
def caller_class() -> JavaObject | None:
    """Null when the VM itself made the call."""
    frames = java_frames()
    asker = next(frames)[0].method
    caller = next(calling_methods(frames), None)
    klass = caller.owner if caller else asker.owner.vm.threads.current().outermost_caller()
    return klass.mirror if klass else None


@natives.leaf("getClassAccessFlags(Ljava/lang/Class;)I")
def access_flags(mirror: JavaObject) -> int:
    klass: JavaClass = mirror.vm_peer
    return 0 if klass.component else klass.flags & 0x7FFF


@natives.method("areNestMates(Ljava/lang/Class;Ljava/lang/Class;)Z")
def are_nestmates(vm: Machine, first: JavaClass, second: JavaClass) -> bool:
    return nest_host_of(first) is nest_host_of(second)
