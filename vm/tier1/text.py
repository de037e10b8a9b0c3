"""From nested lines to source text, and to the table that maps each Python line back to a bytecode offset."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pyjava.vm.ir.graph import Block

# A line names the instruction that each part of it comes from as SITE_START offset SITE_END.
SITE_START, SITE_END = "\x01", "\x02"


class Jump:
    """A jump that happens by falling through, or by `break`. Whether it must set `go` is known only later."""

    __slots__ = ("breaks", "is_labelled", "target")

    def __init__(self, target: Block) -> None:
        self.target = target
        self.is_labelled = False
        self.breaks = False


Item = str | Jump | tuple[str, "list[Item]"]  # the last is a header, such as `if x:`, with its body


def lay_out(items: list[Item], indent: str, unit: str, lines: list[str]) -> None:
    for item in items:
        if isinstance(item, str):
            lines.append(indent + item)
        elif isinstance(item, Jump):
            if item.is_labelled:
                lines.append(f"{indent}go = {item.target.index}")
            if item.breaks:
                lines.append(indent + "break")
        else:
            _lay_out_compound(*item, indent, unit, lines)


def _lay_out_compound(header: str, body: list[Item], indent: str, unit: str, lines: list[str]) -> None:
    if header == "else:" and _is_one_if(body):
        first = len(lines)
        lay_out(body, indent, unit, lines)
        lines[first] = lines[first].replace("if ", "elif ", 1)
        return
    lines.append(indent + header)
    count = len(lines)
    lay_out(body, indent + unit, unit, lines)
    if len(lines) == count:
        if header == "else:":
            lines.pop()
        else:
            lines.append(f"{indent}{unit}pass")


def _is_one_if(items: list[Item]) -> bool:
    first, last = items[0], items[-1]
    if not isinstance(first, tuple) or not first[0].split(SITE_END, 1)[-1].startswith("if "):
        return False
    return len(items) == 1 or (len(items) == 2 and isinstance(last, tuple) and last[0] == "else:")


def with_sites_on_own_lines(lines: list[str]) -> tuple[str, tuple[int, ...]]:
    """Source in which a line number tells which instruction is running, and the offset for each line number."""
    first, *pieces = "\n".join(lines).split(SITE_START)
    source = [first]
    offsets = [0] * (first.count("\n") + 2)
    at_line_start = not first.rpartition("\n")[2].strip()
    for piece in pieces:
        number, _, text = piece.partition(SITE_END)
        offset = int(number)
        if at_line_start:
            offsets[-1] = offset
        elif offset != offsets[-1]:
            source.append("\\\n")
            offsets.append(offset)
        source.append(text)
        if "\n" in text:
            offsets += [offset] * text.count("\n")
            at_line_start = not text.rpartition("\n")[2].strip()
        elif text:
            at_line_start = False
    return "".join(source), tuple(offsets)


def without_sites(lines: list[str]) -> str:
    return "".join(piece.rpartition(SITE_END)[2] for piece in "\n".join(lines).split(SITE_START))
