"""The engine under `--explain=steps` and the debugger: it stops methods where its watchers ask.

docs/compilers.md describes the two forms of tier 1 that call it.
"""

from __future__ import annotations

from _thread import get_ident
from itertools import chain
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

from pyjava.vm.classfile.model import ACC_ABSTRACT, ACC_NATIVE
from pyjava.vm.debug.activations import Activation, handler_in
from pyjava.vm.debug.watches import Watch, watch_of
from pyjava.vm.execution.functions import in_form, replace_function
from pyjava.vm.heap.objects import JavaObject, Thrown
from pyjava.vm.host.frames import (
    AllStacks,
    PythonFrame,
    caller_of,
    calling_frame,
    catcher_of,
    java_code_in,
    java_code_of,
    java_positions,
)
from pyjava.vm.host.stack import CATCH_ROOM
from pyjava.vm.ir.names import ENTRY
from pyjava.vm.threads.frames import java_frame_at, walk_stack

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from pyjava.vm.classes.members import Function, Method
    from pyjava.vm.debug.watcher import Watcher
    from pyjava.vm.execution.bodies import Body
    from pyjava.vm.machine import Machine
    from pyjava.vm.threads.java_thread import JavaThread

_IGNORED = "ignored"  # after the throwable in a `Thrown`


class Stepper:
    def __init__(self, vm: Machine) -> None:
        self.vm = vm
        self.has_claims = False
        self._is_interrupting = False
        self._watchers: tuple[Watcher, ...] = ()
        self._hearing_throws: dict[Watcher, bool] = {}  # with whether each needs the caught ones
        self._ignores_caught = False
        self._watches: WeakSet[Watch] = WeakSet()  # of the methods that have checkpoints
        self._claimed: WeakSet[Method] = WeakSet()
        self._stopped: dict[PythonFrame, Activation] = {}
        self._lock = vm.classes.lock
        vm.execution.stepper = self
        vm.execution.support.update(step=self._step, move=self._move, catching=self._catching, leaving=self._leaving)

    # For watchers

    def guard_all(self) -> None:
        """Before the VM starts. Any method can then be stopped without a claim, even in a frame that is running.

        Machine code runs only while there is no watcher.
        """
        self.vm.execution.form = "guarded"

    def add(self, watcher: Watcher, makes_claims: bool = True) -> None:
        """Without `makes_claims`, it claims nothing before it calls `rebind`, which spares a search of the library."""
        with self._lock:
            self._set_watchers((*self._watchers, watcher))
        if makes_claims:
            self.rebind(method for klass in self.vm.classes.loaded() for method in klass.methods.values())

    def remove(self, watcher: Watcher) -> None:
        with self._lock:
            self.hear_throws(watcher, False)
            self._set_watchers(tuple([each for each in self._watchers if each is not watcher]))
            claimed = list(self._claimed)
        self.rebind(claimed)

    def _set_watchers(self, watchers: tuple[Watcher, ...]) -> None:
        execution, self._watchers = self.vm.execution, watchers
        self.refresh()
        execution.stays_in_tier1 = execution.form == "guarded" and bool(watchers)
        if execution.stays_in_tier1 and execution.compiler:
            execution.compiler.withdraw_all()

    def hear_throws(self, watcher: Watcher, is_wanted: bool, needs_caught: bool = True) -> None:
        """Without `needs_caught`, it may not be told of a throwable that has a handler, which is much quicker."""
        with self._lock:
            others = {each: needs for each, needs in self._hearing_throws.items() if each is not watcher}
            self._hearing_throws = {**others, watcher: needs_caught} if is_wanted else others
            self._ignores_caught = not any(self._hearing_throws.values())

    def refresh(self) -> None:
        """Ask the watchers again where to stop."""
        with self._lock:
            for watch in self._watches:
                self._ask_about(watch)

    def _ask_about(self, watch: Watch) -> None:
        watch.set_stops([(each, stops) for each in self._watchers if (stops := each.stops_in(watch.body))])
        watch.set_flag(self._is_interrupting)

    def interrupt(self, is_wanted: bool) -> None:
        """While this holds, each thread tells the watchers that it has `paused` at every checkpoint."""
        with self._lock:
            if is_wanted != self._is_interrupting:
                self._is_interrupting = is_wanted
                for watch in self._watches:
                    watch.set_flag(is_wanted)

    def rebind(self, methods: Iterable[Method]) -> None:
        """Whether they are claimed may have changed. That counts from their next calls on. This runs no Java code."""
        execution = self.vm.execution
        with self.vm.stack.extended(), self._lock:
            self.has_claims = bool(self._watchers)
            for method in methods:
                has_run = method.function or method.record
                if has_run and self.claims(method) != (method in self._claimed):
                    (self._claimed.discard if method in self._claimed else self._claimed.add)(method)
                    if method not in execution.replaced_methods:
                        replace_function(method, None)
            execution.alterations.note_claims()

    def activations(self, thread: JavaThread) -> list[Activation]:
        """Innermost first, with natives and hidden frames."""
        if thread.ident == get_ident():
            return list(self._activations_from(calling_frame(), thread.ident))
        with AllStacks() as tops:
            return list(self._activations_from(tops.get(thread.ident), thread.ident))

    def outwards_from(self, here: Activation) -> Iterator[Activation]:
        """The same for the current thread, from the one that a watcher was told of, and only as far as is read."""
        return self._activations_from(here.python_frame, get_ident())

    def _activations_from(self, top: PythonFrame | None, ident: int) -> Iterator[Activation]:
        stack = walk_stack(top, ident)
        return ((frame and self._stopped.get(frame)) or Activation(*place, frame) for place, frame in stack)

    # For the rest of the VM: see `execution.engine.Stepping`

    def claims(self, method: Method) -> bool:
        return not method.flags & (ACC_NATIVE | ACC_ABSTRACT) and any(each.claims(method) for each in self._watchers)

    def has_stopped(self, frame: PythonFrame) -> bool:
        return frame in self._stopped

    def translated(self, method: Method) -> Function:
        is_claimed = self.claims(method)
        if is_claimed:
            with self._lock:
                self._claimed.add(method)
        return self.adopt(in_form(method, "stepping" if is_claimed else self.vm.execution.form))

    def adopt(self, function: Function) -> Function:
        body = java_code_in(function)
        if body.form != "plain":
            with self._lock:
                self._watches.add(watch := watch_of(body))
                self._ask_about(watch)
        return function

    # For translated code

    def _step(self, offset: int) -> None:
        frame = calling_frame()
        body = java_code_of(frame)
        with _Halt(self, body, offset, frame) as here:
            self._pause_if_asked(here)
            for watcher, stops in watch_of(body).stops:
                if offset in stops:
                    (watcher.entered if offset == ENTRY else watcher.before)(here)

    def _move(self, offset: int, *stack: Any) -> Callable[[], Any] | None:
        frame = calling_frame()
        body = java_code_of(frame)
        with _Halt(self, body, offset, frame) as here:
            self._pause_if_asked(here)
            watch = watch_of(body)
            return watch.rest_of(frame, offset, stack) if watch.stops else None

    def _pause_if_asked(self, here: Activation) -> None:
        for watcher in self._watchers if self._is_interrupting else ():
            watcher.paused(here)

    def _catching(self, error: Exception) -> JavaObject:
        throwable = self.vm.exceptions.caught(error)
        if self._hearing_throws and not _was_reported(error) and not self._is_ignored(error):
            self._report_throw(error, throwable, is_leaving=False)
        return throwable

    def _leaving(self, error: Exception) -> None:
        """It raises Java's throwable in place of an error of Python's, so that the same one is seen further out."""
        try:
            if not self._hearing_throws or _IGNORED in error.args or self._is_ignored(error):
                return
            if not isinstance(error, self.vm.options.interruptions):
                throwable = self.vm.exceptions.throwable_for(error)
                self._report_throw(error, throwable, is_leaving=True)
                if not isinstance(error, Thrown):
                    raise Thrown(throwable, "reported") from None
                error.args = throwable, "reported"
        finally:
            self.vm.stack.room.value -= CATCH_ROOM

    def _is_ignored(self, error: Exception) -> bool:
        if not self._ignores_caught or not isinstance(error, Thrown) or _was_reported(error):
            return False
        frame, line = catcher_of(error)
        places = chain([(java_frame_at(frame, line), frame)], java_positions(caller_of(frame)))
        for place, _ in places:
            if place and handler_in(place[0], place[1], error.args[0]) is not None:
                error.args = error.args[0], _IGNORED
                return True
        return False

    def _report_throw(self, error: Exception, throwable: JavaObject, is_leaving: bool) -> None:
        frame, line = catcher_of(error)  # the frame itself is in its `except` by now
        is_new, watch = not _was_reported(error), watch_of(java_code_of(frame))
        if (is_new or watch.stops) and (place := java_frame_at(frame, line)):
            with _Halt(self, *place, frame) as here:
                for watcher in self._hearing_throws if is_new else ():
                    watcher.thrown(here, throwable)
                for watcher, _ in watch.stops if is_leaving else ():
                    watcher.unwinding(here, throwable)


class _Halt:
    """The time for which a frame is with the watchers."""

    __slots__ = ("extension", "frame", "here", "stopped")

    def __init__(self, stepper: Stepper, body: Body, offset: int, frame: PythonFrame) -> None:
        self.here, self.frame, self.stopped = Activation(body, max(offset, 0), frame), frame, stepper._stopped
        self.extension = stepper.vm.stack.extended()

    def __enter__(self) -> Activation:
        self.extension.__enter__()
        self.stopped[self.frame] = self.here
        return self.here

    def __exit__(self, *_: object) -> None:
        del self.stopped[self.frame]
        self.extension.__exit__()


def _was_reported(error: Exception) -> bool:
    return isinstance(error, Thrown) and len(error.args) > 1
