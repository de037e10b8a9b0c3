"""Which of the reachable failures to link are faults.

A library names much that it can do without, and which branch a program takes cannot be known. So a failure that nothing
guards is a fault only with some evidence that it was not meant: two jars disagree, no condition lies on the way, the
application's own code has the reference, or the jar declares that it needs what is absent.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple
from xml.etree import ElementTree

from pyjava.diagnostics.explain.class_path.classes import LIBRARY, package_of
from pyjava.diagnostics.explain.class_path.guards import Doubt

if TYPE_CHECKING:
    from pyjava.diagnostics.explain.class_path.reach import Reach, Step
    from pyjava.diagnostics.explain.class_path.references import Failure
    from pyjava.diagnostics.explain.places import Place

KINDS = FAULT, DOUBTFUL, OPTIONAL = "faults", "doubtful", "optional"
_NEAR = 3  # calls. A catch of Throwable that is further away is there to report a failure, and not to expect it.


class Verdict(NamedTuple):
    kind: str
    reason: str
    failure: Failure
    step: Step


class Judge:
    def __init__(self, reach: Reach, main: str) -> None:
        self._reach, self._class_path, self._main = reach, reach.class_path, main
        guarded = [failure.subject for failure, steps in reach.failures.items() if any(map(guard_of, steps))]
        declared = [f"{each}/*" for place in self._class_path.places for each in _optional_imports(place)]
        self._optional = set(map(self._class_path.family_of, [*reach.sought, *guarded, *declared]))
        self._needs = cache(_needs_of)

    def verdicts(self) -> list[Verdict]:
        """One for each thing that fails, the surest first."""
        failures = self._reach.failures.items()
        found = [Verdict(*self._judge(failure, step), failure, step) for failure, steps in failures for step in steps]
        found.sort(key=lambda each: (KINDS.index(each.kind), each.step.doubt, sum(1 for _ in each.step.back())))
        first: dict[tuple[str, str], Verdict] = {}
        for each in found:
            first.setdefault((each.failure.error, each.failure.what), each)
        return list(first.values())

    def _judge(self, failure: Failure, step: Step) -> tuple[str, str]:
        class_path, user = self._class_path, failure.user or step.owner
        holder, place = class_path.holder_of(failure.subject), class_path.suppliers.get(user)
        is_optional = holder is None and class_path.family_of(failure.subject) in self._optional
        if guard := guard_of(step):
            return OPTIONAL, f"{guard.owner.replace('/', '.')} {guard.note}"
        if holder not in (None, LIBRARY) and failure.error != "UnsupportedClassVersionError":
            if failure.error != "NoClassDefFoundError" or (place and place.title != holder):
                return FAULT, "the two were not compiled for each other"
        if step.doubt == Doubt.NONE:
            return FAULT, "no condition lies on the way"
        if place and self._is_own(user, place) and (place.is_folder or not (is_optional or step.doubt > Doubt.BRANCH)):
            return FAULT, "the application's own code needs it"
        if place and holder is None and (need := self._need_for(failure.subject, place)):
            return FAULT, f"{place.title} declares that it needs {need}"
        if is_optional:
            return OPTIONAL, "other code tests for it, or a manifest calls it optional"
        return DOUBTFUL, "nothing shows it to be optional, but a condition may keep the program from it"

    def _is_own(self, name: str, place: Place) -> bool:
        """A shaded jar also holds libraries."""
        is_near = package_of(name).split("/")[:2] == package_of(self._main).split("/")[:2]
        return place is self._class_path.suppliers[self._main] and (place.is_folder or is_near)

    def _need_for(self, name: str, place: Place) -> str | None:
        """An absent dependency whose name is spelt out in the class's package."""
        parts = package_of(name).split("/")
        for artifact in self._needs(place):
            words = [each.removesuffix("s") for each in re.split(r"[-.]", artifact) if each != "api"]
            is_spelt = words and all(any(part.removesuffix("s") == word for part in parts) for word in words)
            if is_spelt and not any(artifact in each.artifacts for each in self._class_path.places):
                return artifact
        return None


def guard_of(step: Step) -> Step | None:
    """The step of the way here at which code expects a failure to link."""
    for distance, each in enumerate(each for each in step.back() if each.member):
        if each.note and (distance <= _NEAR or each.note not in ("catches Throwable", "catches Error")):
            return each
    return None


def _optional_imports(place: Place) -> Iterator[str]:
    """By its OSGi header. The other imports tell nothing, since tools list whatever the code names."""
    for clause in re.findall(r'(?:[^,"]|"[^"]*")+', place.manifest.get("import-package", "")):
        if re.search(r'resolution:="?optional', clause):
            yield clause.partition(";")[0].strip().replace(".", "/")


def _needs_of(place: Place) -> list[str]:
    """The artifacts that a jar's own POM needs at run time. A shaded jar's POMs may name what was left out of it."""
    poms = [each for each in place.resources if re.fullmatch(r"META-INF/maven/.*/pom\.xml", each)]
    own = [each for each in poms if place.title.startswith(each.split("/")[-2] + "-")]
    try:
        project = ElementTree.fromstring(place.resource(max(own, key=len, default="")) or b"")
    except (ElementTree.ParseError, LookupError, ValueError):
        return []
    return [
        each.findtext("{*}artifactId", "").strip()
        for each in project.iterfind("{*}dependencies/{*}dependency")
        if each.findtext("{*}scope", "compile").strip() == "compile" and each.find("{*}optional") is None
    ]
