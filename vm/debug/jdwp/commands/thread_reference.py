"""The ThreadReference set."""

from __future__ import annotations

from operator import itemgetter
from typing import Annotated, Any

from pyjava.vm.debug.jdwp.commands.stack_frame import frame_id, frames_of, suspended
from pyjava.vm.debug.jdwp.commands.table import Thread, command, instance_of
from pyjava.vm.debug.jdwp.constants import Error, require
from pyjava.vm.debug.jdwp.encoding import long
from pyjava.vm.debug.jdwp.locations import location_of
from pyjava.vm.debug.jdwp.session import Session
from pyjava.vm.debug.jdwp.values import Value, is_instance, tagged
from pyjava.vm.heap.objects import JavaObject
from pyjava.vm.heap.strings import text_of
from pyjava.vm.threads import java_thread
from pyjava.vm.threads.inspection import stacks_of

SET = 11

Throwable = Annotated[JavaObject, instance_of("java/lang/Throwable", Error.INVALID_OBJECT)]

_NOT_STARTED, _ZOMBIE, _RUNNING, _SLEEPING, _MONITOR, _WAIT = range(-1, 5)
_STATUSES = {
    0: _NOT_STARTED,
    java_thread.TERMINATED: _ZOMBIE,
    java_thread.RUNNABLE: _RUNNING,
    java_thread.SLEEPING: _SLEEPING,
    java_thread.BLOCKED: _MONITOR,
}


def _fields(thread: JavaObject) -> Any:
    return thread.holder if thread.vm_class.vm.release.thread_has_field_holder else thread


@command(SET, 1)
def name(thread: Thread) -> str:
    return text_of(thread.name) if thread.name else ""


@command(SET, 2)
def suspend(session: Session, thread: Thread) -> None:
    if thread.vm_peer:
        session.suspension.suspend(session.live_thread(thread))
        session.suspension.settle()


@command(SET, 3)
def resume(session: Session, thread: Thread) -> None:
    if thread.vm_peer:
        session.suspension.resume(session.live_thread(thread))


@command(SET, 4)
def status(session: Session, thread: Thread) -> tuple[int, int]:
    fields = _fields(thread)
    return _STATUSES.get(fields.threadStatus if fields else 0, _WAIT), min(suspend_count(session, thread), 1)


@command(SET, 12)
def suspend_count(session: Session, thread: Thread) -> int:
    return session.suspension.state_of(session.live_thread(thread)).count if thread.vm_peer else 0


@command(SET, 5)
def thread_group(thread: Thread) -> Any:
    fields = _fields(thread)
    return fields.group if fields and fields.threadStatus != java_thread.TERMINATED else None


@command(SET, 6)
def frames(session: Session, thread: Thread, first: int, count: int) -> list[Any]:
    """A count of -1 means the rest."""
    stack = frames_of(session, thread)
    count = len(stack) - first if count == -1 else count
    require(count == 0 or 0 <= first < len(stack), Error.INVALID_INDEX)
    require(count == 0 or 0 < count <= len(stack) - first, Error.INVALID_LENGTH)
    wanted = range(first, first + count)
    return [(long(frame_id(session, thread, stack, depth)), location_of(stack[depth])) for depth in wanted]


@command(SET, 7)
def frame_count(session: Session, thread: Thread) -> int:
    return len(frames_of(session, thread))


@command(SET, 8)
def owned_monitors(session: Session, thread: Thread) -> list[Value]:
    return [monitor for monitor, _ in owned_monitors_with_depths(session, thread)]


@command(SET, 13)
def owned_monitors_with_depths(session: Session, thread: Thread) -> list[tuple[Value, int]]:
    """Each once, with the innermost frame that has entered it. A frame's own come in the order of their entries."""
    peer = suspended(session, thread)
    shown = [depth for depth, frame in enumerate(frames_of(session, thread)) if not frame.body.is_hidden]
    depths: dict[JavaObject, int] = {}
    outermost_first = stacks_of([peer])[peer].locked_monitors()[::-1]
    for target, depth in sorted(outermost_first, key=itemgetter(1)):
        depths.setdefault(target, shown[depth] if 0 <= depth < len(shown) else -1)
    return [(tagged(target), depth) for target, depth in depths.items()]


@command(SET, 9)
def current_contended_monitor(session: Session, thread: Thread) -> Value:
    peer = suspended(session, thread)
    return tagged(peer.entering or (peer.waiting_on if session.vm.release.waiting_counts_as_contention else None))


@command(SET, 10)
def stop(session: Session, thread: Thread, throwable: Throwable) -> None:
    session.suspension.stop(session.live_thread(thread), throwable)


@command(SET, 11)
def interrupt(session: Session, thread: Thread) -> None:
    peer = session.live_thread(thread)
    thread.interrupted = 1
    peer.unpark()


@command(SET, 15)
def is_virtual(thread: Thread) -> bool:
    return is_instance(thread, "java/lang/BaseVirtualThread")
