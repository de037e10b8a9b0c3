"""Answers that are kept as data, and show as their text in a terminal and in Jupyter."""

from __future__ import annotations

import io
import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from rich.console import Console

from pyjava.diagnostics.explain.drawing import Part, folded, heading
from pyjava.diagnostics.explain.output import Drawing, Output, made_plain
from pyjava.diagnostics.explain.page import framed, page_of
from pyjava.diagnostics.terminal import plain

_WIDTH_IN_A_NOTEBOOK = 120
_HTML = '<pre style="font-family:monospace;line-height:normal;white-space:pre;overflow-x:auto">{code}</pre>'


class _Shown:
    def _parts(self) -> Iterable[Part]:
        raise NotImplementedError

    def __rich_console__(self, *_: object) -> Iterable[Part]:
        return self._parts()

    def _recorded(self, width: int | None) -> Console:
        console = Console(file=io.StringIO(), width=width, record=True, force_jupyter=False)
        console.print(self, soft_wrap=True)
        return console

    def __repr__(self) -> str:
        return "\n".join(line.rstrip() for line in self._recorded(None).export_text().splitlines())

    def _repr_html_(self) -> str:
        return self._recorded(_WIDTH_IN_A_NOTEBOOK).export_html(inline_styles=True, code_format=_HTML)


class Answer(_Shown, dict[str, Any]):
    """One answer, with the keys of its JSON form."""

    _draw: Drawing

    def _parts(self) -> Iterable[Part]:
        return self._draw(made_plain(self)) if self else [heading("The answer comes when the block ends")]

    def take(self, other: Answer) -> None:
        self.update(other)
        self._draw = other._draw


class Recording(Answer):
    """The answer about steps, which shows in Jupyter as the page that replays them."""

    def _repr_html_(self) -> str:
        return framed(page_of(self)) if self else super()._repr_html_()

    def save_page(self, path: str | os.PathLike[str]) -> None:
        """Write the page of `--explain-format=html`."""
        if not self:
            raise ValueError("there is no page until the block that records the steps has ended")
        Path(path).write_text(page_of(self))


class Answers(_Shown, list[Answer]):
    """The answers to a question that may have any number of them."""

    def __init__(self, answers: Iterable[Answer], if_none: str) -> None:
        super().__init__(answers)
        self._if_none = if_none

    def _parts(self) -> Iterator[Part]:
        for position, answer in enumerate(self):
            yield from [folded("")] * bool(position)
            yield from answer._parts()
        if not self:
            yield heading(plain(self._if_none))


class Collector(Output):
    def __init__(self, source_path: str = "", step_limit: int = Output.step_limit) -> None:
        self.form, self.source_path, self.step_limit = "json", source_path, step_limit
        self.answers: list[Answer] = []

    def write(self, question: str, answer: dict[str, Any], draw: Drawing) -> None:
        kept = Answer(json.loads(json.dumps({"question": question, **answer})))  # a copy that listeners cannot change
        kept._draw = draw
        self.answers.append(kept)
