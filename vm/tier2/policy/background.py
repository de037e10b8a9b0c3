"""The thread that samples and compiles. It loads LLVM only once something is hot, so a short run never pays."""

from __future__ import annotations

import _thread
import sys
from contextlib import suppress
from time import thread_time
from typing import TYPE_CHECKING

from pyjava.vm.events import CompilerFailed
from pyjava.vm.host.address_space import room_for_library
from pyjava.vm.host.layout import unknown_layout
from pyjava.vm.host.threads import start_host_thread
from pyjava.vm.tier2.policy.failures import excuse
from pyjava.vm.tier2.policy.sampler import Hot, Sampler

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine
    from pyjava.vm.tier2.policy.scheduler import Scheduler

# All in seconds.
_FIRST_PAUSE = 0.02
_PAUSE, _LONGEST_PAUSE = 0.001, 0.1
_SWITCH_INTERVAL = 0.0001  # while compiling: each call into LLVM ends with a wait for the interpreter lock

_FIRST_REST = 0.5  # after a failure, and twice as long after each further one

_STACK_SIZE = 1 << 20
_LLVM_SIZE = 200 << 20  # of address space


class CompilerThread:
    def __init__(self, vm: Machine) -> None:
        self.vm = vm
        self.sampler = Sampler(vm)
        self.scheduler: Scheduler | None = None
        self._rest = _FIRST_REST
        if vm.options.compilation == "compiled":
            try:
                self._load()
            except Exception as error:
                self._report(error)
        self._start()

    def _load(self) -> Scheduler:
        with self.vm.stack.extended():
            with room_for_library(0 if "llvmlite.binding" in sys.modules else _LLVM_SIZE):
                from pyjava.vm.tier2.policy.scheduler import Scheduler

            self.vm.execution.compiler = self.scheduler = Scheduler(self.vm)
        return self.scheduler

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
            self.scheduler.runtime.close()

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
        started = thread_time()
        is_busy, hot = self.sampler.sample()
        cost = thread_time() - started
        if hot or self.scheduler:
            is_busy |= self._compile(hot)
        return max(_PAUSE, 30 * cost) if is_busy else min(2 * last_pause, _LONGEST_PAUSE)

    def _compile(self, hot: Hot) -> bool:
        """Take up the next request, if there is one."""
        interval = sys.getswitchinterval()
        if self.vm.options.owns_process:
            sys.setswitchinterval(_SWITCH_INTERVAL)
        try:
            scheduler = self.scheduler or self._load()
            while hot:  # emptied, so that no method is kept from being unloaded
                method, is_long_running = hot.pop(0)
                (scheduler.watch_loops if is_long_running else scheduler.request)(method)
            if request := scheduler.next_request():
                scheduler.compile(*request)
            return request is not None
        finally:
            if self.vm.options.owns_process:
                sys.setswitchinterval(interval)


def _uses_tier2(vm: Machine) -> bool:
    return vm.options.compilation != "interpreted" and not unknown_layout()


def start_tier2(vm: Machine) -> None:
    """Once the VM has started."""
    if _uses_tier2(vm):
        vm.state(CompilerThread)


def resume_tier2_after_fork(vm: Machine) -> None:
    if _uses_tier2(vm):
        vm.state(CompilerThread).resume_after_fork()
