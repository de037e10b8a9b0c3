"""sun.management.ThreadImpl, which is ThreadMXBean. Like HotSpot's, it leaves out virtual threads."""

from __future__ import annotations

import os
import time
from collections import Counter
from collections.abc import Callable
from itertools import groupby
from typing import TYPE_CHECKING, Any

from pyjava.runtime_lib.java.lang.stack_trace_element import stack_trace_of
from pyjava.runtime_lib.java.lang.thread import get_threads
from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.threads.inspection import (
    Stack,
    blocker_of,
    find_deadlocks,
    held_synchronizers,
    owner_of_blocker,
    platform_threads,
    stacks_of,
)

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaArray, JavaObject
    from pyjava.vm.machine import Machine
    from pyjava.vm.threads.java_thread import JavaThread

natives = NativeClass("sun/management/ThreadImpl")

_THREAD_INFO = "java/lang/management/ThreadInfo"
_THREAD_INFO_CONSTRUCTOR = (
    "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ[Ljava/lang/StackTraceElement;"
    "[Ljava/lang/Object;[I[Ljava/lang/Object;)V"
)
_LOCK_STACK_SIZE = 8
_SUSPENDED_FLAG = 0x0010_0000
_USER_TIME_FIELD = 11  # of /proc/PID/task/TID/stat, counted from the one after the command's name


class ThreadMonitoring:
    def __init__(self, vm: Machine) -> None:
        self.measures_cpu_time = True
        self.measures_contention = False


natives.method("getThreads()[Ljava/lang/Thread;")(get_threads)


def _threads_by_id(vm: Machine) -> dict[int, JavaThread]:
    """The id 0 stands for the current thread."""
    return {0: vm.threads.current()} | {each.object.tid: each for each in platform_threads(vm) if each.object}


@natives.method("getThreadInfo1([JI[Ljava/lang/management/ThreadInfo;)V")
def fill_thread_infos(vm: Machine, ids: JavaArray, max_depth: int, infos: JavaArray) -> None:
    infos.data[:] = dump_threads(vm, ids, False, False, max_depth).data


@natives.method("dumpThreads0([JZZI)[Ljava/lang/management/ThreadInfo;")
def dump_threads(
    vm: Machine, ids: JavaArray | None, with_monitors: int, with_synchronizers: int, max_depth: int
) -> JavaArray:
    by_id = _threads_by_id(vm)
    threads = [by_id.get(each) for each in ids.data] if ids else list(platform_threads(vm))
    stacks = stacks_of([thread for thread in threads if thread])
    synchronizers = held_synchronizers(vm) if with_synchronizers else []
    return vm.objects.array_of(
        _THREAD_INFO,
        [thread and _thread_info(vm, stacks[thread], max_depth, with_monitors, synchronizers) for thread in threads],
    )


def _thread_info(
    vm: Machine, stack: Stack, max_depth: int, with_monitors: int, synchronizers: list[JavaObject]
) -> JavaObject:
    thread = stack.thread
    frames = stack.frames if max_depth < 0 else stack.frames[:max_depth]
    monitors = _monitors_within(vm, stack, len(frames)) if with_monitors else []
    owner = owner_of_blocker(thread)
    is_timed = vm.state(ThreadMonitoring).measures_contention
    return vm.objects.new(
        _THREAD_INFO,
        _THREAD_INFO_CONSTRUCTOR,
        thread.object,
        thread.fields.threadStatus | _SUSPENDED_FLAG * thread.is_suspended,
        blocker_of(thread),
        owner and owner.object,
        thread.blocked_count,
        int(thread.blocked_seconds * 1000) if is_timed else -1,
        thread.waited_count,
        int(thread.waited_seconds * 1000) if is_timed else -1,
        stack_trace_of(vm, frames),
        vm.objects.array_of("java/lang/Object", [target for target, _ in monitors]),
        vm.objects.array_of("I", [depth for _, depth in monitors]),
        vm.objects.array_of(
            "java/lang/Object", [each for each in synchronizers if each.exclusiveOwnerThread is thread.object]
        ),
    )


def _monitors_within(vm: Machine, stack: Stack, max_depth: int) -> list[tuple[JavaObject, int]]:
    """Of the monitors that deeper frames hold, HotSpot lists only those that it has inflated, and without a depth."""
    entries = stack.locked_monitors()
    listed = [(target, depth) for target, depth in entries if depth < max_depth]
    targets = [target for target, _ in reversed(entries)]
    inflated = [each for each in targets if each.vm_header.waiters]
    if vm.release.monitors_use_a_lock_stack:  # which is small, and takes a second entry only right after the first
        runs = Counter(target for target, _ in groupby(targets))
        inflated += [target for target, count in runs.items() if count > 1] + targets[:-_LOCK_STACK_SIZE]
    known = {target for target, _ in listed}
    return listed + [(target, -1) for target in dict.fromkeys(inflated) if target not in known]


@natives.method("findMonitorDeadlockedThreads0()[Ljava/lang/Thread;")
def find_monitor_deadlocked_threads(vm: Machine) -> JavaArray | None:
    return _members_of(vm, find_deadlocks(vm, with_synchronizers=False))


@natives.method("findDeadlockedThreads0()[Ljava/lang/Thread;")
def find_deadlocked_threads(vm: Machine) -> JavaArray | None:
    return _members_of(vm, find_deadlocks(vm, with_synchronizers=True))


def _members_of(vm: Machine, cycles: list[list[JavaThread]]) -> JavaArray | None:
    return (
        vm.objects.array_of("java/lang/Thread", [each.object for cycle in cycles for each in cycle]) if cycles else None
    )


# CPU time, in nanoseconds


def _total_time(thread: JavaThread) -> int:
    return time.clock_gettime_ns(thread.cpu_clock)


def _user_time(thread: JavaThread) -> int:
    with open(f"/proc/self/task/{thread.native_id}/stat") as status:
        ticks = int(status.read().rpartition(")")[2].split()[_USER_TIME_FIELD])
    return ticks * 10**9 // os.sysconf("SC_CLK_TCK")


def _measured(vm: Machine, measure: Callable[[JavaThread], int], ids: Any) -> list[int]:
    by_id = _threads_by_id(vm)

    def time_of(thread: JavaThread) -> int:
        try:
            return measure(thread) if thread.ident else 0
        except OSError:  # it has just ended
            return -1

    return [time_of(by_id[each]) if each in by_id else -1 for each in ids]


@natives.method("getThreadTotalCpuTime0(J)J")
def total_cpu_time(vm: Machine, thread_id: int) -> int:
    return _measured(vm, _total_time, [thread_id])[0] if thread_id else time.thread_time_ns()


@natives.method("getThreadUserCpuTime0(J)J")
def user_cpu_time(vm: Machine, thread_id: int) -> int:
    return _measured(vm, _user_time, [thread_id])[0]


@natives.method("getThreadTotalCpuTime1([J[J)V")
def total_cpu_times(vm: Machine, ids: JavaArray, times: JavaArray) -> None:
    times.data[:] = vm.objects.array_of("J", _measured(vm, _total_time, ids.data)).data


@natives.method("getThreadUserCpuTime1([J[J)V")
def user_cpu_times(vm: Machine, ids: JavaArray, times: JavaArray) -> None:
    times.data[:] = vm.objects.array_of("J", _measured(vm, _user_time, ids.data)).data


# Settings and counters


@natives.method("setThreadCpuTimeEnabled0(Z)V")
def enable_cpu_time(vm: Machine, enabled: int) -> None:
    vm.state(ThreadMonitoring).measures_cpu_time = bool(enabled)


@natives.method("setThreadContentionMonitoringEnabled0(Z)V")
def enable_contention_monitoring(vm: Machine, enabled: int) -> None:
    vm.state(ThreadMonitoring).measures_contention = bool(enabled)


@natives.method("resetContentionTimes0(J)V")
def reset_contention_times(vm: Machine, thread_id: int) -> None:
    for each_id, thread in _threads_by_id(vm).items():
        if thread_id in (0, each_id):  # here 0 stands for every thread
            thread.blocked_seconds = thread.waited_seconds = 0.0


@natives.method("resetPeakThreadCount0()V")
def reset_peak_thread_count(vm: Machine) -> None:
    vm.threads.peak_count = len(platform_threads(vm))
