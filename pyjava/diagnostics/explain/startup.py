"""What happened before main, and where did the time go?"""

from __future__ import annotations

import os
import time
from _thread import get_native_id
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pyjava.diagnostics.explain.drawing import Part, columns, heading
from pyjava.diagnostics.explain.names import Names, dotted, source_of
from pyjava.diagnostics.explain.output import Answer, Output
from pyjava.vm import events

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

_SLOWEST = 10
_BAR = 16  # characters
_STARTED_FIELD = 19  # in /proc/self/stat, counted from after the command's name


@dataclass(slots=True)
class Span:
    kind: str  # "phase", "load" or "initialiser"
    name: str
    thread: int
    start: float
    depth: int = 0
    source: str = ""
    classes: int = 0
    end: float | None = None
    nested_seconds: float = 0.0  # in other initialisers


def _now() -> float:
    return time.clock_gettime(time.CLOCK_BOOTTIME)


def _start_of_process() -> float:
    with open("/proc/self/stat", "rb") as status:
        return int(status.read().rpartition(b")")[2].split()[_STARTED_FIELD]) / os.sysconf("SC_CLK_TCK")


class Timeline:
    def __init__(self, vm: Machine, names: Names, output: Output) -> None:
        self.output = output
        self.owns_process = vm.options.owns_process
        self.spans: list[Span] = []
        if self.owns_process:
            name = "start Python, read the options"
            self.spans.append(Span("phase", name, get_native_id(), _start_of_process(), end=_now()))
        self.open: dict[tuple[str, int], list[Span]] = defaultdict(list)  # by kind and thread
        self.phases: list[Span] = []  # those that are open

    def __call__(self, event: events.Event) -> None:
        if isinstance(event, events.ClassLoaded):
            for phase in self.phases:
                phase.classes += 1
        elif isinstance(event, events.LoadStarted):
            self._begin("load", event.name)
        elif isinstance(event, events.LoadEnded):
            self._end("load")
        elif isinstance(event, events.InitialisationStarted):
            self._begin("initialiser", event.klass.name).source = source_of(event.klass)
        elif isinstance(event, events.InitialisationEnded):
            span = self._end("initialiser")
            for outer in self.open["initialiser", span.thread][-1:]:
                outer.nested_seconds += (span.end or 0) - span.start
        elif isinstance(event, events.PhaseEntered):
            self.phases.append(self._begin("phase", event.name))
        elif isinstance(event, events.PhaseLeft):
            self.phases.remove(self._end("phase"))
        elif isinstance(event, events.VmHalting):
            self.report(self.output)

    def _begin(self, kind: str, name: str) -> Span:
        stack = self.open[kind, get_native_id()]
        span = Span(kind, name, get_native_id(), _now(), len(stack))
        stack.append(span)
        self.spans.append(span)
        return span

    def _end(self, kind: str) -> Span:
        span = self.open[kind, get_native_id()].pop()
        span.end = _now()
        return span

    @property
    def origin(self) -> float:
        return self.spans[0].start if self.spans else _now()

    def report(self, output: Output) -> None:
        now = _now()
        timed = [(span, (span.end or now) - span.start) for span in list(self.spans)]
        if not self.owns_process:  # what the host program has done since is no part of it
            now = max([span.end or now for span, _ in timed if span.kind == "phase"], default=now)
        if output.form == "trace":
            output.write_json({"traceEvents": [self._trace_event(*each) for each in timed]})
            return
        initialisers = [(seconds - span.nested_seconds, span) for span, seconds in timed if span.kind == "initialiser"]
        answer = {
            "seconds": now - self.origin,
            "phases": [
                {"name": span.name, "depth": span.depth, "start": span.start - self.origin, "seconds": seconds,
                 "classes": span.classes}
                for span, seconds in timed
                if span.kind == "phase"
            ],
            "slowest_initialisers": [
                {"class": dotted(span.name), "source": span.source, "seconds": seconds}
                for seconds, span in sorted(initialisers, key=lambda each: -each[0])[:_SLOWEST]
            ],
        }  # fmt: skip
        output.write("startup", answer, _draw)

    def _trace_event(self, span: Span, seconds: float) -> Answer:
        """A complete event of the Trace Event Format, which counts in microseconds."""
        times = {"ts": (span.start - self.origin) * 1e6, "dur": seconds * 1e6}
        return {"name": dotted(span.name), "cat": span.kind, "ph": "X", "pid": os.getpid(), "tid": span.thread, **times}


def _draw(answer: Answer) -> Iterator[Part]:
    def bar(phase: Answer) -> str:
        first, length = (round(_BAR * phase[key] / answer["seconds"]) for key in ("start", "seconds"))
        return "\N{MIDDLE DOT}" * min(first, _BAR - 1) + "\N{BLACK SQUARE}" * max(length, 1)

    yield heading(f"Where {answer['seconds'] * 1000:.0f} ms went")
    rows = [
        (f"{each['start'] * 1000:.0f}", f"{each['seconds'] * 1000:.1f}", each["classes"],
         "  " * each["depth"] + each["name"], bar(each))
        for each in answer["phases"]
    ]  # fmt: skip
    yield columns(["at ms", "ms", "classes", "step", ""], rows, numeric=3)
    yield heading("\nThe slowest static initialisers, without those that they set off")
    slowest = [
        (f"{each['seconds'] * 1000:.1f}", each["class"], each["source"]) for each in answer["slowest_initialisers"]
    ]
    yield columns(["ms", "class", "source"], slowest, numeric=1)
