"""The classes in whose code a request can occur, which tells in advance where the stepper need not stop."""

from __future__ import annotations

from collections.abc import Callable
from weakref import WeakKeyDictionary

from pyjava.vm.classes.java_class import JavaClass


class ClassFilter:
    def __init__(self) -> None:
        self.tests: list[Callable[[JavaClass], bool]] = []  # complete before the first question
        self._verdicts: WeakKeyDictionary[JavaClass, bool] = WeakKeyDictionary()  # each step asks for every method

    def admits(self, klass: JavaClass) -> bool:
        if (verdict := self._verdicts.get(klass)) is None:
            verdict = self._verdicts[klass] = all(test(klass) for test in self.tests)
        return verdict
