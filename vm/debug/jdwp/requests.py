"""A debugger's requests for events."""

from __future__ import annotations

from collections.abc import Callable
from itertools import count
from typing import TYPE_CHECKING

from pyjava.vm.debug.jdwp.constants import EventKind

if TYPE_CHECKING:
    from weakref import ref

    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Method
    from pyjava.vm.debug.jdwp.occurrences import Occurrence
    from pyjava.vm.debug.jdwp.steps import Step

Test = Callable[["Occurrence"], bool]


class Request:
    """It refers to classes and objects only weakly, or by their ids."""

    def __init__(self, kind: EventKind, policy: int) -> None:
        self.kind, self.policy = kind, policy
        self.id = 0
        self.tests: list[Test] = []  # one for each modifier, in their order
        self.is_counted = self.has_expired = False
        # What tells in advance where it can occur.
        self.class_tests: list[Callable[[JavaClass], bool]] = []
        self.place: tuple[ref[Method], int] | None = None
        self.field: tuple[ref[JavaClass], str, str] | None = None  # with its name and descriptor
        self.takes_caught = self.takes_uncaught = True
        self.step: Step | None = None

    def may_occur_in(self, klass: JavaClass) -> bool:
        return all(test(klass) for test in self.class_tests)

    def wants(self, occurrence: Occurrence) -> bool:
        return occurrence.request in (None, self) and all(test(occurrence) for test in self.tests)


class Requests:
    """Each change is made under the session's lock, and replaces a tuple, so that any thread can read without it."""

    def __init__(self) -> None:
        self._by_kind: dict[EventKind, tuple[Request, ...]] = dict.fromkeys(EventKind, ())
        self._ids = count(1)

    def of(self, kind: EventKind) -> tuple[Request, ...]:
        return self._by_kind[kind]

    def add(self, request: Request) -> None:
        request.id = next(self._ids)
        self._by_kind[request.kind] = (request, *self.of(request.kind))  # HotSpot too reports the newest first

    def remove(self, kind: EventKind, is_meant: Callable[[Request], bool] = lambda _: True) -> None:
        self._by_kind[kind] = tuple([each for each in self.of(kind) if not is_meant(each)])
