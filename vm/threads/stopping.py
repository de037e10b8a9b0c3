"""Making a thread raise an error, but only where Java code could throw. docs/host.md has the places."""

from __future__ import annotations

from _thread import get_ident, start_new_thread
from time import sleep
from typing import Any

from pyjava.vm.execution.bodies import Body
from pyjava.vm.heap.objects import JavaObject, Thrown, VmStop
from pyjava.vm.host.atomics import atomic
from pyjava.vm.host.frames import (
    AllStacks,
    CallWatch,
    PythonFrame,
    calling_frame,
    instruction_of,
    is_entering,
    java_code_of,
    module_of,
    outwards,
)
from pyjava.vm.host.threads import raise_if_still_at
from pyjava.vm.ir.names import hot_flag
from pyjava.vm.threads.frames import java_frame_at
from pyjava.vm.threads.java_thread import PARKED, TIMED_PARKED, JavaThread
from pyjava.vm.threads.patience import Patience

_RETRY_SECONDS = 0.002
_FRAMES_TO_WATCH = 20  # with less room, the watch could overflow the stack in the VM's own work


@atomic
def stop_threads(errors: dict[JavaThread, BaseException]) -> bool:
    """Have each thread that is running the VM's code raise its error soon. Tells whether any is."""
    stops = []
    for stop in [Stop(thread, error) for thread, error in errors.items()]:
        if stop.thread.is_stoppable:  # Atomic with the store
            stop.thread.pending = stop
            stops.append(stop)
    if _press(stops):
        try:  # noqa: SIM105 (contextlib would slow the start)
            start_new_thread(_insist, (stops,))
        except RuntimeError:
            pass  # loops and blocking calls need no further push
    return bool(stops)


def _insist(stops: list[Stop]) -> None:
    while stops:
        sleep(_RETRY_SECONDS)
        stops = _press(stops)


def _press(stops: list[Stop]) -> list[Stop]:
    """Gives those that have yet to land."""
    stops = [stop for stop in stops if stop.thread.pending is stop and stop.thread.is_stoppable]
    if stops:
        with AllStacks() as tops:
            for stop in stops:
                if top := tops.get(stop.thread.ident):
                    stop.press(top)
    return stops


def is_in_callback(thread: JavaThread, top: PythonFrame) -> bool:
    """Whether this is Python code of the host program's, which Java has called."""
    for frame in outwards(top):
        if java_code_of(frame) or module_of(frame).startswith("pyjava."):
            return module_of(frame) in thread.vm.options.callback_modules
    return False


class Stop:
    """It is its thread's `pending` until it lands."""

    def __init__(self, thread: JavaThread, error: BaseException) -> None:
        self.thread, self.error = thread, error
        self._patience = Patience(thread)
        self._raised_flags: list[tuple[dict[str, Any], str]] = []
        self._calls = CallWatch(self._land_at_entry)
        # The VM's end lands once in a callback, unless that caused it, and then in Java code for as long as any runs.
        self._is_final = isinstance(error, VmStop)
        self._spares_callback = self._is_final and thread.ident == get_ident()

    def take(self) -> BaseException:
        if self._is_final:
            self._spares_callback = True
            return VmStop()
        if self.thread.pending is self:
            self.thread.pending = None
        self._calls.end()
        for names, flag in self._raised_flags:
            names[flag] = False
        if self._patience.has_interrupted and self.thread.object:
            self.thread.object.interrupted = 0
        return self.error

    def _is_due(self, top: PythonFrame, is_blocked: bool = False) -> bool:
        return self._is_final or self._patience.is_spent(top, is_blocked)

    # On the thread itself

    def land_if_due(self) -> None:
        with self.thread.vm.stack.extended():
            if self._is_due(calling_frame()):
                raise self.take()
        self._calls.start()  # the thread may now spend so long in these tests that `press` never finds it elsewhere

    def _land_at_entry(self, frame: PythonFrame) -> None:
        vm = self.thread.vm
        if self.thread.pending is not self or vm.stack.room.value < _FRAMES_TO_WATCH:
            self._calls.end()
        elif found := java_frame_at(frame, None):
            body = found[0]
            if body.offsets and body.method.owner.vm is vm and is_entering(frame, 0, body.method.function):
                self.land_if_due()

    def land_before_blocking(self) -> None:
        """The library takes a parked thread off its queues only if it returns, so that is interrupted first."""
        thread = self.thread
        with thread.vm.stack.extended():
            if not self._is_due(calling_frame(), is_blocked=True):
                return
            is_parked = thread.object and thread.fields.threadStatus in (PARKED, TIMED_PARKED)
            if not is_parked or self._patience.has_interrupted or isinstance(self.error, Thrown | VmStop):
                raise self.take()
            self._patience.has_interrupted = True
            if compiler := thread.vm.execution.compiler:
                compiler.forget_types()  # and so its stack traces, lest `land_instead_of` be passed by
            thread.object.interrupted = 1  # type: ignore[union-attr]
            thread.wake()

    def land_instead_of(self, throwable: JavaObject) -> None:
        if self._patience.has_interrupted and throwable.vm_class.name == "java/lang/InterruptedException":
            raise self.take()

    # On another

    def press(self, top: PythonFrame) -> None:
        thread, instruction = self.thread, instruction_of(top)
        thread.wake()
        thread.signal()
        for frame in outwards(top):
            if (body := java_code_of(frame)) and body.offsets and body.method.owner.vm is thread.vm:
                self._raise_flag(body)
        body = java_code_of(top)
        if body:  # a recursion need have no loop
            is_translated = bool(body.offsets)  # and else it may be in C, whose next callback would get the error
            may_raise = (self._is_final and is_translated) or is_entering(top, instruction, body.method.function)
        else:
            may_raise = not self._spares_callback and is_in_callback(thread, top)
        if may_raise and self._is_due(top, is_blocked=not body):
            raise_if_still_at(thread.ident, top, instruction, self._error_class())

    @atomic
    def _raise_flag(self, body: Body) -> None:
        names, flag = body.pool.bindings.globals, hot_flag(body.index)  # type: ignore[union-attr]
        if not names.get(flag) and self.thread.pending is self:  # Atomic from the second test on
            names[flag] = True
            self._raised_flags += [(names, flag)]

    def _error_class(self) -> type[BaseException]:
        """Only a class can be raised in another thread. That thread calls it, and so gets the error."""
        return type("Landing", (type(self.error),), {"__new__": lambda _: self.take()})
