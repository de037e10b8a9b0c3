"""Which of the reachable failures to link are faults.

A library names much that it can do without, and which branch a program takes cannot be known. So a failure that nothing
guards is a fault only with some evidence that it was not meant: two jars disagree, no condition lies on the way, the
application's own code has the reference, or the jar declares that it needs what is absent.
"""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING, NamedTuple

from pyjava.diagnostics.explain.class_path.classes import LIBRARY, package_of, vendor_of
from pyjava.diagnostics.explain.class_path.guards import Doubt
from pyjava.diagnostics.explain.names import dotted

if TYPE_CHECKING:
    from pyjava.diagnostics.explain.class_path.reach import Reach, Step
    from pyjava.diagnostics.explain.class_path.references import BrokenReference
    from pyjava.diagnostics.explain.places import Place

KINDS = FAULT, DOUBTFUL, OPTIONAL = "faults", "doubtful", "optional"
_CATCHES_ALL = ("catches Throwable", "catches Error")
_NEAR = 3  # calls. A catch of Throwable that is further away is there to report a failure, and not to expect it.


class Verdict(NamedTuple):
    kind: str
    reason: str
    failure: BrokenReference
    step: Step


class Judge:
    def __init__(self, reach: Reach, main: str) -> None:
        self._reach, self._class_path, self._main = reach, reach.class_path, main
        guarded = [
            (step.owner, failure.subject)
            for failure, steps in reach.failures.items()
            for step in steps
            if (guard := guard_of(step)) and guard.note not in _CATCHES_ALL
        ]
        self._tested: dict[str, set[Place | None]] = defaultdict(set)  # by family, with the places that test for it
        for user, name in (*reach.sought, *guarded):
            self._tested[self._class_path.family_of(name)].add(self._class_path.suppliers.get(user))
        self._declared = {self._class_path.family_of(f"{each}/*") for each in reach.declarations.optional_packages()}

    def verdicts(self) -> list[Verdict]:
        """One for each thing that fails, the surest first."""
        failures = self._reach.failures.items()
        found = [Verdict(*self._judge(failure, step), failure, step) for failure, steps in failures for step in steps]
        found.sort(key=lambda each: (KINDS.index(each.kind), each.step.doubt, _calls_to(each.step)))
        first: dict[tuple[str, str], Verdict] = {}
        for each in found:
            first.setdefault((each.failure.error, each.failure.what), each)
        return list(first.values())

    def _judge(self, failure: BrokenReference, step: Step) -> tuple[str, str]:
        class_path, user = self._class_path, failure.user or step.owner
        holder, place = class_path.holder_of(failure.subject), class_path.suppliers.get(user)
        guard = guard_of(step)
        if guard and not (guard.note in _CATCHES_ALL and self._is_of_the_program(guard.owner)):
            return OPTIONAL, f"{dotted(guard.owner)} {guard.note}"
        if self._is_mismatch(failure, step, user):
            return FAULT, "the two were not compiled for each other"
        if guard:
            return DOUBTFUL, f"{dotted(guard.owner)} {guard.note}, but perhaps only to report it"
        if step.doubt == Doubt.NONE:
            return FAULT, "no condition lies on the way"
        family = class_path.family_of(failure.subject) if holder is None else ""
        testers = self._tested.get(family, set())
        is_optional = bool(testers) or family in self._declared
        if place in class_path.own_places and place not in testers:
            return FAULT, "the application's own code needs it"
        # A released program has optional features, as a library does, but seldom so near to its start.
        if not is_optional and self._is_of_the_program(user) and step.doubt < Doubt.GUESS and _calls_to(step) <= _NEAR:
            return FAULT, "the application's own code needs it"
        if place and holder is None and (need := self._reach.declarations.need_for(failure.subject, place)):
            return FAULT, f"{place.title} declares that it needs {need}"
        if is_optional:
            return OPTIONAL, "other code looks for its package by name, or a manifest calls it optional"
        return DOUBTFUL, "nothing shows it to be optional, but a condition may keep the program from it"

    def _is_mismatch(self, failure: BrokenReference, step: Step, user: str) -> bool:
        holder = self._class_path.holder_of(failure.subject)
        if holder in (None, LIBRARY) or failure.error == "UnsupportedClassVersionError":
            return False
        is_another_jar = holder != self._class_path.holder_of(user)
        if failure.error == "NoClassDefFoundError":  # the class may be in an optional jar that shares the package
            is_sought = any(name == failure.subject for _, name in self._reach.sought)
            return is_another_jar and step.doubt < Doubt.GUESS and not is_sought
        return is_another_jar or package_of(user) != package_of(failure.subject)  # as in a shaded jar

    def _is_of_the_program(self, name: str) -> bool:
        """A shaded jar also holds libraries."""
        suppliers = self._class_path.suppliers
        return suppliers.get(name) is suppliers[self._main] and vendor_of(name) == vendor_of(self._main)


def _calls_to(step: Step) -> int:
    return sum(1 for each in step.back() if each.member)


def guard_of(step: Step) -> Step | None:
    """The step of the way here at which code expects a failure to link."""
    for distance, each in enumerate(each for each in step.back() if each.member):
        if each.note and (distance <= _NEAR or each.note not in _CATCHES_ALL):
            return each
    return None
