"""Where answers go, and in what form."""

from __future__ import annotations

import json
import os
from _thread import RLock
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import count, filterfalse
from typing import Any

from rich.console import Console

from pyjava.diagnostics.errors import DiagnosticsError
from pyjava.diagnostics.explain.catalogue import STEP_LIMIT
from pyjava.diagnostics.explain.drawing import Part
from pyjava.diagnostics.terminal import plain, show_notice

Answer = dict[str, Any]
Drawing = Callable[[Answer], Iterable[Part]]


class Output:
    source_path = ""  # where the source lines that answers quote are looked for first
    step_limit = STEP_LIMIT

    def __init__(self, form: str, path: str | None) -> None:
        self.form = form
        try:
            self._file = open(path or 2, "w", errors="backslashreplace", closefd=bool(path))  # noqa: SIM115
        except OSError as error:
            raise DiagnosticsError(f"cannot write {plain(path or '')}: {error.strerror}") from None
        self._console = Console(file=self._file, markup=False, emoji=False, highlight=False)
        self._holds_one_answer = form == "trace" and os.path.isfile(path or "")  # a viewer reads no second document
        self._lock = RLock()

    def write(self, question: str, answer: Answer, draw: Drawing) -> None:
        if self.form == "json":
            self.write_json({"question": question, **answer})
            return
        width = self._console.width if self._file.isatty() else None
        with self._lock, suppress(OSError):  # the reader may have left
            for part in draw(made_plain(answer)):
                self._console.print(part.text(width), soft_wrap=True)
            self._console.print()
            self._file.flush()

    def write_json(self, value: Any) -> None:
        with self._lock, suppress(OSError):
            if self._holds_one_answer:
                self._file.seek(0)
                self._file.truncate()
            print(json.dumps(value), file=self._file, flush=True)


class PageOutput(Output):
    """A page is of no use on stderr, so if no file is named it goes to a new one in the working folder."""

    def __init__(self, path: str | None) -> None:
        names = (f"steps-{number}.html" if number > 1 else "steps.html" for number in count(1))
        self._path, self._is_named = path or next(filterfalse(os.path.lexists, names)), bool(path)
        super().__init__("html", self._path)

    def write(self, question: str, answer: Answer, draw: Drawing) -> None:
        from pyjava.diagnostics.explain.page import page_of

        try:
            print(page_of(answer), end="", file=self._file, flush=True)
        except OSError as error:
            show_notice(f"Cannot write {self._path}: {error.strerror}")
        else:
            if not self._is_named:
                show_notice(f"The steps are in {self._path}: open it in a browser")


def made_plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: made_plain(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [made_plain(each) for each in value]
    return plain(value) if isinstance(value, str) else value
