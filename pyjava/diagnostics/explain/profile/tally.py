"""The sums of a profile's samples. However long it runs, they stay within a fixed size."""

from __future__ import annotations

from collections import defaultdict
from time import monotonic
from typing import NamedTuple

from pyjava.diagnostics.explain.names import Names
from pyjava.diagnostics.explain.profile.activities import TIERS

MOST_FRAMES = 20_000  # that are walked, which is more than a stack of the default size holds
_MOST_METHODS, _MOST_THREADS, _MOST_CALLS = 50_000, 100, 100_000
_OUTERMOST, _INNERMOST = 100, 200  # the frames of a deep stack that the call tree keeps
_OTHER_THREADS = "other threads"
LEFT_OUT = "frames left out"


class MethodName(NamedTuple):
    klass: str
    name: str
    descriptor: str
    source: str | None
    module: str | None
    is_library: bool


_OTHER_METHODS = MethodName("(too many)", "(methods)", "()V", None, None, False)


class Sample(NamedTuple):
    thread: str
    stack: list[MethodName]  # outermost first
    activity: str
    seconds: float
    looks: int  # 0 for a thread that runs no Java code, whose clock is all that is read
    is_cut: bool = False


class Call:
    """A node of the call tree. A callee that is a string is the VM's work, or `LEFT_OUT`."""

    __slots__ = ("callees", "seconds")

    def __init__(self) -> None:
        self.seconds = 0.0
        self.callees: dict[MethodName | str, Call] = {}


class Tally:
    """Only the sampler writes. A reader copies a table before it goes through it."""

    def __init__(self, names: Names) -> None:
        self.names = names
        self.samples = self.cut_samples = 0
        self.unnamed_seconds = self.unplaced_seconds = 0.0
        self.failure: str | None = None
        self.activities: dict[str, float] = defaultdict(float)
        self.own: dict[tuple[MethodName, str], float] = defaultdict(float)  # by method and tier
        self.total: dict[MethodName, float] = defaultdict(float)
        self.total_by_source: dict[tuple[str | None, str | None], float] = defaultdict(float)  # with the module
        self.threads: dict[str, Call] = {}
        self._calls = 0
        self._earlier_seconds = 0.0
        self._since: float | None = None

    def begin(self) -> None:
        self._since = monotonic()

    def end(self) -> None:
        self._earlier_seconds, self._since = self.elapsed_seconds, None

    @property
    def elapsed_seconds(self) -> float:
        since = self._since
        return self._earlier_seconds + (monotonic() - since if since else 0.0)

    def add(self, sample: Sample) -> None:
        stack, seconds = sample.stack, sample.seconds
        if self.names and not any(map(self.names.match, {method.klass for method in stack})):
            self.unnamed_seconds += seconds
            return
        if len(self.total) >= _MOST_METHODS:
            stack = [method if method in self.total else _OTHER_METHODS for method in stack]
        self.samples += sample.looks
        self.cut_samples += sample.is_cut
        self.activities[sample.activity] += seconds
        methods = set(stack)
        for method in methods:
            self.total[method] += seconds
        for source in {(method.source, method.module) for method in methods}:
            self.total_by_source[source] += seconds
        if stack and sample.activity in TIERS:
            self.own[stack[-1], sample.activity] += seconds
        self._add_to_tree(sample, stack)

    def _add_to_tree(self, sample: Sample, stack: list[MethodName]) -> None:
        path: list[MethodName | str] = [*[LEFT_OUT] * sample.is_cut, *stack]
        if len(path) > _OUTERMOST + _INNERMOST:
            path[_OUTERMOST:-_INNERMOST] = [LEFT_OUT]
        if sample.activity not in TIERS:
            path.append(sample.activity)
        has_room = sample.thread in self.threads or len(self.threads) < _MOST_THREADS
        call = self.threads.setdefault(sample.thread if has_room else _OTHER_THREADS, Call())
        call.seconds += sample.seconds
        for step in path:
            is_left_out = self._calls >= _MOST_CALLS and step not in call.callees
            callee = LEFT_OUT if is_left_out else step
            if callee not in call.callees:
                call.callees[callee] = Call()
                self._calls += 1
            call = call.callees[callee]
            call.seconds += sample.seconds
            if is_left_out:
                break
