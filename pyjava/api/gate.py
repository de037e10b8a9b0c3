"""The way into a VM. Java code runs on the Python thread that calls it, which thereby becomes a Java thread."""

from __future__ import annotations

import threading
from _thread import get_ident
from collections.abc import Callable
from textwrap import indent
from typing import TYPE_CHECKING, Any, TypeVar

from pyjava.api.ctrl_c import Deferral, own_handler_cell
from pyjava.api.errors import Expiry, Signalled, TimeLimitExceeded, VMClosed, VMCrashed, VMExited
from pyjava.api.results import from_java
from pyjava.vm.cache.classes import ClassRecord
from pyjava.vm.classes.derivation import derive_class
from pyjava.vm.classes.loading import load_class, system_loader
from pyjava.vm.classfile import model
from pyjava.vm.heap.objects import JavaObject, Thrown, VmFault, VmStop
from pyjava.vm.host.code import instantiate
from pyjava.vm.host.collector import instances_of
from pyjava.vm.host.stack import BYTES_PER_FRAME
from pyjava.vm.host.threads import frames_that_fit
from pyjava.vm.threads.inspection import objects_locked_by
from pyjava.vm.threads.java_thread import TERMINATED, JavaThread

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.machine import Machine

Result = TypeVar("Result")

# A Python thread's way in and out. It is source, so that `calls` can have it in line.
_CROSSING = """\
room = thread.room
room[0] += thread.depth
handlers, deferral = thread.handlers, thread.deferral
if handlers[0] is not deferral:
    deferral.handler, handlers[0] = handlers[0], deferral
thread.is_stoppable = True
try:
{inside}
finally:
    thread.is_stoppable = False
    if handlers[0] is deferral:
        handlers[0] = deferral.handler
    room[0] -= thread.depth
"""


def crossing(inside: str, margin: int) -> str:
    """Source, indented by `margin`, that runs these statements with `thread`, a `Caller`, inside the VM."""
    return indent(_CROSSING.format(inside=indent(inside, "    ")), " " * margin)


_from_outside = instantiate(
    "def from_outside(work, thread, function, arguments):\n" + crossing("return work(thread, function, arguments)", 4)
)


class Caller(JavaThread):
    """A Python thread. It `is_stoppable` only during a call, and only then has room for `depth` more frames."""

    def __init__(self, vm: Machine) -> None:
        super().__init__(vm)
        self.room = vm.stack.room_cell()
        self.depth = min(vm.options.stack_size // BYTES_PER_FRAME, frames_that_fit())
        self.handlers, self.deferral = own_handler_cell(), Deferral(self)
        self.has_skipped_handlers = False

    def is_in_vm(self) -> bool:
        return self.is_stoppable

    def outermost_caller(self) -> JavaClass:
        return self.vm.state(_define_calling_class)


def _define_calling_class(vm: Machine) -> JavaClass:
    """To methods such as `Logger.getLogger`, Python code is an empty class on the class path."""
    name, entries = "pyjava/Python", ((model.UNUSABLE,), (model.CLASS, "pyjava/Python"))
    file = model.ClassFile(0, 52, entries, model.ACC_FINAL, 1, name, "java/lang/Object", (), (), (), {})
    loader = vm.classes.loader_of(system_loader(vm))
    load_class(loader, "java/lang/Object")  # which runs Java code, and so must come before the lock
    with vm.classes.lock:
        return loader.classes.get(name) or derive_class(loader, ClassRecord(name, file, {}, []), "Python")


class _Departure:
    """Kept in a thread-local, so that it goes when its Python thread does."""

    def __init__(self, caller: Caller) -> None:
        self.caller = caller

    def __del__(self) -> None:
        self.caller.unbind(TERMINATED)
        self.caller.vm.threads.forget(self.caller)


class Gate:
    def __init__(self, vm: Machine) -> None:
        self.vm = vm
        self.is_closed = False  # by its user, and not by Java code
        self._own = threading.local()
        # Each is told of a throwable that leaves Java, and of the exception that Python gets for it.
        self.escape_watchers: list[Callable[[JavaObject, BaseException], None]] = []

    def held_by_host(self) -> list[Any]:
        """The Java objects that Python's objects stand for, which are roots of the heap."""
        found = instances_of({each.facade for each in self.vm.classes.loaded() if each.facade})
        return [vars(each).get("_java") if hasattr(each, "__dict__") else each._java for each in found]

    def run(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """Call a function that works on the VM, and raise what Java throws as a Python exception."""
        threads = self.vm.threads
        if threads.has_ended:
            raise self.ending()
        thread: Any = threads.running.get(get_ident()) or Caller(self.vm)
        try:
            if thread.is_stoppable:  # Java has called back
                threads.stop_if_due()
                outer, thread.interruption = thread.interruption, None
                try:
                    return self._work(thread, function, arguments)
                finally:
                    thread.interruption = outer
            try:
                if not thread.fields:
                    _from_outside(self._work, thread, self._attach, (thread,))
                return _from_outside(self._work, thread, function, arguments)  # type: ignore[no-any-return]
            finally:
                if thread.pending or thread.has_skipped_handlers:
                    self._settle(thread)
        except (VmStop, VmFault, Expiry, Signalled) as error:
            failure = error
        try:
            raise self._as_seen_outside(failure)
        finally:
            del failure  # as in `_work`

    def _work(self, thread: JavaThread, function: Callable[..., Result], arguments: tuple[Any, ...]) -> Result:
        failure: BaseException | None
        try:
            try:
                result = function(*arguments)
            except Thrown as thrown:
                failure = thread.interruption or self._escape(thrown.throwable)
            except BaseException as error:
                if isinstance(thread, Caller) and not isinstance(error, Exception):
                    thread.has_skipped_handlers = True
                raise
            else:
                if not (failure := thread.interruption) and not self.vm.threads.has_ended:
                    return result
            raise VmStop if failure is None else failure
        finally:
            # An exception that a frame of its own traceback holds would keep the callers' variables until a collection.
            thread.interruption = failure = None

    def _escape(self, throwable: JavaObject) -> BaseException:
        exception: BaseException = from_java(throwable)
        for watcher in self.escape_watchers:
            watcher(throwable, exception)
        return exception

    def _settle(self, thread: Caller) -> None:
        """A thread that has left the VM holds no monitor, and a stop that found no place in Java lands here."""
        stop = thread.pending and thread.pending.take()
        if thread.has_skipped_handlers and not self.vm.threads.has_ended:
            thread.has_skipped_handlers = False
            for target in objects_locked_by(thread):
                while self.vm.monitors.is_held(target):
                    self.vm.monitors.exit(target)
        if stop:
            raise stop

    def finish(self, result: Result, error: BaseException | None) -> Result:
        """The rare endings of a call that `calls` made without `run`."""

        def conclude() -> Result:
            if error and isinstance(error, self.vm.exceptions.catchable):
                raise Thrown(self.vm.exceptions.throwable_for(error))
            if error:
                raise error
            return result

        return self.run(conclude)

    def _as_seen_outside(self, failure: VmStop | VmFault | Expiry | Signalled) -> BaseException:
        if isinstance(failure, Signalled):
            return failure.args[0]  # type: ignore[no-any-return]
        if isinstance(failure, VmFault):
            self.vm.threads.fail(failure)
        if isinstance(failure, Expiry):
            return TimeLimitExceeded("the Java call ran past its time limit")
        return self.ending()

    def ending(self) -> VMClosed:
        threads = self.vm.threads
        if threads.fault:
            crash = VMCrashed(f"a fault in pyjava ended the Java VM: {threads.fault.summary}")
            crash.__cause__ = threads.fault.__cause__
            return crash
        return VMClosed("the Java VM is closed") if self.is_closed else VMExited(threads.exit_status or 0)

    def _attach(self, caller: Caller) -> None:
        self._own.departure = _Departure(caller)
        attach(caller, threading.current_thread().name, is_daemon=True)


def attach(thread: JavaThread, name: str, is_daemon: bool) -> None:
    thread.vm.threads.attach(thread, name, is_daemon)
    assert thread.object is not None
    thread.object.contextClassLoader = system_loader(thread.vm)
