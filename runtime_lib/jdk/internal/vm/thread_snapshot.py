"""jdk.internal.vm.ThreadSnapshot, from which HotSpotDiagnosticMXBean writes its thread dumps."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.runtime_lib.java.lang.stack_trace_element import stack_trace_of
from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.threads.inspection import blocker_of, stacks_of

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

_SNAPSHOT = "jdk/internal/vm/ThreadSnapshot"
_LOCK = f"{_SNAPSHOT}$ThreadLock"
_PARK_BLOCKER, _WAITING_TO_LOCK, _WAITING_ON = range(3)

natives = NativeClass(_SNAPSHOT)


@natives.method("create(Ljava/lang/Thread;)Ljdk/internal/vm/ThreadSnapshot;")
def create(vm: Machine, thread_object: JavaObject) -> JavaObject | None:
    thread = thread_object.vm_peer
    if thread is None:
        return None
    snapshot = vm.objects.allocate(_SNAPSHOT)
    stack = stacks_of([thread])[thread]
    snapshot.name = thread_object.name
    snapshot.threadStatus = thread.fields.threadStatus
    snapshot.blockerObject = blocker_of(thread)
    snapshot.blockerTypeOrdinal = (
        _WAITING_TO_LOCK if thread.entering else _WAITING_ON if thread.waiting_on else _PARK_BLOCKER
    )
    locks = []
    for target, depth in stack.locked_monitors():
        locks.append(vm.objects.allocate(_LOCK))
        locks[-1].obj, locks[-1].depth = target, depth
    snapshot.locks = vm.objects.array_of(_LOCK, locks)
    snapshot.stackTrace = stack_trace_of(vm, stack.frames)
    return snapshot
