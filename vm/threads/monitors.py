"""Monitors (JVMS 2.11.10) and wait sets (JLS 17.2).

An object's monitor is its `Header`. `owner` is a thread's `get_ident()` or None, and `recursions` counts the entries
after the first. `entrants` and `waiters` are None, or queues of threads that are never empty.

While `entrants` is None, entering and exiting are one atomic test and store of `owner` (see `host.atomics`), and
machine code may do the same.
"""

from __future__ import annotations

from _thread import get_ident
from collections import deque
from time import monotonic
from typing import TYPE_CHECKING

from pyjava.vm.heap.objects import Header, JavaObject, VmStop, header_of
from pyjava.vm.host.atomics import atomic
from pyjava.vm.threads.java_thread import BLOCKED, RUNNABLE, TIMED_WAITING, WAITING, JavaThread

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

# A running thread may overtake the queue, which saves a thread switch for each exit; but only so often in a row.
_MAX_FAILED_ENTRIES = 4
_FRAMES_TO_WAKE = 10


class Monitors:
    def __init__(self, vm: Machine) -> None:
        self.vm = vm

    @atomic
    def enter(self, target: JavaObject) -> None:
        try:
            header = target.vm_header
        except AttributeError:
            header = header_of(target)
        ident = get_ident()
        if header.owner is None:
            header.owner = ident
        elif header.owner == ident:
            header.recursions += 1
        else:
            with self.vm.stack.extended():
                thread = self.vm.threads.current()
                _join_entrants(thread, target)
                _await_entry(thread, header)

    @atomic
    def exit(self, target: JavaObject) -> None:
        """Needs no more stack than `enter` did, so that it works while a StackOverflowError unwinds."""
        try:
            header = target.vm_header
        except AttributeError:
            header = header_of(target)
        if header.owner != get_ident():
            raise self._not_owner()
        if header.recursions:
            header.recursions -= 1
            return
        header.owner = None
        if header.entrants and not header.entrants[0].is_woken:
            room = self.vm.stack.room
            room.value += _FRAMES_TO_WAKE
            try:
                _wake_successor(header)
            finally:
                room.value -= _FRAMES_TO_WAKE

    def is_held(self, target: JavaObject) -> bool:
        return bool(header_of(target).owner == get_ident())

    def owner_of(self, target: JavaObject) -> JavaThread | None:
        return self.vm.threads.by_ident(header_of(target).owner)

    @atomic
    def wait(self, target: JavaObject, timeout: float | None) -> None:
        """JLS 17.2.1. A thread that is both notified and interrupted returns normally."""
        header = self._owned_header(target)
        thread = self.vm.threads.current()
        thread.check_interrupt()
        with self.vm.stack.extended():
            header.waiters = header.waiters or deque()
            header.waiters.append(thread)
            thread.waiting_on = target
            recursions, header.recursions = header.recursions, 0
            self.exit(target)
            try:
                thread.wait_until(lambda: not thread.waiting_on, timeout, WAITING if timeout is None else TIMED_WAITING)
            finally:
                was_notified = not thread.waiting_on
                if not was_notified:
                    _move_to_entrants(thread, target)
                _await_entry(thread, header)
                header.recursions = recursions
        if not was_notified:
            thread.check_interrupt()

    @atomic
    def notify(self, target: JavaObject, everyone: bool = False) -> None:
        """JLS 17.2.2. A notified thread stays asleep until the monitor is free."""
        header = self._owned_header(target)
        if header.waiters:
            with self.vm.stack.extended():
                while waiters := header.waiters:
                    if _move_to_entrants(waiters[0], target) and not everyone:
                        break

    def abandon(self, thread: JavaThread) -> None:
        """Take a thread that will never run again out of the queues."""
        for target, queue in ((thread.waiting_on, "waiters"), (thread.entering, "entrants")):
            if target and thread in (members := getattr(target.vm_header, queue) or []):
                members.remove(thread)
                setattr(target.vm_header, queue, members or None)

    def _owned_header(self, target: JavaObject) -> Header:
        header = header_of(target)
        if header.owner != get_ident():
            raise self._not_owner()
        return header

    def _not_owner(self) -> BaseException:
        if self.vm.threads.has_ended:  # a synchronized method is unwinding from a wait
            return VmStop()
        return self.vm.exceptions.new("java/lang/IllegalMonitorStateException", "current thread is not owner")


@atomic
def _move_to_entrants(thread: JavaThread, target: JavaObject) -> bool:
    """False if it had left the wait set already: a notifier and the thread's own timeout may race to do this."""
    header, spare = target.vm_header, deque[JavaThread]()
    if thread.waiting_on is not target:
        return False
    # Atomic until both queues are right, so that no thread sees it in neither or in both.
    thread.waiting_on, thread.entering = None, target
    header.entrants = header.entrants or spare
    header.entrants += (thread,)
    waiters = header.waiters
    if waiters[0] is thread is waiters[-1]:
        header.waiters = None
    thread.fields.threadStatus = BLOCKED
    waiters.remove(thread)
    return True


@atomic
def _join_entrants(thread: JavaThread, target: JavaObject) -> None:
    header, spare = target.vm_header, deque[JavaThread]()
    thread.entering = target
    if thread.fields:  # Atomic, so whoever sees it in a deadlock also sees it blocked
        thread.fields.threadStatus = BLOCKED
    header.entrants = header.entrants or spare
    header.entrants.append(thread)


@atomic
def _await_entry(thread: JavaThread, header: Header) -> None:
    """Take the monitor for `thread`, which is among its entrants."""
    started = monotonic()
    thread.blocked_count += 1
    has_entered = False
    try:
        while header.owner is not None and header.owner != thread.ident:
            thread.set_status(BLOCKED)
            thread.block()
            thread.failed_entries += 1
        header.owner, has_entered = thread.ident, True
    finally:
        thread.entering, thread.failed_entries = None, 0
        entrants = header.entrants
        if entrants[0] is thread is entrants[-1]:
            header.entrants = None
        entrants.remove(thread)
        if not has_entered and header.owner == thread.ident:  # it was handed the monitor as it was stopped
            header.owner = None
        thread.set_status(RUNNABLE)
        thread.blocked_seconds += monotonic() - started
        _wake_successor(header)  # in case this thread was woken for its turn, and left by an exception


@atomic
def _wake_successor(header: Header) -> None:
    if header.owner is None and header.entrants:
        successor = header.entrants[0]
        if successor.failed_entries >= _MAX_FAILED_ENTRIES:
            header.owner = successor.ident
        successor.wake()
