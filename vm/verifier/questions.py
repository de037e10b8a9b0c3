"""What the verifier asks about other classes. The answers depend on the class loader; all else depends on the bytes.

So a class that passed once passes again wherever the same questions get the same answers, and a cached run only
replays them. Replaying also loads the classes that verification would load, in the same order.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Protocol

# The name of a method of VerificationContext, its arguments, and its answer.
Question = tuple[str, tuple[str, ...], Any]


class VerificationContext(Protocol):
    """Names are internal names of classes, never of arrays, as the loader of the class under verification sees them.

    A method loads the classes that it is given, in order, without linking them. It may raise what loading raises.
    """

    def is_interface(self, name: str) -> bool: ...

    def is_subclass(self, name: str, ancestor: str) -> bool:
        """True also for the class itself."""

    def common_superclass(self, first: str, second: str) -> str: ...

    def superclass_names(self) -> tuple[str, ...]:
        """All superclasses of the class under verification."""

    def is_protected(self, superclass: str, name: str, descriptor: str) -> bool:
        """Whether looking up this field or method finds a protected member of another run-time package."""


def answers_hold(questions: Iterable[Question], context: VerificationContext) -> bool:
    return all(getattr(context, kind)(*arguments) == answer for kind, arguments, answer in questions)


class Recorder:
    """Passes each distinct question on to a context, once, and keeps the questions in order."""

    def __init__(self, context: VerificationContext) -> None:
        self._context = context
        self._answers: dict[tuple[str, tuple[str, ...]], Any] = {}

    def questions(self) -> list[Question]:
        return [(kind, arguments, answer) for (kind, arguments), answer in self._answers.items()]

    def is_interface(self, name: str) -> bool:
        return bool(self._ask("is_interface", name))

    def is_subclass(self, name: str, ancestor: str) -> bool:
        return bool(self._ask("is_subclass", name, ancestor))

    def common_superclass(self, first: str, second: str) -> str:
        return str(self._ask("common_superclass", first, second))

    def superclass_names(self) -> tuple[str, ...]:
        return tuple(self._ask("superclass_names"))

    def is_protected(self, superclass: str, name: str, descriptor: str) -> bool:
        return bool(self._ask("is_protected", superclass, name, descriptor))

    def _ask(self, kind: str, *arguments: str) -> Any:
        key = kind, arguments
        if key not in self._answers:
            self._answers[key] = getattr(self._context, kind)(*arguments)
        return self._answers[key]
