"""The StackFrame set, and the ids of frames."""

from __future__ import annotations

from typing import Any

from pyjava.vm.classfile.bytecode import local_variables
from pyjava.vm.classfile.descriptors import KINDS
from pyjava.vm.debug.activations import Activation
from pyjava.vm.debug.jdwp.commands.table import Byte, Long, Thread, command
from pyjava.vm.debug.jdwp.constants import Error, require
from pyjava.vm.debug.jdwp.occurrences import receiver_of
from pyjava.vm.debug.jdwp.session import Session
from pyjava.vm.debug.jdwp.values import FORMATS, OBJECT_TAGS, Value, checked, tagged, typed
from pyjava.vm.heap.objects import JavaObject
from pyjava.vm.threads.java_thread import JavaThread

SET = 16

_HEIGHTS = 1 << 32


def suspended(session: Session, thread: JavaObject) -> JavaThread:
    peer = session.live_thread(thread)
    require(session.suspension.state_of(peer).count, Error.THREAD_NOT_SUSPENDED)
    return peer


def frames_of(session: Session, thread: JavaObject) -> list[Activation]:
    return session.suspension.frames_of(suspended(session, thread))


def frame_id(session: Session, thread: JavaObject, stack: list[Activation], depth: int) -> int:
    """A frame's height outlasts the return of a native above it, and the thread's era ends when it is resumed."""
    return session.suspension.state_of(thread.vm_peer).era * _HEIGHTS + len(stack) - depth


def _frame(session: Session, thread: JavaObject, number: int) -> Activation:
    stack, (era, height) = frames_of(session, thread), divmod(number, _HEIGHTS)
    require(era == session.suspension.state_of(thread.vm_peer).era and 0 < height <= len(stack), Error.INVALID_FRAMEID)
    return stack[-height]


def _kind(tag: str) -> str:
    require(tag in OBJECT_TAGS or tag in FORMATS, Error.INVALID_TAG)
    return "A" if tag in OBJECT_TAGS else KINDS[tag]


def _local(frame: Activation, slot: int, tag: str) -> Any:
    require(frame.has_variables, Error.OPAQUE_FRAME)
    kind, held = _kind(tag), frame.locals()
    require(slot in held, Error.INVALID_SLOT)
    require(held[slot][0] == kind, Error.TYPE_MISMATCH)
    return held[slot][1]


@command(SET, 1)
def get_values(session: Session, thread: Thread, number: Long, slots: list[tuple[int, Byte]]) -> list[Value]:
    frame = _frame(session, thread, number)
    return [typed(chr(tag), _local(frame, slot, chr(tag))) for slot, tag in slots]


@command(SET, 2)
def set_values(session: Session, thread: Thread, number: Long, slots: list[tuple[int, Value]]) -> None:
    frame = _frame(session, thread, number)
    for slot, given in slots:
        _check_store(frame, slot, given)
    for slot, given in slots:
        frame.set_local(slot, _kind(given.tag), given.value)


def _check_store(frame: Activation, slot: int, given: Value) -> None:
    """The verifier has relied on the variable's type. Where no table gives that, the present value stands for it."""
    present, code = _local(frame, slot, given.tag), frame.body.java_code
    require(slot or frame.method.is_static, Error.INVALID_SLOT)
    variables = local_variables(code, frame.body.pool.entries) if code else []
    declared = [each.descriptor for each in variables if each.slot == slot and each.start <= frame.offset < each.end]
    if declared:
        checked(given, declared[0], frame.method.owner.loader)
    elif given.tag in OBJECT_TAGS and given.value is not None:
        require(present is not None and present.vm_class in given.value.vm_supertypes, Error.TYPE_MISMATCH)


@command(SET, 3)
def this_object(session: Session, thread: Thread, number: Long) -> Value:
    return tagged(receiver_of(_frame(session, thread, number)))
