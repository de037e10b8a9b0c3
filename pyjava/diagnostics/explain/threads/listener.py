"""The answer, which is given at each SIGQUIT with no Java code run, and its text."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from pyjava.diagnostics.explain.drawing import Part, facts, heading
from pyjava.diagnostics.explain.names import Names
from pyjava.diagnostics.explain.output import Answer, Output
from pyjava.diagnostics.explain.threads.locks import (
    fields_holding,
    first_own_frame,
    lasting_waits,
    name_of,
    suffixes_of,
)
from pyjava.vm import events
from pyjava.vm.threads.dump import STATES
from pyjava.vm.threads.frames import describe_frame
from pyjava.vm.threads.inspection import blocker_of, find_cycles, held_synchronizers, stacks_of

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
        snapshot = _Snapshot(self.vm)
        threads = {each: snapshot.describe(each) for each in snapshot.stacks}
        cycles = [[threads[each] for each in cycle] for cycle in find_cycles(snapshot.waits)]
        is_for_ever = any(not any(each["has_timeout"] for each in cycle) for cycle in cycles)
        answer = {"fault": is_for_ever, "deadlocks": cycles, "threads": list(threads.values())}
        self.output.write("threads", answer, _draw)


class _Snapshot:
    def __init__(self, vm: Machine) -> None:
        self.stacks = stacks_of([each for each in vm.threads.all() if each.object])
        self.waits = lasting_waits(vm, self.stacks)
        self._blockers = {each: blocker for each in self.stacks if (blocker := blocker_of(each))}
        self._monitors = {each: dict(stack.locked_monitors()) for each, stack in self.stacks.items()}
        self._owned: dict[Any, list[Any]] = {}  # by the owner's Thread
        for lock in held_synchronizers(vm):
            self._owned.setdefault(lock.exclusiveOwnerThread, []).append(lock)
        held = [lock for each in self.stacks for lock in (*self._monitors[each], *self._owned.get(each.object, ()))]
        self._suffixes = suffixes_of([*held, *self._blockers.values()])
        self._fields = fields_holding(vm, set(self._blockers.values()))

    def _label(self, lock: Any) -> str:
        return f"a {lock.vm_class.java_name}{self._suffixes[lock]}"

    def describe(self, thread: JavaThread) -> Answer:
        stack, wait, blocker = self.stacks[thread], self.waits.get(thread), self._blockers.get(thread)
        state = STATES.get(thread.fields.threadStatus, "RUNNABLE")
        frames, own = [describe_frame(each) for each in stack.frames], first_own_frame(stack)
        is_lock = wait and blocker and wait.subject.endswith(blocker.vm_class.java_name)
        taken = self._monitors.get(wait.holder, {}).get(blocker, -1) if wait and blocker and is_lock else -1
        return {
            "name": name_of(thread),
            "state": state,
            "has_timeout": state.startswith("TIMED"),
            "waits_for": wait and wait.subject + (self._suffixes[blocker] if blocker and is_lock else ""),
            "held_by": wait and name_of(wait.holder),
            "taken_in": describe_frame(self.stacks[wait.holder].frames[taken]) if wait and taken >= 0 else None,
            "blocked_on": blocker and {
                "object": self._label(blocker), "address": f"{id(blocker):#018x}", "field": self._fields.get(blocker)
            },
            "holds": [
                *(f"the monitor of {self._label(each)}" for each in self._monitors[thread]),
                *map(self._label, self._owned.get(thread.object, ())),
            ],
            "own_frame": frames[own] if own < len(frames) else None,
            "frames": frames,
        }  # fmt: skip


def _draw(answer: Answer) -> Iterator[Part]:
    for thread in answer["threads"]:
        yield heading(f'"{thread["name"]}"  {thread["state"]}')
        yield facts([*_wait_of(thread), ("holds", thread["holds"]), ("at", _shortened(thread["frames"]))])
    for cycle in answer["deadlocks"]:
        is_timed = any(each["has_timeout"] for each in cycle)
        yield heading("\nDeadlock" + ", until a wait times out" * is_timed, "bold red")
        for thread in cycle:
            frames, own = thread["frames"], thread["own_frame"]
            yield heading(f'"{thread["name"]}"')
            yield facts([*_wait_of(thread), ("at", _shortened(frames[frames.index(own) if own else 0 :]))])
    if not answer["deadlocks"]:
        yield heading("\nNo deadlock among locks, static initialisers and joins", "bold green")


def _wait_of(thread: Answer) -> list[tuple[str, str | None]]:
    blocker, subject, holder = thread["blocked_on"] or {}, thread["waits_for"], thread["held_by"]
    has_holder = holder and not subject.endswith(f'"{holder}"')
    return [
        ("waits for", subject or blocker.get("object")),
        ("known by", blocker.get("field")),
        ("held by", f'"{holder}"' + f", in {thread['taken_in']}" * bool(thread["taken_in"]) if has_holder else None),
    ]


def _shortened(frames: list[str]) -> list[str]:
    return frames[:_SHOWN_FRAMES] + [f"and {len(frames) - _SHOWN_FRAMES} more"] * (len(frames) > _SHOWN_FRAMES)
