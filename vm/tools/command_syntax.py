"""How a diagnostic command is declared, and how its line is read: `Name -option -option=value argument`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

BOOLEAN, INT, STRING = "BOOLEAN", "INT", "STRING"
_MOST_DIGITS = 20  # of 64 bits


class CommandError(Exception):
    """To a client, an IllegalArgumentException."""


class Parameter(NamedTuple):
    name: str  # an option's starts with a dash. The others go by position.
    kind: str
    summary: str
    is_mandatory: bool = False

    @property
    def is_option(self) -> bool:
        return self.name.startswith("-")

    def read(self, text: str | None) -> Any:
        if self.kind == BOOLEAN and (text or "true").lower() in ("true", "false"):
            return (text or "true").lower() == "true"
        if self.kind == INT and text and is_integer(text):
            return int(text)
        if self.kind == STRING:
            return text
        kind = "Boolean" if self.kind == BOOLEAN else "Integer"
        raise CommandError(f"{kind} parsing error in command argument '{self.name}'. Could not parse: {text or ''}.")


class Command(NamedTuple):
    name: str
    summary: str
    impact: str
    parameters: tuple[Parameter, ...]
    run: Callable[..., str]  # takes the VM, and then a value or None for each parameter
    is_in_bean: bool

    def values_in(self, words: list[str]) -> list[Any]:
        if words and not self.parameters:
            raise CommandError("The argument list of this diagnostic command should be empty.")
        named = {each.name: each for each in self.parameters}
        values: dict[str, Any] = {}
        for word in words:
            name, equals, text = word.partition("=")
            unfilled = [each for each in self.parameters if not each.is_option and each.name not in values]
            if name in named and (equals or named[name].is_option):
                if name in values:
                    raise CommandError("Duplicates in diagnostic command arguments")
                values[name] = named[name].read(text if equals else None)
            elif unfilled and not word.startswith("-"):
                values[unfilled[0].name] = unfilled[0].read(word)
            else:
                raise CommandError(f"Unknown argument '{name}' in diagnostic command.")
        for each in self.parameters:
            if each.is_mandatory and each.name not in values:
                raise CommandError(f"The argument '{each.name}' is mandatory.")
        return [values.get(each.name) for each in self.parameters]

    def help(self) -> str:
        options = [each for each in self.parameters if each.is_option]
        arguments = [each for each in self.parameters if not each.is_option]
        syntax = [self.name, *["[options]"] * bool(options)]
        syntax += [f"<{each.name}>" if each.is_mandatory else f"[<{each.name}>]" for each in arguments]
        lines = [self.name, self.summary, "", f"Impact: {self.impact}", "", f"Syntax : {' '.join(syntax)}"]
        for title, listed in (("Arguments:", arguments), ("Options:", options)):
            if listed:
                lines += ["", title, *(f"\t{each.name} : {each.summary} ({each.kind})" for each in listed)]
        return "\n".join([*lines, ""])


def is_integer(text: str) -> bool:
    return len(text) <= _MOST_DIGITS and text.removeprefix("-").isdecimal()


def words_of(line: str) -> list[str]:
    """Quotes group words. A backslash is an ordinary character."""
    from shlex import shlex

    reader = shlex(line, posix=True)
    reader.whitespace_split, reader.commenters, reader.escape = True, "", ""
    try:
        return list(reader)
    except ValueError:
        raise CommandError("Format error in diagnostic command arguments") from None
