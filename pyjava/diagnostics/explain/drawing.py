"""The text form of answers. Lines break between words, and only on a terminal, so a name can be searched for."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import zip_longest

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions
from rich.text import Text

_INDENT, _GAP = 2, 2
_WIDTH_OF_A_FILE = 160  # beyond which a table gives up aligning its longest cells
_NARROWEST_COLUMN = 16
_LONGEST_LABEL = 28  # that the values of other labels are aligned with
_WORDS = re.compile(r" *[^ ]+")
_WORDS_AND_BRACKETS = re.compile(r" *[^ ][^ (]*")

Width = int | None  # None if lines may have any length


class Part:
    def lines(self, width: Width) -> Iterable[Text]:
        raise NotImplementedError

    def text(self, width: Width) -> Text:
        lines = list(self.lines(width))
        for line in lines:
            line.rstrip()
        return Text("\n").join(lines)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text]:
        yield self.text(None if options.no_wrap else options.max_width)


def _flow(start: Text, text: Text, margin: int, width: Width) -> list[Text]:
    """`text` after `start`. What does not fit goes on at `margin`, or as near to it as its first word allows."""
    if width is None or start.cell_len + text.cell_len <= width:
        return [start + text]
    lines = [start.copy()]
    for begin, end in _words(text.plain, width - margin):
        word = text.plain[begin:end]
        if lines[-1].cell_len + cell_len(word) > width:
            indent = max(min(margin, width - cell_len(word.lstrip())), 0)
            if not lines[-1].plain.strip():
                lines.pop()
            lines.append(Text(" " * indent))
            begin = end - len(word.lstrip())
        lines[-1].append_text(text[begin:end])
    return lines


def _words(text: str, room: int) -> Iterator[tuple[int, int]]:
    """A frame or a signature that is too long may also break before its bracket."""
    for word in _WORDS.finditer(text):
        pieces = _WORDS_AND_BRACKETS.finditer(text, *word.span()) if cell_len(word[0].lstrip()) > room else [word]
        yield from (piece.span() for piece in pieces)


class Paragraph(Part):
    def __init__(self, text: Text) -> None:
        self._text = text

    def lines(self, width: Width) -> Iterator[Text]:
        for line in self._text.split(allow_blank=True):
            yield from _flow(Text(), line, len(line) - len(line.plain.lstrip()) + _INDENT, width)


class Facts(Part):
    def __init__(self, rows: list[tuple[str, list[str]]]) -> None:
        self._rows = rows

    def lines(self, width: Width) -> Iterator[Text]:
        lengths = [cell_len(label) for label, _ in self._rows]
        margin = _INDENT + max([each for each in lengths if each <= _LONGEST_LABEL], default=0) + _GAP
        for label, values in self._rows:
            start = Text.assemble(" " * _INDENT, (label, "cyan"))
            if start.cell_len + _GAP > margin:
                yield start
                start = Text()
            for value in values:
                start.pad_right(margin - start.cell_len)
                yield from _flow(start, Text(value), margin + _INDENT, width)
                start = Text()


class Columns(Part):
    def __init__(self, titles: list[str], rows: list[tuple[str, ...]], numeric: int) -> None:
        self._titles, self._rows, self._numeric = titles, rows, numeric

    def lines(self, width: Width) -> Iterator[Text]:
        sizes = [max(map(cell_len, cells)) for cells in zip_longest(self._titles, *self._rows, fillvalue="")]
        for _ in range(sum(sizes) + _GAP * len(sizes) - (width or _WIDTH_OF_A_FILE)):
            widest = max(range(self._numeric, len(sizes)), key=sizes.__getitem__, default=None)
            if widest is None or sizes[widest] <= _NARROWEST_COLUMN:
                break
            sizes[widest] -= 1
        yield from self._row(self._titles, "cyan", sizes, width)
        for row in self._rows:
            yield from self._row(row, "", sizes, width)

    def _row(self, cells: Iterable[str], style: str, sizes: list[int], width: Width) -> Iterator[Text]:
        """A cell that is too long runs on, and on a terminal the next one then begins on a line of its own."""
        line, stop = Text(), 1
        for position, (cell, size) in enumerate(zip(cells, sizes, strict=False)):
            if cell:
                if width and position and line.cell_len >= stop:
                    yield line
                    line = Text()
                line.pad_right(max(stop - line.cell_len, _GAP * bool(line)))
                text = Text.assemble((cell.rjust(size) if position < self._numeric else cell, style))
                *full, line = _flow(line, text, stop + _INDENT, width)
                yield from full
            stop += size + _GAP
        yield line


class Tree(Part):
    def __init__(self, label: Part) -> None:
        self._label = label
        self._branches: list[Tree] = []

    def add(self, label: Part) -> Tree:
        self._branches.append(Tree(label))
        return self._branches[-1]

    def lines(self, width: Width) -> Iterator[Text]:
        pending = [(self, "", "")]  # each with the guide of its first line, and of its others
        while pending:
            node, first, others = pending.pop()
            for number, line in enumerate(node._label.lines(width and max(width - len(first), _NARROWEST_COLUMN))):
                yield Text.assemble((others if number else first, "dim"), line)
            for number, branch in enumerate(reversed(node._branches)):
                pending.append(
                    (branch, others + ("├── " if number else "└── "), others + ("│   " if number else " " * 4))
                )


def folded(*parts: str | tuple[str, str]) -> Part:
    """Running text, of which a part may come with its style."""
    return Paragraph(Text.assemble(*parts))


def heading(title: str, style: str = "bold") -> Part:
    return folded((title, style))


def facts(rows: Iterable[tuple[str, str | list[str] | None]]) -> Part:
    """Labelled lines. A row with nothing to say is left out."""
    joined = [(label, value if isinstance(value, str) else "\n".join(value)) for label, value in rows if value]
    return Facts([(label, value.split("\n")) for label, value in joined])


def columns(titles: list[str], rows: Iterable[Iterable[object]], numeric: int = 0) -> Part:
    """A table whose first `numeric` columns are aligned to the right. A cell may have several lines."""
    split = ([str(cell).split("\n") for cell in row] for row in rows)
    return Columns(titles, [line for row in split for line in zip_longest(*row, fillvalue="")], numeric)
