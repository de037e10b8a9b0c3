"""The thread that samples and compiles. Tier 2 starts only once there is work for it, so a short run never pays."""

from __future__ import annotations

import _thread
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from time import thread_time
from typing import TYPE_CHECKING

from pyjava.vm.events import CompilerFailed
from pyjava.vm.host.layout import unknown_layout
from pyjava.vm.host.threads import start_host_thread
from pyjava.vm.tier2.policy.failures import excuse
from pyjava.vm.tier2.policy.sampler import Hot, Sampler, tells_of_program

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Function, Method
    from pyjava.vm.machine import Machine
    from pyjava.vm.tier2.policy.scheduler import Scheduler

# All in seconds.
_FIRST_PAUSE = 0.02
_PAUSE, _LONGEST_PAUSE = 0.001, 0.1
_PAUSE_BESIDE_C = 0.006  # a thread that calls C hands over the interpreter lock at once, and not after 5 ms
_SWITCH_INTERVAL = 0.0001  # while compiling: each call into LLVM ends with a wait for the interpreter lock
_USUAL_SWITCH_INTERVAL = 0.005  # Python's own. Reading it might give what an `Alarm` has set for a moment.

_FIRST_REST = 0.5  # after a failure, and twice as long after each further one

_STACK_SIZE = 1 << 20

# The seconds in one method, or in all together, after which tier 2 starts. Without the cache it must load LLVM first.
_WORTH_STARTING, _WORTH_LOADING_LLVM = (0.015, 0.15), (0.06, 2.0)


class CompilerThread:
    def __init__(self, vm: Machine) -> None:
        self.vm = vm
        self.sampler = Sampler(vm)
        self.scheduler: Scheduler | None = None
        self._rest = _FIRST_REST
        self._thresholds: tuple[float, float] | None = None
        self._loading = _thread.RLock()
        if vm.options.compilation == "compiled":
            self._try_to_load()
        elif vm.execution.form == "plain":
            vm.execution.kept_function = self._start_for_kept_code
        self._start()

    def load(self) -> Scheduler:
        with self.vm.stack.extended(), self._loading:
            if not self.scheduler:
                from pyjava.vm.tier2.policy.scheduler import Scheduler

                self.scheduler = Scheduler(self.vm, self.sampler)
                self.scheduler.take_over()
        return self.scheduler

    def _try_to_load(self) -> None:
        try:
            self.load()
        except Exception as error:
            self._report(error)

    def _start_for_kept_code(self, method: Method) -> Function | None:
        """A program whose own classes have baseline code starts in it."""
        execution, pool = self.vm.execution, method.pool
        is_worth_a_look = pool.bindings is None and tells_of_program(method)
        if not is_worth_a_look or not self.vm.cache.get(pool.record.code_key, is_expected=False):
            return None
        execution.kept_function, self.sampler.has_proved_broad = None, True
        self._try_to_load()
        return self.scheduler.methods.kept_function(method) if self.scheduler else None

    def _has_passed(self, thresholds: tuple[float, float]) -> bool:
        sampler = self.sampler
        return sampler.most_seconds >= thresholds[0] or sampler.tier1_seconds >= thresholds[1] or sampler.is_broad

    def _is_worth_starting(self) -> bool:
        if not self._thresholds:
            from pyjava.vm.tier2.runtime.loading import has_routine_library

            self._thresholds = _WORTH_STARTING if has_routine_library(self.vm.cache) else _WORTH_LOADING_LLVM
        return self._has_passed(self._thresholds)

    def _start(self) -> None:
        self._gate = _thread.allocate_lock()  # released to end the thread
        self._running = _thread.allocate_lock()
        self._gate.acquire()
        try:
            start_host_thread(self._run, _STACK_SIZE)
        except Exception as error:
            self._report(error)

    def _report(self, error: Exception) -> None:
        reason = excuse(error, "tier 2")
        self.vm.events.report(CompilerFailed(reason))

    def resume_after_fork(self) -> None:
        self._loading = _thread.RLock()
        if self.scheduler:
            try:
                self.scheduler.runtime.start_ticking()
            except Exception as error:
                self._report(error)
        self._start()

    def close(self) -> None:
        self._gate.release()
        if not self.vm.options.owns_process:  # Python must not exit while LLVM is at work
            self._running.acquire()
        if self.scheduler:
            self.scheduler.close()

    def _run(self) -> None:
        if not self._running.acquire(blocking=False):
            return  # the VM has closed already
        try:
            pause = _FIRST_PAUSE
            while not self._gate.acquire(timeout=pause):
                try:
                    pause = self._take_turn(pause)
                except Exception as error:
                    pause, self._rest = self._rest, 2 * self._rest
                    with suppress(MemoryError):
                        self._report(error)
        except BaseException as error:
            self.vm.threads.fail(error)
        finally:
            self._running.release()

    def _take_turn(self, last_pause: float) -> float:
        """Gives the pause before the next."""
        if self.vm.execution.stays_in_tier1:
            return _LONGEST_PAUSE
        started = thread_time()
        is_busy, hot = self.sampler.sample()
        cost = thread_time() - started
        if self.scheduler or self._has_passed(self._thresholds or _WORTH_STARTING):
            with self._quick_switching():
                is_busy |= bool(self.scheduler or self._is_worth_starting()) and self._compile(hot)
        least = _PAUSE_BESIDE_C if self.vm.threads.right_of_way.crossers else _PAUSE
        return max(least, 30 * cost) if is_busy else min(2 * last_pause, _LONGEST_PAUSE)

    @contextmanager
    def _quick_switching(self) -> Iterator[None]:
        if self.vm.options.owns_process:
            sys.setswitchinterval(_SWITCH_INTERVAL)
        try:
            yield
        finally:
            if self.vm.options.owns_process:
                sys.setswitchinterval(_USUAL_SWITCH_INTERVAL)

    def _compile(self, hot: Hot) -> bool:
        """Take up the next request, if there is one."""
        if not self.scheduler:
            hot.clear()  # the next sample knows which of these have baseline code
        scheduler = self.scheduler or self.load()
        scheduler.broaden_if_due()
        while hot:  # emptied, so that no method is kept from being unloaded
            method, is_long_running = hot.pop(0)
            (scheduler.watch_loops if is_long_running else scheduler.request)(method)
        return scheduler.compile_next()


def _uses_tier2(vm: Machine) -> bool:
    return vm.options.compilation != "interpreted" and not unknown_layout()


def start_tier2(vm: Machine) -> None:
    """Once the VM has started."""
    if _uses_tier2(vm):
        vm.state(CompilerThread)


def resume_tier2_after_fork(vm: Machine) -> None:
    if _uses_tier2(vm):
        vm.state(CompilerThread).resume_after_fork()
