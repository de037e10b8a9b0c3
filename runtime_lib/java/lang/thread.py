"""java.lang.Thread."""

from __future__ import annotations

import ctypes
import time
from _thread import get_ident
from typing import TYPE_CHECKING, Any

from pyjava.runtime_lib.java.lang.stack_trace_element import stack_trace_of
from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.execution.machine_forms import AsRoutine
from pyjava.vm.heap.objects import JavaArray, JavaObject, Thrown
from pyjava.vm.host.frames import calling_frame, java_positions
from pyjava.vm.host.variables import variable_of
from pyjava.vm.ir.variables import local_variable
from pyjava.vm.threads.inspection import platform_threads, stacks_of
from pyjava.vm.threads.stopping import stop_threads

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Function, Method
    from pyjava.vm.machine import Machine

natives = NativeClass("java/lang/Thread")

natives.constant(
    None,
    "setPriority0(I)V",  # HotSpot on Linux leaves the scheduler alone too
    "setNativeName(Ljava/lang/String;)V",
    "clearInterruptEvent()V",  # only Windows has one
    "ensureMaterializedForStackWalk(Ljava/lang/Object;)V",  # no object is optimised away
)


# A virtual thread has a platform thread to itself, so each thread is its own carrier.
@natives.factory(
    "currentThread()Ljava/lang/Thread;",
    "currentCarrierThread()Ljava/lang/Thread;",
    compiled=AsRoutine("native_current_thread"),
)
def current_thread(vm: Machine, method: Method) -> Function:
    running = vm.threads.running
    return lambda: running[get_ident()].object


@natives.method("start0()V")
def start(vm: Machine, this: JavaObject) -> None:
    vm.threads.start(this)


@natives.leaf("yield()V", "yield0()V")
def yield_processor() -> None:
    time.sleep(0)


@natives.factory("onSpinWait()V")
def on_spin_wait(vm: Machine, method: Method) -> Function:
    """Whatever a spinning thread waits for cannot happen until it lets another thread run."""
    return yield_processor


@natives.method("sleep0(J)V", "sleepNanos0(J)V")
def sleep_nanoseconds(vm: Machine, nanoseconds: int) -> None:
    if nanoseconds < 0:
        raise vm.exceptions.new("java/lang/IllegalArgumentException", "timeout value is negative")
    if nanoseconds == 0:
        yield_processor()
    vm.threads.current().sleep(nanoseconds / 1e9)


@natives.method("sleep(J)V")
def sleep_milliseconds(vm: Machine, milliseconds: int) -> None:
    sleep_nanoseconds(vm, milliseconds * 1_000_000)


@natives.leaf("interrupt0()V")
def interrupt(this: JavaObject) -> None:
    """The library has set `interrupted`, which every wait looks at."""
    if thread := this.vm_peer:
        thread.unpark()


@natives.method("holdsLock(Ljava/lang/Object;)Z")
def holds_lock(vm: Machine, target: JavaObject | None) -> bool:
    if target is None:
        raise vm.exceptions.new("java/lang/NullPointerException")
    return vm.monitors.is_held(target)


@natives.method("getThreads()[Ljava/lang/Thread;")
def get_threads(vm: Machine) -> JavaArray:
    return vm.objects.array_of("java/lang/Thread", [thread.object for thread in platform_threads(vm)])


@natives.method("getStackTrace0()Ljava/lang/Object;")
def get_stack_trace(vm: Machine, this: JavaObject) -> JavaArray | None:
    thread = this.vm_peer
    return stack_trace_of(vm, stacks_of([thread])[thread].frames) if thread else None


@natives.method("dumpThreads([Ljava/lang/Thread;)[[Ljava/lang/StackTraceElement;")
def dump_threads(vm: Machine, thread_objects: JavaArray) -> JavaArray:
    threads = [each.vm_peer for each in thread_objects.data]
    stacks = stacks_of([thread for thread in threads if thread])
    traces = [stack_trace_of(vm, stacks[thread].frames) if thread else None for thread in threads]
    return vm.objects.array_of("[Ljava/lang/StackTraceElement;", traces)


def _next_thread_id(vm: Machine) -> ctypes.c_int64:
    main: Any = vm.threads.current().object
    return ctypes.c_int64(main.tid + 1)


@natives.method("getNextThreadIdOffset()J")
def next_thread_id_address(vm: Machine) -> int:
    return ctypes.addressof(vm.state(_next_thread_id))


# Scoped values


@natives.factory("scopedValueCache()[Ljava/lang/Object;")
def scoped_value_cache(vm: Machine, method: Method) -> Function:
    running = vm.threads.running
    return lambda: running[get_ident()].scoped_value_cache


@natives.method("setScopedValueCache([Ljava/lang/Object;)V")
def set_scoped_value_cache(vm: Machine, cache: JavaObject | None) -> None:
    vm.threads.current().scoped_value_cache = cache


@natives.method("findScopedValueBindings()Ljava/lang/Object;")
def find_scoped_value_bindings(vm: Machine) -> Any:
    """The bindings in force are the first parameter of the innermost `runWith`."""
    for (body, _), frame in java_positions(calling_frame()):
        method = body.method
        if method.name == "runWith" and method.owner.name in ("java/lang/Thread", "java/lang/ScopedValue$Carrier"):
            return variable_of(frame, local_variable("A", 1))
    return None


# Only the oldest supported library can stop and suspend threads.


@natives.method("stop0(Ljava/lang/Object;)V")
def stop(vm: Machine, this: JavaObject, throwable: JavaObject) -> None:
    thread = this.vm_peer
    if thread is vm.threads.current():
        raise Thrown(throwable)
    if thread:
        stop_threads({thread: Thrown(throwable)})


@natives.method("suspend0()V")
def suspend(vm: Machine, this: JavaObject) -> None:
    """Python cannot pause another thread, so that one stops only when it next sleeps, waits or parks."""
    if thread := this.vm_peer:
        thread.is_suspended = True
        if thread is vm.threads.current():
            thread.block(0)


@natives.leaf("resume0()V")
def resume(this: JavaObject) -> None:
    if thread := this.vm_peer:
        thread.is_suspended = False
        thread.wake()
