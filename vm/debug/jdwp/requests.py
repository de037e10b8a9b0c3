"""A debugger's requests for events."""

from __future__ import annotations

from collections.abc import Callable
from itertools import count, filterfalse
from typing import TYPE_CHECKING

from pyjava.vm.debug.jdwp.class_filter import ClassFilter
from pyjava.vm.debug.jdwp.constants import EventKind

if TYPE_CHECKING:
    from _thread import RLock
    from weakref import ref

    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Method
    from pyjava.vm.debug.jdwp.occurrences import Occurrence
    from pyjava.vm.debug.jdwp.steps import Step
    from pyjava.vm.threads.java_thread import JavaThread

Test = Callable[["Occurrence"], bool]


class Request:
    """It refers to classes and objects only weakly, or by their ids."""

    def __init__(self, kind: EventKind, policy: int) -> None:
        self.kind, self.policy = kind, policy
        self.id = 0
        self.tests: list[Test] = []  # one for each modifier, in their order
        self.is_counted = self.has_expired = False
        # What tells in advance where it can occur.
        self.classes = ClassFilter()
        self.place: tuple[ref[Method], int] | None = None
        self.field: tuple[ref[JavaClass], str, str] | None = None  # with its name and descriptor
        self.takes_caught = self.takes_uncaught = True
        self.step: Step | None = None

    def wants(self, occurrence: Occurrence) -> bool:
        return occurrence.step is self.step and all(test(occurrence) for test in self.tests)


class Requests:
    """Each change replaces a tuple, so that any thread can read without the lock."""

    def __init__(self, lock: RLock) -> None:
        self.on_change: Callable[[EventKind], None] | None = None  # None once the session has ended
        self._lock = lock
        self._by_kind: dict[EventKind, tuple[Request, ...]] = dict.fromkeys(EventKind, ())
        self._ids = count(1)

    def of(self, kind: EventKind) -> tuple[Request, ...]:
        return self._by_kind[kind]

    def steps_of(self, thread: JavaThread) -> list[Step]:
        return [each.step for each in self.of(EventKind.SINGLE_STEP) if each.step and each.step.thread is thread]

    def wanting(self, occurrence: Occurrence) -> list[Request]:
        """Asking uses up counts."""
        found = [each for each in self.of(occurrence.kind) if each.wants(occurrence)]
        self.remove(occurrence.kind, lambda request: request.has_expired)
        return found

    def add(self, request: Request) -> None:
        with self._lock:
            request.id = next(self._ids)
            self._replace(request.kind, (request, *self.of(request.kind)))  # HotSpot too reports the newest first

    def remove(self, kind: EventKind, is_meant: Callable[[Request], bool]) -> None:
        with self._lock:
            self._replace(kind, tuple(filterfalse(is_meant, self.of(kind))))

    def _replace(self, kind: EventKind, requests: tuple[Request, ...]) -> None:
        if self.on_change and requests != self.of(kind):
            self._by_kind[kind] = requests
            self.on_change(kind)

    def end(self) -> None:
        self.on_change, self._by_kind = None, dict.fromkeys(EventKind, ())
