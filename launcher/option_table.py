"""How the options of `java` are declared. One declaration serves the parser, `-help` and the check of the docs.

click cannot express them: a value may be joined to its name (`-Xmx1g`, `-ea:p...`), and their order matters.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Generic, TypeVar

Target = TypeVar("Target")


class Option(Generic[Target]):
    """`spellings` are written as `-help` shows them: `-jar`, `-Xmx<size>` (joined) or `-cp <path>` (separate)."""

    def __init__(self, spellings: tuple[str, ...], summary: str, apply: Callable[[Target, str], None] | None) -> None:
        self.spellings = spellings
        self.summary = summary
        self.apply = apply  # None for an option that is accepted and has no effect


class OptionTable(Generic[Target]):
    def __init__(self) -> None:
        self.options: list[Option[Target]] = []
        self._alone: dict[str, Option[Target]] = {}
        self._joined: dict[str, Option[Target]] = {}
        self._separate: dict[str, Option[Target]] = {}

    def acts(
        self, *spellings: str, summary: str
    ) -> Callable[[Callable[[Target, str], None]], Callable[[Target, str], None]]:
        """Declare an option by decorating the function that applies its value."""

        def declare(apply: Callable[[Target, str], None]) -> Callable[[Target, str], None]:
            self._add(Option(spellings, summary, apply))
            return apply

        return declare

    def accepts(self, *spellings: str, summary: str) -> None:
        self._add(Option(spellings, summary, None))

    def takes_next_word(self, word: str) -> bool:
        return word in self._separate

    def find(self, word: str) -> tuple[Option[Target], str] | None:
        """The option that `word` names, and the value that the word itself holds."""
        if option := self._alone.get(word) or self._separate.get(word):
            return option, ""
        prefix = max(filter(word.startswith, self._joined), key=len, default=None)
        return None if prefix is None else (self._joined[prefix], word.removeprefix(prefix))

    def _add(self, option: Option[Target]) -> None:
        self.options.append(option)
        for spelling in option.spellings:
            name, has_value, _ = spelling.partition("<")
            if name.endswith(" "):
                self._separate[name.rstrip()] = option
                if name.startswith("--"):
                    self._joined[f"{name.rstrip()}="] = option
            else:
                (self._joined if has_value else self._alone)[name] = option
