"""The thread dump that SIGQUIT asks for. It runs no Java code, so it works however stuck the program is."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from pyjava.vm.heap.strings import text_of
from pyjava.vm.threads import java_thread
from pyjava.vm.threads.frames import describe_frame
from pyjava.vm.threads.inspection import Stack, blocker_of, find_cycles, platform_threads, stacks_of, waits_of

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


def print_thread_dump(vm: Machine) -> None:
    with open(os.dup(vm.options.standard_streams[1]), "w", errors="replace") as output:
        output.write(thread_dump(vm))


def thread_dump(vm: Machine) -> str:
    lines = ["Full thread dump pyjava:", ""]
    for stack in stacks_of(platform_threads(vm)).values():
        lines += [*_describe_thread(stack), ""]
    waits = waits_of(vm)
    for cycle in find_cycles(waits):
        lines.append("Found one Java-level deadlock:")
        for thread in cycle:
            subject, holder = waits[thread]
            lines.append(f"  {_name_of(thread.object)} waits for {subject}, which is held by {_name_of(holder.object)}")
        lines.append("")
    return "\n".join(lines) + "\n"


def _describe_thread(stack: Stack) -> Iterator[str]:
    thread: Any = stack.thread
    yield f"{_name_of(thread.object)} #{thread.object.tid}{' daemon' * thread.is_daemon} prio={thread.fields.priority}"
    yield f"   java.lang.Thread.State: {STATES.get(thread.fields.threadStatus, 'RUNNABLE')}"
    monitors = stack.locked_monitors()
    for depth, frame in enumerate(stack.frames):
        yield f"\tat {describe_frame(frame)}"
        if depth == 0 and (blocker := blocker_of(thread)):
            action = (
                "waiting to lock" if thread.entering else "waiting on" if thread.waiting_on else "parking to wait for"
            )
            yield f"\t- {action} {_describe_object(blocker)}"
        yield from (f"\t- locked {_describe_object(target)}" for target, at in monitors if at == depth)


def _name_of(thread_object: Any) -> str:
    return f'"{text_of(thread_object.name)}"'


def _describe_object(target: JavaObject) -> str:
    return f"<{id(target):#018x}> (a {target.vm_class.java_name})"
