"""The engine under `--explain=steps` and the debugger: it stops methods where its watchers ask.

docs/compilers.md describes the two forms of tier 1 that call it.
"""

from __future__ import annotations

from _thread import get_ident
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

from pyjava.vm.classfile.model import ACC_ABSTRACT, ACC_NATIVE
from pyjava.vm.debug.activations import Activation, Halts
from pyjava.vm.debug.throws import Throws
from pyjava.vm.debug.watches import Watch, watch_of
from pyjava.vm.execution.functions import in_form, replace_function
from pyjava.vm.host.frames import (
    AllStacks,
    PythonFrame,
    calling_frame,
    java_code_in,
    java_code_of,
)
from pyjava.vm.ir.names import ENTRY
from pyjava.vm.threads.frames import walk_stack

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from pyjava.vm.classes.members import Function, Method
    from pyjava.vm.debug.watcher import Watcher
    from pyjava.vm.machine import Machine
    from pyjava.vm.threads.java_thread import JavaThread


class Stepper:
    def __init__(self, vm: Machine) -> None:
        self.vm = vm
        self.has_claims = False
        self._is_interrupting = False
        self._watchers: tuple[Watcher, ...] = ()
        self._watches: WeakSet[Watch] = WeakSet()  # of the methods that have checkpoints
        self._claimed: WeakSet[Method] = WeakSet()
        self._halts = Halts(vm.stack)
        self.throws = throws = Throws(vm, self._halts)
        self._lock = vm.classes.lock
        vm.execution.stepper = self
        vm.execution.support.update(step=self._step, move=self._move, catching=throws.catching, leaving=throws.leaving)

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
            self.throws.hear(watcher, False)
            self._set_watchers(tuple([each for each in self._watchers if each is not watcher]))
            claimed = list(self._claimed)
        self.rebind(claimed)

    def _set_watchers(self, watchers: tuple[Watcher, ...]) -> None:
        execution, self._watchers = self.vm.execution, watchers
        self.refresh()
        execution.stays_in_tier1 = execution.form == "guarded" and bool(watchers)
        if execution.stays_in_tier1 and execution.compiler:
            execution.compiler.withdraw_all()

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
        return ((frame and self._halts.get(frame)) or Activation(*place, frame) for place, frame in stack)

    # For the rest of the VM: see `execution.engine.Stepping`

    def claims(self, method: Method) -> bool:
        return not method.flags & (ACC_NATIVE | ACC_ABSTRACT) and any(each.claims(method) for each in self._watchers)

    def has_stopped(self, frame: PythonFrame) -> bool:
        return frame in self._halts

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
        with self._halts.at(body, offset, frame) as here:
            self._pause_if_asked(here)
            for watcher, stops in watch_of(body).stops:
                if offset in stops:
                    (watcher.entered if offset == ENTRY else watcher.before)(here)

    def _move(self, offset: int, *stack: Any) -> Callable[[], Any] | None:
        frame = calling_frame()
        body = java_code_of(frame)
        with self._halts.at(body, offset, frame) as here:
            self._pause_if_asked(here)
            watch = watch_of(body)
            return watch.rest_of(frame, offset, stack) if watch.stops else None

    def _pause_if_asked(self, here: Activation) -> None:
        for watcher in self._watchers if self._is_interrupting else ():
            watcher.paused(here)
