"""Why is it stuck? Answered at each SIGQUIT, with no Java code run."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from rich.console import RenderableType

from pyjava.diagnostics.explain.names import Names
from pyjava.diagnostics.explain.output import Answer, Output, facts, heading
from pyjava.vm import events
from pyjava.vm.heap.strings import text_of
from pyjava.vm.threads.dump import STATES
from pyjava.vm.threads.frames import describe_frame
from pyjava.vm.threads.inspection import Stack, Wait, find_cycles, stacks_of, waits_of

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine
    from pyjava.vm.threads.java_thread import JavaThread

_SHOWN_FRAMES = 12  # the JSON form has all


class StuckThreads:
    def __init__(self, vm: Machine, names: Names, output: Output) -> None:
        self.vm = vm
        self.output = output
        vm.options.dumps_threads = False

    def __call__(self, event: events.Event) -> None:
        if isinstance(event, events.ThreadDumpRequested):
            self.report()

    def report(self) -> None:
        waits, stacks = waits_of(self.vm), stacks_of(self.vm.threads.all())
        cycles = [[_describe(stacks[each], waits[each]) for each in cycle] for cycle in find_cycles(waits)]
        threads = [_describe(stack, waits.get(thread)) for thread, stack in stacks.items()]
        self.output.write("threads", {"deadlocks": cycles, "threads": threads}, _draw)


def _name_of(thread: JavaThread) -> str:
    thread_object: Any = thread.object
    return text_of(thread_object.name) or f"#{thread_object.tid}"


def _describe(stack: Stack, wait: Wait | None) -> Answer:
    return {
        "name": _name_of(stack.thread),
        "state": STATES.get(stack.thread.fields.threadStatus, "RUNNABLE"),
        "waits_for": wait and wait.subject,
        "held_by": wait and _name_of(wait.holder),
        "holds": [f"the monitor of a {each.vm_class.java_name}" for each, _ in stack.locked_monitors()],
        "frames": [describe_frame(each) for each in stack.frames],
    }


def _draw(answer: Answer) -> Iterator[RenderableType]:
    for thread in answer["threads"]:
        frames = thread["frames"]
        yield heading(f'"{thread["name"]}"  {thread["state"]}')
        shown = frames[:_SHOWN_FRAMES] + [f"and {len(frames) - _SHOWN_FRAMES} more"] * (len(frames) > _SHOWN_FRAMES)
        yield facts([("waits for", thread["waits_for"]), ("holds", thread["holds"]), ("at", shown)])
    for cycle in answer["deadlocks"]:
        yield heading("\nDeadlock", "bold red")
        for thread in cycle:
            wait = f'waits for {thread["waits_for"]}, which "{thread["held_by"]}" holds'
            yield facts([(f'"{thread["name"][:24]}"', [wait, *(f"at {each}" for each in thread["frames"][:1])])])
    if not answer["deadlocks"]:
        yield heading("\nNo deadlock", "bold green")
