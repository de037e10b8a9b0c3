"""Finding the methods that are hot in tier 1. Looking at stacks costs less than counting calls."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from time import clock_gettime
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary, ref

from pyjava.vm.execution.functions import runs_own_bytecode
from pyjava.vm.host.frames import AllStacks, PythonFrame, caller_of, java_code_of, line_of, mark_as_seen, module_of
from pyjava.vm.threads.frames import java_frame_at

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Method
    from pyjava.vm.machine import Machine

Hot = list[tuple["Method", bool]]  # each with whether its frame has been seen before, and so is long-running
_Credit = tuple["Method", float, bool]  # the same, with its seconds

# All in seconds.
_SHORTEST_SAMPLE, _LONGEST_SAMPLE = 0.0001, 0.008  # what one sample may count for
_SAMPLE_OF_CALLBACKS = 0.001  # about what the calls from C that one stands for take
_WORTH_OPTIMISING = 0.012  # in one method
# Where baseline code is to be had, optimising often costs more than it saves. Between these, a method needs a share.
WORTH_BESIDE_BASELINE, _ALWAYS_WORTH_OPTIMISING, _SHARE_WORTH_OPTIMISING = 0.05, 0.15, 0.02

# A program is broad once so many methods have been seen in tier 1, in so many seconds. Fewer do if it has many classes.
_BROAD_METHODS, _BROAD_SECONDS = 100, 0.3
_MANY_CLASSES, _FEWER_METHODS = 1000, 30

_PYTHON_FRAMES = 8  # how far above a translated method a native or an intrinsic may be running
_CALLERS = 3
_LINKING_OR_POLLING = ("pyjava.vm.classes.", "pyjava.vm.execution.", "pyjava.vm.tier2.")


class Sampler:
    def __init__(self, vm: Machine) -> None:
        self.vm = vm
        self.seconds: WeakKeyDictionary[Method, float] = WeakKeyDictionary()
        self.tier1_seconds = self.machine_seconds = self.most_seconds = 0.0  # the last is that of one method
        self.has_proved_broad = False  # in an earlier run, or by how much is hot
        self.on_sample: Callable[[Method, float], bool] | None = None  # tells whether it has baseline code

    @property
    def worth_optimising(self) -> float:
        share = _SHARE_WORTH_OPTIMISING * (self.tier1_seconds + self.machine_seconds)
        return min(max(share, WORTH_BESIDE_BASELINE), _ALWAYS_WORTH_OPTIMISING) if self.is_broad else _WORTH_OPTIMISING

    @property
    def is_broad(self) -> bool:
        methods = _FEWER_METHODS if self.vm.memory.metaspace.loaded_count >= _MANY_CLASSES else _BROAD_METHODS
        return self.has_proved_broad or (len(self.seconds) >= methods and self.tier1_seconds >= _BROAD_SECONDS)

    def sample(self) -> tuple[bool, Hot]:
        """Whether any thread has been running, and the hot methods among those that they are in."""
        with AllStacks() as tops:
            is_busy, credits = self._sample(tops)
            tops.clear()  # a frame that has returned would keep its variables alive
        return is_busy, [hot for each in credits for hot in self._credit_method(*each)]  # which takes the classes' lock

    def _sample(self, tops: dict[int, PythonFrame]) -> tuple[bool, list[_Credit]]:
        """A thread that often blocks or calls C is only ever seen there, so each counts by its processor time."""
        credits: list[_Credit] = []
        is_busy, crossers = False, self.vm.threads.right_of_way.crossers
        for ident, top in tops.items():
            if (thread := self.vm.threads.running.get(ident)) and thread.is_stoppable:
                try:
                    before, thread.sampled_seconds = thread.sampled_seconds, clock_gettime(thread.cpu_clock)
                except OSError:  # it has just ended
                    continue
                if thread.sampled_seconds - before > _SHORTEST_SAMPLE:
                    is_busy = True
                    frame = _tier1_frame(top, thread.is_blocked or ident in crossers)
                    credits += self._shares(frame, min(thread.sampled_seconds - before, _LONGEST_SAMPLE))
        for method in _taken(self.vm.execution.called_by_c):
            if runs_own_bytecode(method) and not (method.record and method.record.own_code):
                credits.append((method, _SAMPLE_OF_CALLBACKS, False))
        return is_busy, credits

    def _shares(self, frame: PythonFrame | None, seconds: float) -> Iterator[_Credit]:
        """The innermost few methods share the time."""
        self.tier1_seconds += seconds if frame else 0
        for _ in range(_CALLERS):
            if not frame or not (method := _tier1_method(frame)):
                break
            yield method, seconds, mark_as_seen(frame)
            frame, seconds = caller_of(frame), seconds / 3

    def _credit_method(self, method: Method, seconds: float, was_seen: bool) -> Hot:
        spent = self.seconds[method] = self.seconds.get(method, 0.0) + seconds
        self.most_seconds = max(self.most_seconds, spent)
        has_code = self.on_sample and self.on_sample(method, seconds)
        return [(method, was_seen)] if spent >= self.worth_optimising and (was_seen or not has_code) else []


def _taken(samples: deque[ref[Method]]) -> Iterator[Method]:
    while samples:
        if method := samples.popleft()():
            yield method


def tells_of_program(method: Method) -> bool:
    """Whether baseline code for it shows that this program is broad. The library's may come from any other."""
    return not method.owner.loader.is_privileged and not method.owner.is_hidden


def _tier1_method(frame: PythonFrame) -> Method | None:
    found = java_frame_at(frame, line_of(frame))
    return found[0].method if found and found[0].offsets else None


def _tier1_frame(top: PythonFrame | None, is_outside: bool) -> PythonFrame | None:
    """The translated method that a thread is running, unless it is linking or computing in machine code."""
    for _ in range(_PYTHON_FRAMES):
        if top is None or module_of(top).startswith(_LINKING_OR_POLLING):
            break
        if _tier1_method(top):
            return top
        if not is_outside and (body := java_code_of(top)) and body.offsets:
            break
        top = caller_of(top)
    return None
