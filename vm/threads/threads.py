"""The threads of one VM: how each starts and ends, and how the VM ends with them (JVMS 5.7)."""

from __future__ import annotations

import os
from _thread import get_ident
from collections.abc import Callable
from functools import partial
from time import sleep
from typing import TYPE_CHECKING, Any, TypeVar

from pyjava.vm.events import ExceptionUncaught, ThreadEnding, ThreadStarted, UserThreadEnding, VmHalting
from pyjava.vm.heap.objects import JavaObject, Thrown, VmFault, VmStop
from pyjava.vm.heap.strings import text_of
from pyjava.vm.host.threads import (
    WaitingHost,
    make_room_for_waiters,
    max_host_threads,
    own_id_and_clock,
    start_java_thread,
)
from pyjava.vm.threads.java_thread import TERMINATED, JavaThread
from pyjava.vm.threads.right_of_way import RightOfWay
from pyjava.vm.threads.stopping import stop_threads

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine
    from pyjava.vm.threads.virtual_threads import VirtualThreads

Result = TypeVar("Result")

_NORMAL_PRIORITY = 5
_MIN_STACK_SIZE = 144 << 10
_MAX_STACK_SIZE = 1 << 30
_MAX_UNSCHEDULED = 16  # threads that wait for the interpreter lock poll for it, so a crowd of them is slow
_CROWD = 512  # from this many threads on, the system's limits matter
_NO_MORE_THREADS = "unable to create native thread: possibly out of memory or process/resource limits reached"


class Threads:
    system_group: JavaObject
    main_group: JavaObject

    def __init__(self, vm: Machine) -> None:
        self.vm = vm
        self.running: dict[int, JavaThread] = {}  # by ident
        self.last_asked: list[Any] = [None, None]  # an ident and its Thread, which machine code keeps here
        self.right_of_way = RightOfWay(self.running)
        self.has_ended = False
        self.exit_status: int | None = None
        self.end_process: Callable[[int], None] | None = None  # how native code needs the launcher to do that
        self.fault: VmFault | None = None
        self.host: WaitingHost | None = None
        self.started_count = 0
        self.peak_count = 0  # these two count platform threads
        self._virtual_count = self._unscheduled = 0
        self._expects_crowd = False
        self._alive: dict[JavaThread, None] = {}  # in the order of their starts
        self._user_threads: set[JavaThread] = set()  # those that are no daemons
        self._awaiting_user_threads: JavaThread | None = None

    def current(self) -> JavaThread:
        return self.running[get_ident()]

    def by_ident(self, ident: int) -> JavaThread | None:
        return self.running.get(ident)

    def stop_if_due(self) -> bool:
        """For a place where Java code could throw. Tells whether the current thread has a stop still to come."""
        if pending := self.running[get_ident()].pending:
            pending.land_if_due()
        return bool(pending)

    def all(self) -> list[JavaThread]:
        """Every thread that Java sees as alive."""
        return list(self._alive)

    # Threads that Java starts

    def start(self, thread_object: JavaObject) -> None:
        thread = JavaThread(self.vm)
        thread.bind(thread_object)
        with self.vm.stack.extended():
            if len(self._alive) >= _CROWD and self.vm.options.owns_process and not self._expects_crowd:
                self._expects_crowd = True
                make_room_for_waiters(_CROWD * 32)
            try:
                self._add(thread)
                if thread.is_virtual:
                    self._virtual_threads().start(thread)
                else:
                    self.launch(thread)
            except RuntimeError:
                self._remove(thread)
                thread.unbind(0)
                raise self.vm.exceptions.new("java/lang/OutOfMemoryError", _NO_MORE_THREADS) from None

    def launch(self, thread: JavaThread) -> None:
        """Give it a thread of the system, or raise RuntimeError."""
        if len(self.running) >= _CROWD and len(self.running) >= max_host_threads():
            raise RuntimeError(_NO_MORE_THREADS)
        requested, thread_object = thread.fields.stackSize, thread.object
        size = min(max(requested, _MIN_STACK_SIZE), _MAX_STACK_SIZE) if requested > 0 else self.vm.options.stack_size
        start_java_thread(partial(self._live, thread, partial(self._run, thread_object)), size)
        self._unscheduled += 1
        if self._unscheduled > _MAX_UNSCHEDULED:
            sleep(0)

    def _virtual_threads(self) -> VirtualThreads:
        from pyjava.vm.threads.virtual_threads import VirtualThreads  # few programs have any

        return self.vm.state(VirtualThreads)

    def _run(self, thread_object: Any) -> None:
        self._unscheduled -= 1
        try:
            if self.vm.events.listeners:
                self.vm.events.report(ThreadStarted())
            self.vm.calls.virtual(thread_object, "run()V")
        except Thrown as thrown:
            self.dispatch_uncaught(thrown.throwable)

    def _live(self, thread: JavaThread, work: Callable[[], object], stack_size: int) -> None:
        """The whole life of a host thread that the VM started."""
        try:
            try:
                self.vm.stack.limit_to(stack_size)
                self._enter(thread)
                work()
                self.detach()
            finally:
                thread.is_stoppable = False
        except BaseException as error:
            self.fail(error)
        finally:
            self.forget(thread)
        if thread.is_virtual:
            self._virtual_threads().start_next()

    def dispatch_uncaught(self, throwable: JavaObject) -> None:
        """Hand what ended the current thread to its UncaughtExceptionHandler."""
        thread: Any = self.current().object
        try:
            self._call_private(thread, "dispatchUncaughtException(Ljava/lang/Throwable;)V", throwable)
        except Thrown as thrown:
            report = (
                f"\nException: {thrown.throwable.vm_class.java_name} thrown from the UncaughtExceptionHandler"
                f' in thread "{text_of(thread.name)}"\n'
            )
            os.write(self.vm.options.standard_streams[2], report.encode(errors="replace"))
        self.vm.events.report(ExceptionUncaught(throwable))

    def describe(self, throwable: JavaObject) -> None:
        """Print it as JNI's ExceptionDescribe does, past any UncaughtExceptionHandler."""
        thread: Any = self.current().object
        heading = f'Exception in thread "{text_of(thread.name)}" '
        os.write(self.vm.options.standard_streams[2], heading.encode(errors="replace"))
        try:  # noqa: SIM105 (contextlib would slow the start)
            self.vm.calls.virtual(throwable, "printStackTrace()V")
        except Thrown:
            pass

    def _call_private(self, thread: JavaObject, signature: str, *arguments: Any) -> None:
        self.vm.calls.exact(self.vm.classes.boot_class("java/lang/Thread").methods[signature], thread, *arguments)

    # Threads that Java did not start

    def run_on_new_stack(self, function: Callable[[], Result]) -> Result | None:
        """Run `function` on a thread with a full Java stack, and give its result or raise its error.

        Gives None as soon as the VM ends, wherever that thread is. The caller takes the VM's signals while it waits.
        """
        host = self.host = WaitingHost()
        results: list[Result] = []
        errors: list[Exception] = []

        def run(stack_size: int) -> None:
            try:
                self.vm.stack.limit_to(stack_size)
                try:
                    results.append(function())
                finally:
                    if thread := self.running.get(get_ident()):
                        thread.is_stoppable = False
                        self.forget(thread)
            except Exception as error:
                errors.append(error)
            except BaseException as error:
                self.fail(error)
            host.release()

        start_java_thread(run, self.vm.options.stack_size)
        try:
            host.wait()
        finally:
            self.host = None
        if errors:
            raise errors.pop()
        return results[0] if results else None

    def attach_main(self) -> None:
        """The main thread runs Java code before there can be a `Thread` for it."""
        self._enter(JavaThread(self.vm))

    def create_main_thread_object(self, system_group: JavaObject, main_group: JavaObject) -> None:
        self.system_group, self.main_group = system_group, main_group
        self._create_object("main", main_group, is_daemon=False)

    def attach(self, thread: JavaThread, name: str | None, is_daemon: bool, group: JavaObject | None = None) -> None:
        """Make the calling Python thread this Java thread, until `detach`. With no name, the library gives it one."""
        self._enter(thread)
        self._create_object(name, group or self.main_group, is_daemon)
        if self.vm.events.listeners:
            self.vm.events.report(ThreadStarted())

    def start_service(self, name: str, work: Callable[[], object]) -> None:
        """Run `work`, which may call Java, on a new daemon thread of the system group."""

        def serve() -> None:
            self._create_object(name, self.system_group, is_daemon=True)
            try:
                if self.vm.events.listeners:
                    self.vm.events.report(ThreadStarted())
                work()
            except Thrown as thrown:
                self.dispatch_uncaught(thrown.throwable)

        start_java_thread(partial(self._live, JavaThread(self.vm), serve), self.vm.options.stack_size)

    def _create_object(self, name: str | None, group: JavaObject, is_daemon: bool) -> None:
        vm, thread = self.vm, self.current()
        created = thread.object = vm.objects.allocate("java/lang/Thread")  # its constructor asks for the current thread
        if not vm.release.thread_has_field_holder:
            created.priority = _NORMAL_PRIORITY
        kind, argument = ("Runnable", None) if name is None else ("String", vm.strings.new(name))
        self._call_private(created, f"<init>(Ljava/lang/ThreadGroup;Ljava/lang/{kind};)V", group, argument)
        if vm.release.thread_has_field_holder:
            created.holder.daemon = int(is_daemon)
        else:
            created.daemon = int(is_daemon)
            vm.calls.virtual(group, "add(Ljava/lang/Thread;)V", created)
        thread.bind(created)
        self._add(thread)

    # The records

    def _enter(self, thread: JavaThread) -> None:
        thread.native_id, thread.cpu_clock = own_id_and_clock()
        thread.ident, thread.stack_size = get_ident(), self.vm.stack.size
        self.running[thread.ident] = thread
        self.last_asked[0] = None  # the system uses an ident again
        thread.is_stoppable = True
        if self.has_ended:
            raise VmStop

    def _add(self, thread: JavaThread) -> None:
        self._alive[thread] = None
        if not thread.is_daemon:
            self._user_threads.add(thread)
        self._virtual_count += thread.is_virtual
        self.started_count += not thread.is_virtual
        self.peak_count = max(self.peak_count, len(self._alive) - self._virtual_count)

    def _remove(self, thread: JavaThread) -> None:
        if thread in self._alive:
            del self._alive[thread]
            if thread.is_virtual:
                self._virtual_count -= 1
                self._virtual_threads().forget(thread)
        self._user_threads.discard(thread)
        if self._awaiting_user_threads and not self._user_threads:
            self._awaiting_user_threads.wake()

    def detach(self) -> None:
        """End the current Java thread: let the library clean up, and release whoever joins it."""
        thread, monitors = self.current(), self.vm.monitors
        thread_object: Any = thread.object
        if self.vm.events.listeners and thread in self._user_threads:
            self.vm.events.report(UserThreadEnding(len(self._user_threads) == 1))
        try:  # noqa: SIM105 (contextlib would slow the start)
            self._call_private(thread_object, "exit()V")
        except Thrown:
            pass  # as in HotSpot, the thread ends whatever its clean-up throws
        if self.vm.events.listeners:
            self.vm.events.report(ThreadEnding())
        monitors.enter(thread_object)
        thread.is_stoppable = False
        thread.unbind(TERMINATED)
        self._remove(thread)
        monitors.notify(thread_object, everyone=True)
        monitors.exit(thread_object)
        self.forget(thread)

    def forget(self, thread: JavaThread) -> None:
        """Drop the records of a thread that will run no more Java code."""
        thread.poll_waker.close()
        self._remove(thread)
        if self.running.get(thread.ident) is thread:
            del self.running[thread.ident]
        self.last_asked[0] = self.last_asked[1] = None

    # The end of the VM

    def destroy(self, status: int = 0) -> None:
        """DestroyJavaVM: end the current thread, outlive the other user threads, run the shutdown hooks, and halt."""
        self.detach()
        thread = self._awaiting_user_threads = JavaThread(self.vm)
        self.attach(thread, "DestroyJavaVM", is_daemon=False)
        self._user_threads.discard(thread)
        while self._user_threads:
            thread.block()
        self.run_shutdown_hooks()
        self.halt(status)

    def run_shutdown_hooks(self) -> None:
        with self.vm.events.phase("shutdown hooks"):
            try:  # noqa: SIM105
                self.vm.calls.static("java/lang/Shutdown", "shutdown()V")
            except Thrown:
                pass  # the VM ends all the same

    def halt(self, status: int) -> None:
        """End the VM, unless it has ended. Every other thread unwinds with VmStop, and the caller should too."""
        if self.has_ended:
            return
        if not self.fault and get_ident() in self.running:
            with self.vm.stack.extended():
                self.vm.events.report(VmHalting(status))
        self.has_ended, self.exit_status = True, status
        with self.vm.stack.extended():
            if self.host:
                self.host.release()
            threads = list(self.running.values())
            busy = [thread for thread in threads if not thread.is_blocked]
            if self.vm.options.owns_process:  # no callback stands between the caller and its own unwinding
                busy = [thread for thread in busy if thread.ident != get_ident()]
            stop_threads({thread: VmStop() for thread in busy})
            for thread in threads:
                thread.wake()

    def fail(self, error: BaseException) -> None:
        """End the VM for an error that nothing caught. Once it has ended, errors are only its threads unwinding."""
        if self.has_ended:
            return
        if isinstance(error, VmFault):
            self.fault = error
        else:
            self.fault = VmFault(f"{type(error).__name__}: {error}", [])
            self.fault.__cause__ = error
        self.halt(1)
