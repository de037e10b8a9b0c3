"""A profile as data, and as text."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from math import sqrt

from pyjava.diagnostics.explain.drawing import Part, columns, facts, folded, heading
from pyjava.diagnostics.explain.names import location_of_source, short
from pyjava.diagnostics.explain.output import Answer
from pyjava.diagnostics.explain.profile.activities import TIERS, TITLES
from pyjava.diagnostics.explain.profile.tally import MOST_FRAMES, MethodName, Tally
from pyjava.vm.classfile.descriptors import source_name, split_method_descriptor

_METHODS, _CALLERS, _SOURCES, _THREADS = 15, 10, 10, 5  # that the text shows
_LEAST_SHARE, _WORTH_MENTIONING = 0.005, 0.02
_BIAS = (
    "Threads stop at calls and in loops, so what a method does after the last of those may count as its caller's own "
    "time. A small method with neither does so in machine code."
)


def source_text(source: str | None, module: str | None) -> str:
    """A module of the image by its name, and else the jar or folder."""
    if module and (source or "jrt:").startswith("jrt:"):
        return module
    return short(location_of_source(source))


def method_text(method: MethodName) -> str:
    parameters = [source_name(each).rpartition(".")[2] for each in split_method_descriptor(method.descriptor)[0]]
    return f"{method.klass}.{method.name}({', '.join(parameters)})"


def answer_from(tally: Tally) -> Answer:
    place = cache(source_text)
    own: dict[MethodName, dict[str, float]] = defaultdict(dict)
    own_by_source: dict[tuple[str | None, str | None], float] = defaultdict(float)
    for (method, tier), seconds in tally.own.copy().items():
        own[method][tier] = seconds
        own_by_source[method.source, method.module] += seconds
    methods = [
        {"method": method_text(method), "class": method.klass, "name": method.name, "descriptor": method.descriptor,
         "source": place(method.source, method.module), "is_library": method.is_library,
         "is_named": bool(tally.names) and tally.names.match(method.klass),
         "own_seconds": sum(own[method].values()), "total_seconds": seconds, "tiers": own[method]}
        for method, seconds in tally.total.copy().items()
    ]  # fmt: skip
    sources = [
        {"source": place(*source), "module": source[1], "own_seconds": own_by_source[source], "total_seconds": seconds}
        for source, seconds in tally.total_by_source.copy().items()
    ]
    activities = dict(sorted(tally.activities.copy().items(), key=lambda each: -each[1]))
    threads = [{"name": name, "seconds": call.seconds} for name, call in tally.threads.copy().items()]
    return {
        "names": tally.names.text or None,
        "seconds": sum(activities.values()),
        "elapsed_seconds": tally.elapsed_seconds,
        "unnamed_seconds": tally.unnamed_seconds,
        "unplaced_seconds": max(tally.unplaced_seconds, 0.0),
        "samples": tally.samples,
        "cut_samples": tally.cut_samples,
        "tiers": {tier: activities.get(tier, 0.0) for tier in TIERS},
        "vm_work": {work: seconds for work, seconds in activities.items() if work not in TIERS},
        "methods": sorted(methods, key=_most_first),
        "sources": sorted(sources, key=_most_first),
        "threads": sorted(threads, key=lambda each: -each["seconds"]),
        "bias": _BIAS,
        "failure": tally.failure,
    }


def _most_first(row: Answer) -> tuple[float, float]:
    return -row["own_seconds"], -row["total_seconds"]


def draw(answer: Answer) -> Iterator[Part]:
    whole, names, samples = answer["seconds"], answer["names"], answer["samples"]
    if answer["failure"]:
        yield heading(f"Sampling ended early, by a fault in pyjava: {answer['failure']}", "bold red")
    if not samples:
        yield heading(f"No sample found {f'a method of {names}' if names else 'Java code'} running")
        return

    def share(seconds: float) -> str:
        return f"{seconds / whole:.1%}"

    def largest(rows: list[Answer], key: str, count: int) -> list[Answer]:
        return sorted([row for row in rows if row[key] >= _LEAST_SHARE * whole], key=lambda row: -row[key])[:count]

    def parts(seconds: dict[str, float]) -> str:
        ordered = sorted(seconds.items(), key=lambda each: -each[1])
        return ", ".join([f"{TITLES[kind]} {share(each)}" for kind, each in ordered if each >= _LEAST_SHARE * whole])

    def method_table(rows: list[Answer]) -> Part:
        cells = [
            (share(row["own_seconds"]), share(row["total_seconds"]), _tiers_text(row["tiers"]), row["method"],
             os.path.basename(row["source"]))
            for row in rows
        ]  # fmt: skip
        return columns(["own", "total", "tier", "method", "source"], cells, numeric=2)

    within = f" in and under {names}, of {whole + answer['unnamed_seconds']:.2f} s" if names else ""
    yield heading(f"Where {whole:.2f} s of processor time went{within}")
    if hottest := largest(answer["methods"], "own_seconds", _METHODS):
        yield method_table(hottest)
    chosen = [row for row in answer["methods"] if (row["is_named"] if names else not row["is_library"])]
    if callers := largest(chosen or answer["methods"], "total_seconds", _CALLERS):
        whose = f"The methods of {names}" if names else "The program's methods" if chosen else "Methods"
        yield heading(f"\n{whose}, with all that they called")
        yield method_table(callers)
    if sources := [row for row in answer["sources"] if row["total_seconds"] >= _LEAST_SHARE * whole][:_SOURCES]:
        yield heading("\nBy jar, folder or module")
        rows = [(share(row["own_seconds"]), share(row["total_seconds"]), row["source"]) for row in sources]
        yield columns(["own", "total", "source"], rows, numeric=2)
    threads = [f"{row['name']} {share(row['seconds'])}" for row in largest(answer["threads"], "seconds", _THREADS)]
    times = [("Java code", parts(answer["tiers"])), ("the VM", parts(answer["vm_work"]))]
    yield folded()
    yield facts([*times, ("threads", ", ".join(threads)), *_doubts(answer)])


def _doubts(answer: Answer) -> Iterator[tuple[str, str]]:
    samples, unplaced = answer["samples"], answer["unplaced_seconds"]
    error = 100 / sqrt(samples)  # twice the standard error of a share of one half
    yield "samples", f"{samples:,} in {answer['elapsed_seconds']:.2f} s, so expect errors of up to {error:.0f} points"
    if unplaced >= _WORTH_MENTIONING * (answer["seconds"] + answer["unnamed_seconds"]):
        yield "left out", f"{unplaced:.2f} s of threads that no sample then found running"
    if answer["cut_samples"]:
        yield "cut short", f"{answer['cut_samples']:,} stacks, to their innermost {MOST_FRAMES:,} frames"
    yield "bias", answer["bias"]


def _tiers_text(seconds: dict[str, float]) -> str:
    """The one that it spent most in, and a plus if it spent a tenth or more in others."""
    if not seconds:
        return ""
    tier = max(seconds, key=seconds.__getitem__)
    return tier + "+" * (seconds[tier] <= 0.9 * sum(seconds.values()))
