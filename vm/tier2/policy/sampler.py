"""Finding the methods that are hot in tier 1. Looking at stacks costs less than counting calls."""

from __future__ import annotations

from time import clock_gettime
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from pyjava.vm.host.frames import AllStacks, PythonFrame, caller_of, line_of, mark_as_seen, module_of
from pyjava.vm.threads.frames import java_frame_at

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Method
    from pyjava.vm.machine import Machine

Hot = list[tuple["Method", bool]]  # each with whether its frame has been seen before, and so is long-running

# All in seconds.
_SHORTEST_SAMPLE, _LONGEST_SAMPLE = 0.0001, 0.008  # what one sample may count for
_WORTH_LOADING_LLVM = 0.06  # in one method; loading takes about that long
_LONG_RUN = 2.0  # in all methods together, which is also worth it
_WORTH_COMPILING = 0.012

_PYTHON_FRAMES = 8  # how far above a translated method a native or an intrinsic may be running
_CALLERS = 3
_LINKING_OR_POLLING = ("pyjava.vm.classes.", "pyjava.vm.execution.", "pyjava.vm.tier2.runtime.polling")


class Sampler:
    def __init__(self, vm: Machine) -> None:
        self.vm = vm
        self.seconds: WeakKeyDictionary[Method, float] = WeakKeyDictionary()
        self.total_seconds = 0.0

    def sample(self) -> tuple[bool, Hot]:
        """Whether any thread has been running, and the hot methods among those that they are in."""
        with AllStacks() as tops:
            found = self._sample(tops)
            tops.clear()  # a frame that has returned would keep its variables alive
        return found

    def _sample(self, tops: dict[int, PythonFrame]) -> tuple[bool, Hot]:
        """A thread that often blocks is only ever seen blocked, so each counts by the processor time that it uses."""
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

    def _credit(self, frame: PythonFrame | None, seconds: float) -> Hot:
        """The innermost few methods share the time."""
        self.total_seconds += seconds if frame else 0
        is_loaded = self.vm.execution.compiler or self.total_seconds > _LONG_RUN
        hot = []
        for _ in range(_CALLERS):
            if not frame or not (method := _tier1_method(frame)):
                break
            spent = self.seconds[method] = self.seconds.get(method, 0.0) + seconds
            was_seen = mark_as_seen(frame)
            if spent >= (_WORTH_COMPILING if is_loaded else _WORTH_LOADING_LLVM):
                hot.append((method, was_seen))
            frame, seconds = caller_of(frame), seconds / 3
        return hot


def _tier1_method(frame: PythonFrame) -> Method | None:
    found = java_frame_at(frame, line_of(frame))
    return found[0].method if found and found[0].offsets else None


def _tier1_frame(top: PythonFrame | None) -> PythonFrame | None:
    """The translated method that a thread is running, unless it is linking or in machine code."""
    for _ in range(_PYTHON_FRAMES):
        if top is None or module_of(top).startswith(_LINKING_OR_POLLING):
            break
        if _tier1_method(top):
            return top
        top = caller_of(top)
    return None
