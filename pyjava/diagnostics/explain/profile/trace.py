"""A profile in the Trace Event Format. Each thread's calls are merged, so its axis is processor time, not a clock."""

from __future__ import annotations

from functools import cache
from typing import TypeVar

from pyjava.diagnostics.explain.output import Answer
from pyjava.diagnostics.explain.profile.activities import TITLES
from pyjava.diagnostics.explain.profile.answer import method_text, source_text
from pyjava.diagnostics.explain.profile.tally import Call, MethodName, Tally

Key = TypeVar("Key")

_PROCESS = 1


def trace_of(tally: Tally) -> Answer:
    label = cache(_label)
    events: list[Answer] = [{"name": "process_name", "ph": "M", "pid": _PROCESS, "args": {"name": "pyjava"}}]
    for number, (name, root) in enumerate(_largest_first(tally.threads), _PROCESS + 1):
        thread = {"pid": _PROCESS, "tid": number}
        events.append({"name": "thread_name", "ph": "M", **thread, "args": {"name": name}})
        pending = _laid_out(root, 0, _microseconds(root))
        while pending:  # a caller comes before its callees, which is how viewers nest events of the same extent
            step, call, start, length = pending.pop()
            events.append({**label(step), "ph": "X", **thread, "ts": start, "dur": length})
            pending += _laid_out(call, start, length)
    return {"traceEvents": events}


def _laid_out(caller: Call, start: int, length: int) -> list[tuple[MethodName | str, Call, int, int]]:
    """Its callees from right to left. They stay inside it, even if samples are still coming in."""
    placed, end = [], start + length
    for step, call in _largest_first(caller.callees):
        if taken := min(_microseconds(call), end - start):
            placed.append((step, call, start, taken))
            start += taken
    return placed[::-1]


def _largest_first(calls: dict[Key, Call]) -> list[tuple[Key, Call]]:
    return sorted(calls.copy().items(), key=lambda each: -each[1].seconds)


def _microseconds(call: Call) -> int:
    return int(call.seconds * 1e6)


def _label(step: MethodName | str) -> dict[str, str]:
    if isinstance(step, MethodName):
        return {"name": method_text(step), "cat": source_text(step.source, step.module)}
    return {"name": f"[VM: {TITLES[step]}]" if step in TITLES else f"[{step}]", "cat": "pyjava"}
