"""One Java thread, and the ways in which it blocks. Whatever it waits for, it can be woken."""

from __future__ import annotations

from _thread import TIMEOUT_MAX, allocate_lock
from collections.abc import Callable
from time import monotonic
from typing import TYPE_CHECKING, Any, Protocol

from pyjava.vm.heap.objects import JavaObject, VmStop
from pyjava.vm.host.atomics import atomic
from pyjava.vm.host.wakers import PollWaker

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.machine import Machine

# The values of `Thread.threadStatus`, which are sums of JVMTI's thread state flags.
RUNNABLE = 0x005
SLEEPING = 0x0E1
WAITING = 0x191
TIMED_WAITING = 0x1A1
PARKED = 0x291
TIMED_PARKED = 0x2A1
BLOCKED = 0x401
TERMINATED = 0x002


class Pending(Protocol):
    """An error that the thread is to raise: see `stopping`."""

    error: BaseException

    def take(self) -> BaseException: ...

    def land_if_due(self) -> None: ...

    def land_before_blocking(self) -> None: ...

    def land_instead_of(self, throwable: JavaObject) -> None: ...


class JavaThread:
    def __init__(self, vm: Machine) -> None:
        self.vm = vm
        self.ident = 0  # Python's, once it runs
        self.native_id = self.cpu_clock = 0
        self.stack_size = 0  # in bytes, unless the stack is a Python program's
        self.sampled_seconds = 0.0  # of that clock, when tier 2 last looked
        self.object: JavaObject | None = None
        self.fields: Any = None  # where the library keeps its status, priority and group
        self.is_daemon = self.is_virtual = False
        self.is_stoppable = False  # whether it is running the VM's code, and so may be made to raise
        self.pending: Pending | None = None
        self.interruption: BaseException | None = None  # the one that Java code is unwinding for
        self.is_suspended = False
        self.is_blocked = False
        self.is_woken = False
        self.last_exchange = 0.0  # when it last woke another thread, or was woken
        self.has_permit = False  # LockSupport's
        self.scoped_value_cache: JavaObject | None = None
        self.environment: Any = None  # its JNIEnv, once it has met native code

        self.entering: JavaObject | None = None  # the object whose monitor it is queued for
        self.waiting_on: JavaObject | None = None  # the object in whose wait set it is
        self.failed_entries = 0  # how often others have overtaken it in that queue
        self.blocked_count = self.waited_count = 0
        self.blocked_seconds = self.waited_seconds = 0.0

        self._gate = allocate_lock()  # held, except to let `block` return
        self._gate.acquire()
        self._is_signalled = False
        self.poll_waker = PollWaker()

    def bind(self, thread: JavaObject) -> None:
        """Make the library see `thread`, whose constructor has run, as alive."""
        self.object = thread
        self.fields = thread.holder if self.vm.release.thread_has_field_holder else thread
        self.is_daemon = bool(self.fields.daemon)
        self.is_virtual = self.vm.classes.boot_loader.classes.get("java/lang/BaseVirtualThread") in thread.vm_supertypes
        self.fields.threadStatus = RUNNABLE
        thread.vm_peer = self
        thread.eetop = id(self)

    def unbind(self, status: int) -> None:
        if self.object:
            self.fields.threadStatus = status
            self.object.vm_peer = None
            self.object.eetop = 0

    def outermost_caller(self) -> JavaClass | None:
        """The class that counts as the caller of its first Java frame."""
        return None

    def is_in_vm(self) -> bool:
        """Whether a VM that has ended must wait for it."""
        return True

    def is_in_c(self) -> bool:
        return bool(self.environment and self.environment.is_calling_c())

    def set_status(self, status: int) -> None:
        if self.fields:
            self.fields.threadStatus = status

    @property
    def is_interrupted(self) -> bool:
        return bool(self.object and self.object.interrupted)

    @atomic
    def check_interrupt(self, message: str | None = None) -> None:
        if self.object and self.object.interrupted:
            self.object.interrupted = 0
            raise self.vm.exceptions.new("java/lang/InterruptedException", message)

    # Blocking

    def block(self, timeout: float | None = None) -> None:
        """Sleep until `wake` or the timeout. An earlier wake counts, and it may return for no reason."""
        threads = self.vm.threads
        if pending := self.pending:
            pending.land_before_blocking()
        if not self.is_woken and not threads.has_ended:
            seconds = -1 if timeout is None else min(max(timeout, 0), TIMEOUT_MAX)
            self.is_blocked = True
            try:
                self._gate.acquire(True, seconds)
            finally:
                self.is_blocked = False
        while self.is_suspended and not threads.has_ended:
            self.is_woken = False
            self._gate.acquire()
        self.is_woken = False
        if threads.has_ended:
            raise VmStop

    def wake(self) -> None:
        if not self.is_woken:
            self.is_woken = True
            self.vm.threads.right_of_way.pass_to(self)
            try:  # noqa: SIM105 (contextlib would slow both the start and this path)
                self._gate.release()
            except RuntimeError:
                pass  # still open from a wake that `block` saw without waiting

    def wait_until(self, is_over: Callable[[], object], timeout: float | None, status: int) -> None:
        """Block in that status until `is_over()`, an interrupt or the timeout."""
        started = monotonic()
        self.waited_count += 1
        try:
            while not is_over() and not self.is_interrupted:
                remaining = None if timeout is None else started + timeout - monotonic()
                if remaining is not None and remaining <= 0:
                    break
                self.set_status(status)
                self.block(remaining)
        finally:
            self.set_status(RUNNABLE)
            self.waited_seconds += monotonic() - started

    def sleep(self, seconds: float) -> None:
        self.wait_until(lambda: False, seconds, SLEEPING)
        self.check_interrupt("sleep interrupted")

    def park(self, timeout: float | None) -> None:
        if not self.has_permit:
            self.wait_until(lambda: self.has_permit, timeout, PARKED if timeout is None else TIMED_PARKED)
        self.has_permit = False

    def unpark(self) -> None:
        self.has_permit = True
        self.wake()

    # Waiting for file descriptors

    def wait_for_descriptor(self, descriptor: int, events: int, timeout: float | None = None) -> int:
        return self.poll({descriptor: events}, timeout).get(descriptor, 0)

    def poll(self, descriptors: dict[int, int], timeout: float | None = None) -> dict[int, int]:
        """The events of each descriptor that is ready, or none after `timeout` seconds.

        Raises InterruptedError after `signal`, as a system call fails with EINTR.
        """
        self.poll_waker.open()
        while not self.vm.threads.has_ended:
            if pending := self.pending:
                pending.land_before_blocking()
            if self._is_signalled:
                self._is_signalled = False
                raise InterruptedError
            if (ready := self.poll_waker.poll(descriptors, timeout)) is not None:
                return ready
        raise VmStop

    def signal(self) -> None:
        """End its current or next `poll`."""
        self._is_signalled = True
        self.poll_waker.wake()
