"""The answer, which is given as the VM halts and at each SIGQUIT."""

from __future__ import annotations

from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from pyjava.diagnostics.explain.names import Names, short
from pyjava.diagnostics.explain.places import SERVICES
from pyjava.diagnostics.explain.services.files import listed_in
from pyjava.diagnostics.explain.services.look_ups import FAILED, LookUp, Provider
from pyjava.diagnostics.explain.services.near_misses import NearMisses, Weight, least_weight_of_a_fault
from pyjava.diagnostics.explain.services.observing import LookUpRecorder
from pyjava.diagnostics.explain.services.survey import Survey
from pyjava.diagnostics.explain.services.text import draw
from pyjava.diagnostics.remedies import with_causes
from pyjava.vm import events
from pyjava.vm.exceptions.backtrace import frames_of
from pyjava.vm.threads.frames import java_frames

if TYPE_CHECKING:
    from pyjava.diagnostics.explain.output import Answer, Output
    from pyjava.vm.execution.bodies import JavaFrame
    from pyjava.vm.machine import Machine


class Services:
    """It has to listen from before the VM boots."""

    def __init__(self, vm: Machine, names: Names, output: Output) -> None:
        self._vm, self._names, self._output = vm, names, output
        self._recorder = LookUpRecorder(vm)
        self._failed_in: set[str] = set()  # the packages on the stacks where the program failed

    def __call__(self, event: events.Event) -> None:
        match event:
            case events.ClassLoaded(klass=klass):
                self._recorder.observe(klass)
            case events.ExceptionUncaught(throwable=throwable):
                for each in with_causes(throwable):
                    self._note_failure(frames_of(each.backtrace) if each.backtrace else [])
            case events.ThreadDumpRequested():
                self.report()
            case events.VmHalting(status=status):
                self._note_failure(java_frames() if status else [])
                self.report()

    def _note_failure(self, frames: Iterable[JavaFrame]) -> None:
        self._failed_in |= {body.method.owner.package for body, _ in frames}

    def report(self, names: Names | None = None, output: Output | None = None) -> None:
        """This runs no Java code."""
        names = self._names if names is None else names
        recorded = list(self._recorder.look_ups.values())
        look_ups = [replace(each, files=dict(each.files), providers=dict(each.providers)) for each in recorded]
        chosen = [each for each in look_ups if not names or names.match(each.service)]
        answers, unasked = [], []
        if chosen or names:
            survey = Survey(self._vm, look_ups)
            answers = [self._answer(each, survey, is_named=bool(names)) for each in chosen]
            unasked = _never_looked_up(survey, names) if names else []
        answers.sort(key=lambda each: (not each["fault"], not each["near_misses"]))
        fault = any(each["fault"] for each in answers)
        answer = {"fault": fault, "names": names.text, "look_ups": answers, "never_looked_up": unasked}
        (output or self._output).write("services", answer, draw)

    def _answer(self, look_up: LookUp, survey: Survey, is_named: bool) -> Answer:
        files = _files(look_up, survey)
        by_modules = {name for module, name in look_up.providers if module}
        providers = [each for each in look_up.providers.values() if each.module or each.name not in by_modules]
        has_failed = any(each.package in self._failed_in for each in look_up.askers[:1])
        is_thorough = is_named or (has_failed and not look_up.found)
        misses = NearMisses(survey, look_up, is_thorough).all() if look_up.was_used else []
        least = least_weight_of_a_fault(survey, look_up, has_failed) if misses else Weight.ALWAYS
        has_error = look_up.errors or any(look_up.files.values()) or any(each.state == FAILED for each in providers)
        return {
            "service": look_up.service,
            "fault": bool(has_error) or any(each.weight >= least for each in misses),
            "asked_at": [{"at": each.at, "source": short(each.location)} for each in look_up.askers],
            "by_the_library": look_up.is_librarys,
            "times": look_up.times,
            "iterated": look_up.was_used,
            "loader": look_up.loaders[-1].name if look_up.loaders else None,
            "is_context_loader": look_up.is_by_context,
            "layer": look_up.layer,
            "modules": [{"name": name, "source": short(at)} for name, at in sorted(look_up.modules.items())],
            "places": [each.name for each in survey.searched_by(look_up)],
            "files": files,
            "providers": list(map(_provider, providers)),
            "errors": look_up.errors,
            "near_misses": [
                {
                    "kind": each.kind,
                    "fault": each.weight >= least,
                    "source": each.place.name,
                    "version": each.place.version,
                    "classes": each.classes,
                    "reason": each.reason,
                }
                for each in misses
            ],
        }


def _files(look_up: LookUp, survey: Survey) -> list[Answer]:
    """Those that were read, and those that the program stopped short of, whose providers join the look-up's."""
    path, found = SERVICES + look_up.service, []
    for location, errors in look_up.files.items():
        is_marked = errors and (survey.finder.at(location).resource(path) or b"").startswith(
            (BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE)
        )
        hint = ["the file begins with a byte-order mark: save it as UTF-8 without one"] if is_marked else []
        found.append({"source": short(location), "read": True, "errors": errors + hint})
        for name in listed_in(survey.finder.at(location), path) if errors else ():
            look_up.provider(name, location)
    for place in [] if look_up.has_read_all_files else survey.searched_by(look_up):
        if place.location not in look_up.files and place not in survey.modules and (listed := listed_in(place, path)):
            found.append({"source": place.name, "read": False, "errors": []})
            for name in listed:
                look_up.provider(name, place.location)
    return found


def _provider(provider: Provider) -> Answer:
    return {
        "class": provider.name,
        "source": short(provider.location),
        "module": provider.module,
        "state": provider.state,
        "reasons": provider.reasons,
    }


def _never_looked_up(survey: Survey, names: Names) -> list[Answer]:
    declared = {
        (path.removeprefix(SERVICES), place): listed_in(place, path)
        for place, path in survey.files
        if path.startswith(SERVICES) and names.match(path.removeprefix(SERVICES))
    }
    for place, (_, provided) in survey.modules.items():
        declared |= {(service, place): classes for service, classes in provided.items() if names.match(service)}
    return [
        {"service": service, "source": place.name, "classes": classes}
        for (service, place), classes in declared.items()
        if classes and service not in survey.services
    ]
