"""Finding hot methods, and compiling them, on a thread of its own. Looking at stacks costs less than counting calls."""

from __future__ import annotations

import _thread
import sys
from time import clock_gettime, thread_time
from types import FrameType
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from pyjava.vm.host.code import IN_MACHINE_CODE
from pyjava.vm.host.layout import unknown_layout
from pyjava.vm.host.threads import start_host_thread
from pyjava.vm.threads.frames import AllStacks

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Method
    from pyjava.vm.machine import Machine
    from pyjava.vm.tier2.policy.scheduler import Jit

# All in seconds.
_FIRST_PAUSE = 0.02
_PAUSE, _LONGEST_PAUSE = 0.001, 0.1
_SHORTEST_SAMPLE, _LONGEST_SAMPLE = 0.0001, 0.008  # what one sample may count for
_WORTH_LOADING_LLVM = 0.06  # in one method; loading takes about that long
_LONG_RUN = 2.0  # in all methods together, which is also worth it
_WORTH_COMPILING = 0.012
_SWITCH_INTERVAL = 0.0001  # while compiling: each call into LLVM ends with a wait for the interpreter lock

_PYTHON_FRAMES = 8  # how far above a translated method a native or an intrinsic may be running
_CALLERS = 3
_LINKING = ("pyjava.vm.classes", "pyjava.vm.execution")
_STACK_SIZE = 1 << 20


class Sampler:
    def __init__(self, vm: Machine) -> None:
        self.vm = vm
        self.seconds: WeakKeyDictionary[Method, float] = WeakKeyDictionary()
        self.total_seconds = 0.0
        self.start()

    def start(self) -> None:
        self._gate = _thread.allocate_lock()  # released to end the thread
        self._running = _thread.allocate_lock()
        self._gate.acquire()
        self._running.acquire()
        start_host_thread(self._run, _STACK_SIZE)

    def close(self) -> None:
        self._gate.release()
        if not self.vm.options.owns_process:  # Python must not exit while LLVM is at work
            self._running.acquire()
        if self.vm.jit:
            self.vm.jit.runtime.close()

    def _run(self) -> None:
        try:
            pause = _FIRST_PAUSE
            while not self._gate.acquire(timeout=pause):
                started = thread_time()
                with AllStacks() as tops:
                    is_busy, hot = self._sample(tops)
                    tops.clear()  # a frame that has returned would keep its variables alive
                cost = thread_time() - started
                if hot or self.vm.jit:
                    is_busy |= self._compile(hot)
                pause = max(_PAUSE, 30 * cost) if is_busy else min(2 * pause, _LONGEST_PAUSE)
        except BaseException as error:
            self.vm.threads.fail(error)
        finally:
            self._running.release()

    def _sample(self, tops: dict[int, FrameType]) -> tuple[bool, list[tuple[Method, bool]]]:
        """Whether any thread has been running, and what `_credit` found.

        A thread that often blocks is only ever seen blocked, so each counts by the processor time that it has used.
        """
        hot, is_busy = [], False
        for ident, top in tops.items():
            if (thread := self.vm.threads.running.get(ident)) and thread.is_stoppable:
                try:
                    before, thread.sampled_seconds = thread.sampled_seconds, clock_gettime(thread.cpu_clock)
                except OSError:  # it has just ended
                    continue
                if thread.sampled_seconds - before > _SHORTEST_SAMPLE:
                    is_busy = True
                    hot += self._credit(_tier1_frame(top), min(thread.sampled_seconds - before, _LONGEST_SAMPLE))
        return is_busy, hot

    def _credit(self, frame: FrameType | None, seconds: float) -> list[tuple[Method, bool]]:
        """The hot methods among the innermost few, and whether each one's frame has been seen before."""
        self.total_seconds += seconds if frame else 0
        is_loaded = self.vm.jit or self.total_seconds > _LONG_RUN
        hot = []
        for _ in range(_CALLERS):
            body = frame and _body_of(frame)
            if not frame or not body or not body.offsets or body.offsets[frame.f_lineno or 0] == IN_MACHINE_CODE:
                break
            spent = self.seconds[body.method] = self.seconds.get(body.method, 0.0) + seconds
            was_seen, frame.f_trace_lines = not frame.f_trace_lines, False  # a flag that only tracing uses
            if spent >= (_WORTH_COMPILING if is_loaded else _WORTH_LOADING_LLVM):
                hot.append((body.method, was_seen))
            frame, seconds = frame.f_back, seconds / 3
        return hot

    def _compile(self, hot: list[tuple[Method, bool]]) -> bool:
        """Take up the next request, if there is one."""
        interval = sys.getswitchinterval()
        if self.vm.options.owns_process:
            sys.setswitchinterval(_SWITCH_INTERVAL)
        jit = start_jit(self.vm)
        while hot:  # emptied, so that no method is kept from being unloaded
            method, is_long_running = hot.pop(0)
            (jit.watch_loops if is_long_running else jit.request)(method)
        if request := jit.next_request():
            jit.compile(*request)
        if self.vm.options.owns_process:
            sys.setswitchinterval(interval)
        return request is not None


def pause() -> None:
    """What machine code calls to let other threads run."""


def _body_of(frame: FrameType) -> Any:
    scope: Any = frame.f_builtins
    return None if type(scope) is dict else scope.bodies.get(id(frame.f_code))


def _tier1_frame(top: FrameType | None) -> FrameType | None:
    """The translated method that a thread is running, unless it is linking or in machine code."""
    for _ in range(_PYTHON_FRAMES):
        if top is None or top.f_code is pause.__code__ or top.f_globals.get("__package__") in _LINKING:
            break
        if (body := _body_of(top)) and body.offsets and body.offsets[top.f_lineno or 0] != IN_MACHINE_CODE:
            return top
        top = top.f_back
    return None


def start_jit(vm: Machine) -> Jit:
    if vm.jit is None:
        from pyjava.vm.tier2.policy.scheduler import Jit

        vm.jit = Jit(vm)
    return vm.jit


def _uses_tier2(vm: Machine) -> bool:
    return vm.options.compilation != "interpreted" and not unknown_layout()


def start_tier2(vm: Machine) -> None:
    """Once the VM has started."""
    if not _uses_tier2(vm):
        return
    if vm.options.compilation == "compiled":
        start_jit(vm).compile_at_first_call()
    vm.state(Sampler)


def resume_tier2_after_fork(vm: Machine) -> None:
    if vm.jit:
        vm.jit.resume_after_fork()
    if _uses_tier2(vm):
        vm.state(Sampler).start()
