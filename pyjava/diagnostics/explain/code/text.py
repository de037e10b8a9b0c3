"""The text of a class: each method in its bytecode's order, with the Python beside it and the source lines above."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile
from typing import TYPE_CHECKING

from rich.cells import cell_len
from rich.text import Text

from pyjava.diagnostics.explain.drawing import Paragraph, Part, Width, columns, facts, folded, heading

if TYPE_CHECKING:
    from pyjava.diagnostics.explain.output import Answer

_WIDEST_BYTECODE = 42  # after a longer instruction, the Python starts on the next line
_NARROWEST_PYTHON = 16
_NUMBER_WIDTH = 5


def draw(answer: Answer) -> Iterator[Part]:
    if not answer["class"]:
        yield heading(f"No valid class matches {answer['names']}")
        return
    yield heading(answer["class"])
    labels = ("version", "supertypes", "fields")
    yield facts([("source", answer["source"]), ("lines", _lines_from(answer)), *((x, answer[x]) for x in labels)])
    yield heading("\nConstant pool")
    yield columns(["#", "tag", "value"], (each.values() for each in answer["constant_pool"]), numeric=1)
    for method in answer["methods"]:
        yield heading("\n" + method["method"])
        if method["max_stack"] is not None:
            yield from _draw_code(method)


def _lines_from(answer: Answer) -> str | None:
    has_numbers = any(each["line"] for method in answer["methods"] for each in method["instructions"])
    if not (has_numbers and answer["source_file"]):
        return None
    absent = f"no {answer['source_file']} that fits was found: name its folder with --explain-source=<path>"
    return answer["source_file_path"] or absent


def _draw_code(method: Answer) -> Iterator[Part]:
    yield folded(f"  max_stack {method['max_stack']}, max_locals {method['max_locals']}")
    variables = (f"{each['slot']}: {each['type'].rpartition('.')[2]} {each['name']}" for each in method["variables"])
    handlers = [
        f"from {each['start']} to {each['end']}, catch {each['catches'] or 'any'} at {each['handler']}"
        for each in method["handlers"]
    ]
    if rows := [row for row in (("locals", ", ".join(dict.fromkeys(variables))), ("handlers", handlers)) if row[1]]:
        yield facts(rows)
    if not method["instructions"]:
        yield folded("\n".join(f"  {each}" for each in method["bytecode"] + method["python"]))
        return
    yield _Rows(method)
    offsets = [each for each in method["python_offsets"] if each is not None]
    if offsets != sorted(offsets):
        yield folded(("  The Python's own order is that of its line numbers.", "dim"))


class _Rows(Part):
    def __init__(self, method: Answer) -> None:
        self._instructions = method["instructions"]
        self._source = {each["line"]: each["text"].strip() for each in method["source_lines"]}
        self._python = method["python"]
        self._numbers_at: dict[int | None, list[int]] = defaultdict(list)  # of Python's lines
        for number, offset in enumerate(method["python_offsets"], 1):
            self._numbers_at[offset].append(number)
        self._opening = len(list(takewhile(lambda offset: offset is None, method["python_offsets"])))
        lengths = [cell_len(each["text"]) for each in self._instructions]
        widest = max([len("bytecode"), *(each for each in lengths if each <= _WIDEST_BYTECODE)])
        self._margin = 2 + _NUMBER_WIDTH + 1 + widest

    def lines(self, width: Width) -> Iterator[Text]:
        yield Text(f"{'':{_NUMBER_WIDTH + 3}}bytecode".ljust(self._margin + _NUMBER_WIDTH + 2) + "Python", "cyan")
        yield from self._row("", self._numbers_at[None][: self._opening], width)
        line = None
        for each in self._instructions:
            if each["line"] != line:
                line = each["line"]
                quoted = f": {self._source[line]}" if line in self._source else ""
                yield from folded((f"  line {line}{quoted}", "green")).lines(width)
            bytecode = f"  {each['offset']:{_NUMBER_WIDTH}} {each['text']}"
            yield from self._row(bytecode, self._numbers_at[each["offset"]], width)
        if closing := self._numbers_at[None][self._opening :]:
            yield from self._row("", closing, width)

    def _row(self, bytecode: str, numbers: list[int], width: Width) -> Iterator[Text]:
        *above, left = Paragraph(Text(bytecode)).lines(width)
        yield from above
        if not numbers or left.cell_len > self._margin:
            yield left
            left = Text()
        room = width and max(width - self._margin - _NUMBER_WIDTH - 2, _NARROWEST_PYTHON)
        for number in numbers:
            label = str(number)
            for piece in Paragraph(Text(_half_indented(self._python[number - 1]))).lines(room):
                left.pad_right(self._margin - left.cell_len)
                yield Text.assemble(left, (label.rjust(_NUMBER_WIDTH), "dim"), "  ", piece)
                left, label = Text(), ""


def _half_indented(line: str) -> str:
    return line[(len(line) - len(line.lstrip())) // 2 :]
