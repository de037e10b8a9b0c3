"""Suspend counts, and how a suspended thread waits.

Nothing can pause a Python thread from outside. So a suspended thread is *loose* until it reaches one of the stepper's
checkpoints or an event, where it *holds* itself. One that is blocked or in a native has a checkpoint right after.
"""

from __future__ import annotations

from collections.abc import Callable
from time import monotonic, sleep
from typing import TYPE_CHECKING

from pyjava.vm.debug.stepper import Stepper
from pyjava.vm.heap.objects import JavaObject, Thrown
from pyjava.vm.threads.stopping import stop_threads

if TYPE_CHECKING:
    from pyjava.vm.debug.activations import Activation
    from pyjava.vm.debug.jdwp.ids import Ids
    from pyjava.vm.threads.java_thread import JavaThread

# In seconds.
_GLANCE = 0.001
_PATIENCE = 2.0  # with a thread that is busy with the VM's own work, in which its frames stand still


class ThreadState:
    def __init__(self, count: int) -> None:
        self.count = count
        self.is_held = self.is_at_event = self.is_invoking = False
        self.call: Callable[[], None] | None = None  # for it to make once it is resumed
        self.throwable: JavaObject | None = None  # for it to throw then
        self.frames: list[Activation] | None = None  # once they are asked for, while it is held
        self.era = 0  # how often it has been let go


class Suspension:
    def __init__(self, agent_thread: JavaThread, ids: Ids) -> None:
        self.vm, self.agent_thread = agent_thread.vm, agent_thread
        self.lock = self.vm.classes.lock
        self.vm_count = 0  # which a new thread starts with
        self._ids = ids
        self._stepper = self.vm.state(Stepper)
        self._states: dict[JavaThread, ThreadState] = {}
        self._loose: set[JavaThread] = set()
        self._is_settled = True
        self._is_over = False

    def state_of(self, thread: JavaThread) -> ThreadState:
        if thread not in self._states:
            with self.lock:
                self._states.setdefault(thread, ThreadState(self.vm_count))
                self._review(thread)
        return self._states[thread]

    def forget(self, thread: JavaThread) -> None:
        with self.lock:
            self._states.pop(thread, None)
            self._review(thread)

    def suspend(self, thread: JavaThread) -> None:
        with self.lock:
            self.state_of(thread).count += not self._is_over
            self._is_settled = False
            self._review(thread)

    def resume(self, thread: JavaThread) -> None:
        with self.lock:
            state = self.state_of(thread)
            if state.count == 1:
                state.era += 1
                if state.is_held:
                    thread.wake()
            state.count = max(state.count - 1, 0)
            self._review(thread)
            if not state.count and not state.is_held:
                self._throw_if_asked(thread)

    def suspend_all(self) -> None:
        with self.lock:
            self._ids.keep_what_is_sent(True)
            for thread in self._threads():
                self.suspend(thread)
            self.vm_count += not self._is_over

    def resume_all(self) -> None:
        with self.lock:
            for thread in self._threads():
                self.resume(thread)
            self.vm_count = max(self.vm_count - 1, 0)

    def _threads(self) -> set[JavaThread]:
        threads = {*self.vm.threads.all(), *list(self.vm.threads.running.values())} - {self.agent_thread}
        for gone in self._states.keys() - threads:  # a thread of Python's leaves without an event
            self.forget(gone)
        return threads

    def end(self) -> None:
        """Let every thread go, for good."""
        with self.lock:
            self._is_over, self.vm_count = True, 0
            self._stepper.interrupt(False)
            for thread, state in list(self._states.items()):
                state.count, state.call = min(state.count, 1), None
                self.resume(thread)

    def stop(self, thread: JavaThread, throwable: JavaObject) -> None:
        with self.lock:
            state = self.state_of(thread)
            state.throwable = throwable
            if not state.count and not state.is_held:
                self._throw_if_asked(thread)

    def _throw_if_asked(self, thread: JavaThread) -> None:
        state = self.state_of(thread)
        throwable, state.throwable = state.throwable, None
        if throwable:
            stop_threads({thread: Thrown(throwable)})

    def _review(self, thread: JavaThread) -> None:
        state = self._states.get(thread)
        (self._loose.add if state and state.count and not state.is_held else self._loose.discard)(thread)
        if not self._is_over:  # the next debugger may be there before this thread wakes
            self._stepper.interrupt(bool(self._loose))

    # On the thread itself

    def expect_at_event(self, thread: JavaThread) -> None:
        """It is about to be suspended and to `hold`, and the debugger may hear of that first."""
        state = self.state_of(thread)
        state.is_held = state.is_at_event = True

    def hold(self, thread: JavaThread) -> None:
        """Wait for as long as it is suspended, and make the debugger's calls."""
        state = self.state_of(thread)
        while state.count or state.is_held:
            try:
                while self._stays(thread, state):
                    thread.block()
            except BaseException:
                self._stays(thread, state, may_stay=False)
                raise
            call, state.call = state.call, None
            if not call:
                self._throw_if_asked(thread)
                self.vm.threads.stop_if_due()
                return
            call()

    def _stays(self, thread: JavaThread, state: ThreadState, may_stay: bool = True) -> bool:
        """A thread that Python has interrupted must be free to unwind."""
        with self.lock:
            state.is_held = may_stay and bool(state.count) and not thread.interruption
            if not state.is_held:
                state.is_at_event, state.frames = False, None
            self._review(thread)
            return state.is_held

    # On the agent's thread

    def frames_of(self, thread: JavaThread) -> list[Activation]:
        """A debugger asks once for each frame, and a stack may have thousands."""
        with self.lock:
            state = self.state_of(thread)
            frames = state.frames or self._stepper.activations(thread)
            state.frames = frames if state.is_held else None
            return frames

    def settle(self) -> None:
        """Wait until no suspended thread is running bytecode."""
        if self._is_settled:
            return
        self._is_settled, deadline = True, monotonic() + _PATIENCE
        moving = [each for each in list(self._loose) if not each.is_blocked and each.is_stoppable]
        while moving and monotonic() < deadline:
            were_in_natives = set(filter(self._is_in_native, moving))  # but perhaps only passing through
            sleep(_GLANCE)
            moving = [
                each
                for each in moving
                if each in self._loose
                and not each.is_blocked
                and not (each in were_in_natives and self._is_in_native(each))
            ]

    def _is_in_native(self, thread: JavaThread) -> bool:
        frames = self._stepper.activations(thread)
        return not frames or not frames[0].body.offsets
