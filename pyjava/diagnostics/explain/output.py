"""Where answers go, and in what form."""

from __future__ import annotations

import json
from _thread import RLock
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text
from rich.tree import Tree

from pyjava.diagnostics.errors import DiagnosticsError
from pyjava.diagnostics.terminal import plain

Answer = dict[str, Any]
Drawing = Callable[[Answer], Iterable[RenderableType]]

_WIDTH_OF_A_FILE = 120


class Output:
    def __init__(self, form: str, path: str | None) -> None:
        self.form = form
        try:
            self._file = open(path or 2, "w", errors="backslashreplace", closefd=bool(path))  # noqa: SIM115
        except OSError as error:
            raise DiagnosticsError(f"cannot write {plain(path or '')}: {error.strerror}") from None
        width = _WIDTH_OF_A_FILE if path else None
        self._console = Console(file=self._file, width=width, markup=False, emoji=False, highlight=False)
        self._lock = RLock()

    def write(self, question: str, answer: Answer, draw: Drawing) -> None:
        if self.form == "json":
            self.write_json({"question": question, **answer})
            return
        with self._lock, suppress(OSError):  # the reader may have left
            for part in draw(made_plain(answer)):
                self._console.print(part)
            self._console.print()
            self._file.flush()

    def write_json(self, value: Any) -> None:
        with self._lock, suppress(OSError):
            print(json.dumps(value), file=self._file, flush=True)


def made_plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: made_plain(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [made_plain(each) for each in value]
    return plain(value) if isinstance(value, str) else value


def folded(*parts: str | tuple[str, str]) -> Text:
    """Long names and paths are broken across lines, never cut short."""
    return Text.assemble(*parts, overflow="fold")


def heading(title: str, style: str = "bold") -> Text:
    return folded((title, style))


def facts(rows: Iterable[tuple[str, str | list[str] | None]]) -> Table:
    """Labelled lines. A row with nothing to say is left out."""
    table = Table.grid(padding=(0, 1, 0, 2), pad_edge=True)
    table.add_column(style="cyan", no_wrap=True)
    table.add_column(overflow="fold")
    for label, value in rows:
        if value:
            table.add_row(Text(label), folded(value if isinstance(value, str) else "\n".join(value)))
    return table


def columns(titles: list[str], rows: Iterable[Iterable[object]], numeric: int = 0) -> Table:
    """A table whose first `numeric` columns are aligned to the right."""
    table = Table(box=None, header_style="cyan")
    for position, title in enumerate(titles):
        is_number = position < numeric
        table.add_column(title, justify="right" if is_number else "left", no_wrap=is_number, overflow="fold")
    for row in rows:
        table.add_row(*[folded(str(each)) for each in row])
    return table


def tree(label: RenderableType) -> Tree:
    return Tree(label, guide_style="dim")
