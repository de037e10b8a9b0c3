"""Why did linking fail?

Programs probe for classes and casts all the time, so those failures are explained only if nothing catches them, or if
they are named. Any other is explained as it happens, even if it is caught.
"""

from __future__ import annotations

from _thread import get_ident
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from rich.console import RenderableType

from pyjava.diagnostics.explain import evidence
from pyjava.diagnostics.explain.names import (
    Names,
    dotted,
    innermost_and_own,
    is_of_the_library,
    message_of,
    source_of,
    visible_frames,
)
from pyjava.diagnostics.explain.output import Answer, Output, facts, heading
from pyjava.diagnostics.explain.places import Places
from pyjava.diagnostics.explain.requests import Requests
from pyjava.vm import events
from pyjava.vm.exceptions.backtrace import frames_of
from pyjava.vm.heap.strings import text_of
from pyjava.vm.threads.frames import describe_frame

if TYPE_CHECKING:
    from pyjava.vm.classes.loader import Loader
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

_LABELS = {
    "caller": "needed at", "caller_source": "in", "supplier": "class", "supplier_source": "came from",
    "declared_in": "declared in", "nearest_members": "it has", "shadowed_copies": "other copies",
    "looked_in": "looked in", "near_misses": "near misses", "versions": "versions", "actual": "the object's",
    "expected": "the cast's", "first_failure": "first failure", "details": "details",
}  # fmt: skip
_REMEMBERED = 1000  # failures that may yet turn out to be uncaught


class Linkage:
    def __init__(self, vm: Machine, names: Names, output: Output) -> None:
        self.vm = vm
        self.names = names
        self.output = output
        self.places = Places(vm.release.feature)
        self.requests = Requests()
        self.asked: dict[str, list[Loader]] = {}  # for each class that has not been found
        self.first_failures: dict[str, list[str]] = {}  # of erroneous classes
        self.waiting: dict[JavaObject, dict[str, Any]] = {}
        self.explained: set[str] = set()
        self.busy: set[int] = set()  # threads; finding an answer runs Java code
        self.has_main_class = False

    def __call__(self, event: events.Event) -> None:
        if request := self.requests.note(event):
            self.asked[request.name] = request.asked
        elif isinstance(event, events.ClassLoaded):
            self.requests.finish(event.klass.name)
            self.asked.pop(event.klass.name, None)
        elif isinstance(event, events.InitialisationEnded) and event.failure:
            self.first_failures[event.klass.name] = [message_of(event.failure), *_places_of(event.failure)]
        elif isinstance(event, events.PhaseEntered):
            self.has_main_class |= event.name == "main"
        elif get_ident() not in self.busy:
            self.busy.add(get_ident())
            try:
                self._react(event)
            finally:
                self.busy.discard(get_ident())

    def _react(self, event: events.Event) -> None:
        if isinstance(event, events.LinkageFailed):
            self._failed(event.throwable, event.subjects)
        elif isinstance(event, events.ExceptionUncaught):
            self._uncaught(event.throwable)
        elif isinstance(event, events.VmHalting):
            self._finish()

    def _failed(self, throwable: JavaObject, subjects: dict[str, Any]) -> None:
        if "actual" in subjects and subjects["actual"].name != subjects["expected"].name:
            return
        if "missing" in subjects and not self.names.match(subjects["missing"]):
            self.waiting[throwable] = subjects
            if len(self.waiting) > _REMEMBERED:
                del self.waiting[next(iter(self.waiting))]
        elif "supplier" not in subjects or not _is_the_librarys_probe(throwable, subjects):
            self._explain(throwable, subjects)
        else:
            self.waiting[throwable] = subjects

    def _uncaught(self, throwable: JavaObject | None) -> None:
        seen = set()
        while throwable is not None and throwable not in seen:
            seen.add(throwable)
            if subjects := self.waiting.pop(throwable, None):
                self._explain(throwable, subjects)
                return
            if throwable.vm_class.name == "java/lang/ClassNotFoundException" and throwable.detailMessage:
                self._explain(throwable, {"missing": text_of(throwable.detailMessage).replace(".", "/")})
                return
            throwable = throwable.cause

    def _finish(self) -> None:
        if not self.has_main_class:  # the launcher has caught whatever kept it from being loaded
            for throwable, subjects in list(self.waiting.items()):
                self._explain(throwable, subjects)
        main_name = self.vm.options.properties.get("sun.java.command", "").partition(" ")[0].replace(".", "/")
        for name in list(self.asked):
            is_wanted = self.names.match(name) or (name == main_name and not self.has_main_class)
            if is_wanted and name not in self.explained and not (name == main_name and self.explained):
                self._write(self._on_probe(name))
        if not self.explained:
            self.output.write("linkage", {"error": None}, _draw)

    def report_probes(self, names: Names, output: Output) -> None:
        """On the classes of these names that were asked for, and have not been found or explained."""
        for name in list(self.asked):
            if names.match(name) and name not in self.explained:
                output.write("linkage", self._on_probe(name), _draw)

    def _on_probe(self, name: str) -> Answer:
        return {"error": f"{dotted(name)} was not found", **self._evidence({"missing": name})}

    def _explain(self, throwable: JavaObject, subjects: dict[str, Any]) -> None:
        message, _, details = message_of(throwable).partition("\n")
        if message in self.explained or subjects.get("missing") in self.explained:
            return
        frames = innermost_and_own(visible_frames(frames_of(throwable.backtrace))) if throwable.backtrace else []
        user = subjects.get("user")
        caller = user or (frames[-1][0].method.owner if frames else None)
        answer = {
            "error": message,
            "caller": f"class {user.java_name}" if user else frames and describe_frame(frames[-1]),
            "caller_source": caller and source_of(caller),
            **self._evidence(subjects, throwable),
            "details": details.rstrip().splitlines(),
        }
        self.explained.add(subjects.get("missing", message))
        self._write({key: value for key, value in answer.items() if value})

    def _write(self, answer: Answer) -> None:
        self.explained.add(answer["error"])
        self.output.write("linkage", answer, _draw)

    def _evidence(self, subjects: dict[str, Any], throwable: JavaObject | None = None) -> Answer:
        if name := subjects.get("missing"):
            loaders = self.asked.get(name) or [subjects.get("loader") or self.vm.classes.boot_loader]
            return evidence.for_missing_class(self.places, name, loaders)
        if "supplier" in subjects and throwable:
            return evidence.for_mismatch(self.places, throwable.vm_class.name, subjects)
        if "actual" in subjects:
            return {role: evidence.home_of(subjects[role]) for role in ("actual", "expected")}
        if klass := subjects.get("erroneous") or subjects.get("unverifiable"):
            first = self.first_failures.get(klass.name)
            return {"supplier": klass.java_name, "supplier_source": source_of(klass), "first_failure": first}
        loader = subjects["loader"] or self.vm.classes.boot_loader
        return evidence.for_unreadable_class(self.places, subjects["unreadable"], loader, subjects["data"])


def _is_the_librarys_probe(throwable: JavaObject, subjects: dict[str, Any]) -> bool:
    """Method handles look members up by letting resolution fail, and then throw an exception of their own."""
    top = next(visible_frames(frames_of(throwable.backtrace)), None)
    return top is not None and "user" not in subjects and is_of_the_library(top[0].method.owner) and not top[0].offsets


def _places_of(throwable: JavaObject) -> list[str]:
    frames = innermost_and_own(visible_frames(frames_of(throwable.backtrace))) if throwable.backtrace else []
    return [f"at {describe_frame(each)}" for each in frames]


def _draw(answer: Answer) -> Iterator[RenderableType]:
    if answer["error"] is None:
        yield heading("No failure to link went uncaught. For a class that was probed for, add its name: linkage:NAME")
        return
    yield heading(answer["error"], "bold red")
    copies = [f"{each['source']} ({each['verdict']})" for each in answer.get("shadowed_copies", ())]
    looked = [f"{each['loader']}: {', '.join(each['places'])}" for each in answer.get("looked_in", ())]
    shown = answer | {"shadowed_copies": copies, "looked_in": looked}
    yield facts((label, shown.get(key)) for key, label in _LABELS.items())
