"""Which of the failures that were caught may have made the program fail?"""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from pyjava.diagnostics.explain.linkage import stacks
from pyjava.diagnostics.explain.linkage.failures import Failure
from pyjava.diagnostics.explain.linkage.handlers import Position, position_of
from pyjava.diagnostics.explain.names import dotted, message_of
from pyjava.diagnostics.remedies import with_causes

if TYPE_CHECKING:
    from pyjava.vm.execution.bodies import JavaFrame
    from pyjava.vm.heap.objects import JavaObject

_MOST_SYMPTOMS, _DEPTH, _LONGEST_MESSAGE = 50, 30, 2000
_FEW_PROBES, _MOST_GUESSES = 5, 3
_ENDED_IT, _WAS_REPLACED, _WAS_NAMED, _WAS_READ, _IS_UNUSUAL = 8, 6, 5, 3, 2  # the weight of each sign


class Suspect(NamedTuple):
    failure: Failure
    weight: int  # 0 if nothing but its lateness speaks for it
    reasons: list[str]


class _Symptom(NamedTuple):
    kind: str
    words: set[str]
    positions: set[Position]


class Symptoms:
    """What is seen of a program's failing: the throwables that it printed or left uncaught, and where it exited."""

    def __init__(self) -> None:
        self._throwables: deque[_Symptom] = deque(maxlen=_MOST_SYMPTOMS)
        self._exit: set[Position] = set()

    def note_throwable(self, throwable: JavaObject) -> None:
        for each in with_causes(throwable):
            words = re.findall(r"[\w$]+(?:[./][\w$]+)+", message_of(each)[:_LONGEST_MESSAGE])
            positions = _positions(stacks.recorded_in(each))
            self._throwables.append(_Symptom(each.vm_class.java_name, set(map(dotted, words)), positions))

    def note_exit(self, frames: Iterable[JavaFrame]) -> None:
        self._exit = _positions(frames)

    def suspects(self, failures: Iterable[Failure], has_a_cause: bool) -> list[Suspect]:
        """Those that something speaks against, likeliest first. If a cause is known, it takes more."""
        judged = [each for each in map(self._judge, failures) if each.weight >= (_ENDED_IT if has_a_cause else 1)]
        return sorted(judged, key=lambda each: (each.weight, each.failure.serial), reverse=True)

    def guesses(self, probes: list[Failure]) -> list[Suspect]:
        """Failing those, the last probes. But not of many, if the program has printed some other reason."""
        if len(probes) > _FEW_PROBES and self._throwables:
            return []
        last = sorted(probes[-_FEW_PROBES:], key=lambda each: (bool(each.wrappers), each.serial), reverse=True)
        reason = "only that it is among the last failures that the program caught"
        return [Suspect(each, 0, [reason]) for each in last[:_MOST_GUESSES]]

    def _judge(self, failure: Failure) -> Suspect:
        signs: list[tuple[int, str]] = []
        handling = {position for each in failure.handlers for position in each.code}
        symptoms = list(self._throwables)[::-1]
        if handling & self._exit:
            signs.append((_ENDED_IT, "its handler ended the program"))
        if failure.was_read:
            signs.append((_WAS_READ, "its stack trace was read, as by a logger"))
        elif thrown := next((each for each in symptoms if handling & each.positions), None):
            signs.append((_WAS_REPLACED, f"its handler threw {thrown.kind}"))
        elif failure.missing and not failure.is_librarys_probe:
            naming = [each for each in symptoms if dotted(failure.missing) in each.words]
            signs += [(_WAS_NAMED, f"the message of a {each.kind} names the class") for each in naming[:1]]
        if not failure.is_routine:
            signs.append((_IS_UNUSUAL, "programs seldom provoke this error on purpose"))
        return Suspect(failure, sum(weight for weight, _ in signs), [reason for _, reason in signs])


def _positions(frames: Iterable[JavaFrame]) -> set[Position]:
    return set(map(position_of, islice(frames, _DEPTH)))
