"""Looking at other threads: their stacks, the locks that they hold or wait for, and deadlocks."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from pyjava.vm.classfile.model import ACC_SYNCHRONIZED
from pyjava.vm.classfile.opcodes import OPCODES
from pyjava.vm.execution.bodies import JavaFrame
from pyjava.vm.heap.objects import Header, JavaObject, header_of
from pyjava.vm.host.frames import AllStacks, PythonFrame
from pyjava.vm.host.variables import variables_of
from pyjava.vm.ir.variables import LOCK, local_variable
from pyjava.vm.threads.frames import walk_stack
from pyjava.vm.threads.java_thread import PARKED, TIMED_PARKED, JavaThread

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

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
        """Each object whose monitor the thread holds, with the depth of the frame that entered it, or else -1."""
        found = [
            (target, depth)
            for depth, (frame, python_frame) in enumerate(zip(self.frames, self._python_frames, strict=True))
            if python_frame
            for name in _lock_variables(frame)
            if isinstance(target := variables_of(python_frame).get(name), JavaObject)
            and header_of(target).owner == self.thread.ident
        ]
        # Machine code has no variables to read, so its monitors are those of the thread's that are left over.
        depths = [
            depth
            for depth, frame in enumerate(self.frames)
            if not self._python_frames[depth] and any(_lock_variables(frame))
        ]
        known = {target for target, _ in found}
        for target in _objects_locked_by(self.thread) if depths else ():
            if target not in known:
                fitting = [depth for depth in depths if _may_have_locked(self.frames[depth], target)]
                found.append((target, fitting[0] if len(fitting) == 1 else -1))
        return found


def _objects_locked_by(thread: JavaThread) -> list[JavaObject]:
    headers = [each for each in gc.get_objects() if type(each) is Header and getattr(each, "owner", 0) == thread.ident]
    holders = [each for each in gc.get_referrers(*headers) if issubclass(type(each), JavaObject)]
    return [each for each in holders if each.vm_class.vm is thread.vm]


def _may_have_locked(frame: JavaFrame, target: JavaObject) -> bool:
    method = frame[0].method
    if list(_lock_variables(frame)) != [LOCK]:
        return True
    return target is method.owner.mirror if method.is_static else method.owner in target.vm_supertypes


def stacks_of(threads: list[JavaThread]) -> dict[JavaThread, Stack]:
    with AllStacks() as tops:
        return {thread: Stack(thread, tops.get(thread.ident)) for thread in threads}


def _lock_variables(frame: JavaFrame) -> Iterator[str]:
    """Entering a monitor records nothing, but the handler that would exit it names the variable that holds it."""
    body, offset = frame
    code = body.java_code
    if not code:
        return
    for start, end, handler, _ in code.handlers:
        if start <= offset < end and not start <= handler < end:
            at = handler + (2 if OPCODES[code.bytecode[handler]].name == "astore" else 1)
            if at + 2 >= len(code.bytecode) or code.bytecode[at] >= len(OPCODES):
                continue
            load, _, number = OPCODES[code.bytecode[at]].name.partition("_")
            if load == "aload" and OPCODES[code.bytecode[at + (1 if number else 2)]].name == "monitorexit":
                yield local_variable("A", int(number or code.bytecode[at + 1]))
    if body.method.flags & ACC_SYNCHRONIZED:
        yield LOCK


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
    root = vm.classes.boot_class(_SYNCHRONIZER).python_type
    return (
        [each for each in gc.get_objects() if issubclass(type(each), root) and each.exclusiveOwnerThread]
        if root
        else []
    )


def find_deadlocks(vm: Machine, with_synchronizers: bool) -> list[list[JavaThread]]:
    """Each cycle of threads in which one waits for a lock of the next."""
    awaited = {
        thread: owner
        for thread in platform_threads(vm)
        if (thread.entering or (with_synchronizers and not thread.waiting_on))
        and (owner := owner_of_blocker(thread))
        and not (owner is thread and thread.entering)  # it has been given the monitor, and is about to run
    }
    return _cycles_in(awaited)


class Wait(NamedTuple):
    subject: str
    holder: JavaThread


def waits_of(vm: Machine) -> dict[JavaThread, Wait]:
    """The threads that wait for something that another thread holds: a lock, or the initialisation of a class."""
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
