"""The thread dump of SIGQUIT and `jstack`. It runs no Java code, so it works however stuck the program is."""

from __future__ import annotations

import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from pyjava.vm.heap.strings import text_of
from pyjava.vm.threads import java_thread
from pyjava.vm.threads.frames import printed_frame
from pyjava.vm.threads.inspection import (
    Stack,
    blocker_of,
    find_cycles,
    held_synchronizers,
    platform_threads,
    stacks_of,
    waits_of,
)

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

STATES = {
    java_thread.SLEEPING: "TIMED_WAITING (sleeping)",
    java_thread.WAITING: "WAITING (on object monitor)",
    java_thread.TIMED_WAITING: "TIMED_WAITING (on object monitor)",
    java_thread.PARKED: "WAITING (parking)",
    java_thread.TIMED_PARKED: "TIMED_WAITING (parking)",
    java_thread.BLOCKED: "BLOCKED (on object monitor)",
}
_ACTIVITIES = {
    java_thread.SLEEPING: "waiting on condition",
    java_thread.WAITING: "in Object.wait()",
    java_thread.TIMED_WAITING: "in Object.wait()",
    java_thread.PARKED: "waiting on condition",
    java_thread.TIMED_PARKED: "waiting on condition",
    java_thread.BLOCKED: "waiting for monitor entry",
}


def thread_dump(vm: Machine, with_synchronizers: bool = False) -> str:
    """In HotSpot's form, which tools parse."""
    lines = [time.strftime("%Y-%m-%d %H:%M:%S"), "Full thread dump pyjava:", ""]
    synchronizers = held_synchronizers(vm) if with_synchronizers else []
    for thread, stack in stacks_of(platform_threads(vm)).items():
        lines += [*_describe_thread(stack), ""]
        if with_synchronizers:
            held = [_describe_object(each) for each in synchronizers if each.exclusiveOwnerThread is thread.object]
            lines += ["   Locked ownable synchronizers:", *(f"\t- {each}" for each in held or ["None"]), ""]
    waits = waits_of(vm)
    for cycle in (cycles := find_cycles(waits)):
        lines.append("Found one Java-level deadlock:")
        for thread in cycle:
            subject, holder = waits[thread]
            lines.append(f"  {_name_of(thread.object)} waits for {subject}, which is held by {_name_of(holder.object)}")
        lines.append("")
    if cycles:
        lines += [f"Found {len(cycles)} deadlock{'s' * (len(cycles) > 1)}.", ""]
    return "\n".join(lines) + "\n"


def _describe_thread(stack: Stack) -> Iterator[str]:
    thread: Any = stack.thread
    status = thread.fields.threadStatus
    title = f"{_name_of(thread.object)} #{thread.object.tid}{' daemon' * thread.is_daemon}"
    system = f"{_processor_time(thread)}tid={id(thread):#018x} nid={thread.native_id:#x}"
    yield f"{title} prio={thread.fields.priority} {system} {_ACTIVITIES.get(status, 'runnable')}"
    yield f"   java.lang.Thread.State: {STATES.get(status, 'RUNNABLE')}"
    monitors = stack.locked_monitors()
    for depth, frame in enumerate(stack.frames):
        yield printed_frame(frame)
        if depth == 0 and (blocker := blocker_of(thread)):
            action = (
                "waiting to lock" if thread.entering else "waiting on" if thread.waiting_on else "parking to wait for "
            )
            yield f"\t- {action} {_describe_object(blocker)}"
        yield from (f"\t- locked {_describe_object(target)}" for target, at in monitors if at == depth)


def _processor_time(thread: java_thread.JavaThread) -> str:
    try:
        return f"cpu={time.clock_gettime(thread.cpu_clock) * 1000:.2f}ms " if thread.ident else ""
    except OSError:  # it has just ended
        return ""


def _name_of(thread_object: Any) -> str:
    return f'"{text_of(thread_object.name)}"'


def _describe_object(target: JavaObject) -> str:
    name = target.vm_class.java_name
    return f"<{id(target):#018x}> (a {name}{f' for {target.vm_peer.java_name}' if name == 'java.lang.Class' else ''})"
