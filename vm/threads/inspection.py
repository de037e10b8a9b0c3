"""Looking at other threads: their stacks, the locks that they hold or wait for, and deadlocks."""

from __future__ import annotations

import gc
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from pyjava.vm.execution.bodies import JavaFrame
from pyjava.vm.heap.objects import Header, JavaObject, header_of
from pyjava.vm.host.collector import all_objects, include_start_up
from pyjava.vm.host.frames import AllStacks, PythonFrame
from pyjava.vm.host.variables import variables_of
from pyjava.vm.ir.variables import LOCK, local_variable
from pyjava.vm.threads.frames import walk_stack
from pyjava.vm.threads.java_thread import PARKED, TIMED_PARKED, JavaThread

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

Awaited = TypeVar("Awaited")

_SYNCHRONIZER = "java/util/concurrent/locks/AbstractOwnableSynchronizer"


class Stack:
    """The frames of one thread that a stack trace shows, innermost first."""

    def __init__(self, thread: JavaThread, top: PythonFrame | None) -> None:
        self.thread = thread
        self.frames: list[JavaFrame] = []
        self._python_frames: list[PythonFrame | None] = []
        for found, python_frame in walk_stack(top, thread.ident):
            if not found[0].is_hidden:
                self.frames.append(found)
                self._python_frames.append(python_frame)

    def locked_monitors(self) -> list[tuple[JavaObject, int]]:
        """Each entry into a monitor that the thread holds, innermost first, with its frame's depth or else -1."""
        names = [body.lock_variables(offset) for body, offset in self.frames]
        in_machine_code = [depth for depth, frame in enumerate(self._python_frames) if not frame and names[depth]]
        # A note in machine code owns no reference, so it only picks one of the objects that a search finds.
        held = {id(each): each for each in objects_locked_by(self.thread)} if in_machine_code else {}
        notes = dict(zip(reversed(in_machine_code), self._noted_locks(), strict=False)) if held else {}
        found = []
        for depth, frame in enumerate(self._python_frames):
            if frame:
                targets = [_locked_in(frame, name, self.frames[depth]) for name in names[depth]]
            else:
                targets = [held.get(address) for address in notes.get(depth, ())]
            found += [
                (target, depth)
                for target in targets
                if isinstance(target, JavaObject) and header_of(target).owner == self.thread.ident
            ]
        # A monitor has no note if its method was still in tier 1 when it entered it.
        unnoted = [depth for depth in in_machine_code if not all(map(held.get, notes.get(depth, [0])))]
        known = {target for target, _ in found}
        for target in held.values():
            if target not in known:
                fitting = [depth for depth in unnoted if _may_have_locked(self.frames[depth], target)]
                found.append((target, fitting[0] if len(fitting) == 1 else -1))
        return sorted(found, key=lambda each: (each[1] < 0, each[1]))

    def _noted_locks(self) -> Iterator[list[int]]:
        """For each frame of machine code that holds monitors, outermost first: their addresses, innermost first."""
        compiler = self.thread.vm.execution.compiler
        for site, notes in reversed(compiler.locks_of(self.thread.ident) if compiler else []):
            addresses = iter(notes)
            for body, offset in reversed(site):
                noted = [next(addresses, 0) for _ in body.lock_variables(offset)]
                if noted and not body.is_hidden:
                    yield noted[::-1]


def _locked_in(frame: PythonFrame, name: str, place: JavaFrame) -> object:
    """A frame that has taken over from other code has no variable for the lock, which that code holds."""
    variables, method = variables_of(frame), place[0].method
    if name == LOCK and name not in variables:
        return method.owner.mirror if method.is_static else variables.get(local_variable("A", 0))
    return variables.get(name)


def objects_locked_by(thread: JavaThread) -> list[JavaObject]:
    headers = [each for each in all_objects() if type(each) is Header and getattr(each, "owner", 0) == thread.ident]
    holders = [each for each in gc.get_referrers(*headers) if issubclass(type(each), JavaObject)]
    return [each for each in holders if each.vm_class.vm is thread.vm]


def _may_have_locked(frame: JavaFrame, target: JavaObject) -> bool:
    body, offset = frame
    method = body.method
    if body.lock_variables(offset) != [LOCK]:
        return True
    return target is method.owner.mirror if method.is_static else method.owner in target.vm_supertypes


def stacks_of(threads: list[JavaThread]) -> dict[JavaThread, Stack]:
    with AllStacks() as tops:
        return {thread: Stack(thread, tops.get(thread.ident)) for thread in threads}


def platform_threads(vm: Machine) -> list[JavaThread]:
    return [thread for thread in vm.threads.all() if not thread.is_virtual]


def blocker_of(thread: JavaThread) -> JavaObject | None:
    """The object that the thread is entering, waiting on, or parked for."""
    if thread.object and thread.fields.threadStatus in (PARKED, TIMED_PARKED):
        return thread.object.parkBlocker  # type: ignore[no-any-return]
    return thread.entering or thread.waiting_on


def owner_of_blocker(thread: JavaThread) -> JavaThread | None:
    vm, blocker = thread.vm, blocker_of(thread)
    if blocker is None:
        return None
    if blocker is (thread.entering or thread.waiting_on):
        return vm.monitors.owner_of(blocker)
    owner: Any = blocker.exclusiveOwnerThread if vm.classes.boot_class(_SYNCHRONIZER) in blocker.vm_supertypes else None
    return owner and owner.vm_peer  # type: ignore[no-any-return]


def held_synchronizers(vm: Machine) -> list[JavaObject]:
    """Every java.util.concurrent lock that has an owner. Like HotSpot, this has to search the heap."""
    include_start_up()
    root = vm.classes.boot_class(_SYNCHRONIZER).python_type
    found = [each for each in all_objects() if issubclass(type(each), root)] if root else []
    return [each for each in found if getattr(each, "exclusiveOwnerThread", None)]  # unset while it is being allocated


def find_deadlocks(vm: Machine, with_synchronizers: bool) -> list[list[JavaThread]]:
    """Each cycle of threads in which one waits for a lock of the next."""
    return _cycles_in(_lasting(vm, lambda: _awaited_owners(vm, with_synchronizers)))


def _awaited_owners(vm: Machine, with_synchronizers: bool) -> dict[JavaThread, JavaThread]:
    return {
        thread: owner
        for thread in platform_threads(vm)
        if (thread.entering or (with_synchronizers and not thread.waiting_on))
        and (owner := owner_of_blocker(thread))
        and not (owner is thread and thread.entering)  # it has been given the monitor, and is about to run
    }


def _lasting(vm: Machine, read_waits: Callable[[], dict[JavaThread, Awaited]]) -> dict[JavaThread, Awaited]:
    """Threads run on while they are read, so two that take turns at one lock can seem to wait for each other."""
    counts = {thread: (thread.blocked_count, thread.waited_count) for thread in vm.threads.all()}
    before = read_waits()
    return {
        thread: wait
        for thread, wait in read_waits().items()
        if before.get(thread) == wait and counts.get(thread) == (thread.blocked_count, thread.waited_count)
    }


class Wait(NamedTuple):
    subject: str
    holder: JavaThread


def waits_of(vm: Machine) -> dict[JavaThread, Wait]:
    """The threads that wait for something that another thread holds: a lock, or the initialisation of a class."""
    return _lasting(vm, lambda: _read_waits(vm))


def _read_waits(vm: Machine) -> dict[JavaThread, Wait]:
    waits = {}
    for thread in vm.threads.all():
        klass, blocker = vm.classes.initialisation_waiters.get(thread), blocker_of(thread)
        if klass and klass.initialising_thread:
            waits[thread] = Wait(f"the initialisation of {klass.java_name}", klass.initialising_thread)
        elif blocker and not thread.waiting_on and (owner := owner_of_blocker(thread)) and owner is not thread:
            waits[thread] = Wait(f"{'the monitor of ' * bool(thread.entering)}a {blocker.vm_class.java_name}", owner)
    return waits


def find_cycles(waits: dict[JavaThread, Wait]) -> list[list[JavaThread]]:
    return _cycles_in({thread: wait.holder for thread, wait in waits.items()})


def _cycles_in(awaited: dict[JavaThread, JavaThread]) -> list[list[JavaThread]]:
    """This empties `awaited`."""
    cycles = []
    while awaited:
        path = [next(iter(awaited))]
        while path[-1] in awaited:
            path.append(awaited.pop(path[-1]))
        if cycle := path[path.index(path[-1]) : -1]:
            cycles.append(cycle)
    return cycles
