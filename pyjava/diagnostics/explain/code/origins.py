"""Which instruction each line of a method's Python comes from.

Tier 1 marks each statement with the instruction that completes it. What only steers control has no mark of its own:
a line that opens a block goes with that block's first line, and a jump with the code that it follows.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import pairwise

from pyjava.vm.classfile.bytecode import decode
from pyjava.vm.classfile.model import Code
from pyjava.vm.tier1.simplify import NEXT_BLOCK
from pyjava.vm.tier1.text import SITE_END, SITE_START, lay_out, without_sites
from pyjava.vm.tier1.translate import Translation

_INDENTATION = "    "
_MARK = re.compile(rf" *{SITE_START}(\d+){SITE_END}")
_JUMPS = ("continue", "break", "go = ", f"{NEXT_BLOCK} = ")


@dataclass
class _Line:
    text: str
    offset: int | None

    @property
    def depth(self) -> int:
        return len(self.text) - len(self.text.lstrip())

    def starts_with(self, words: str | tuple[str, ...]) -> bool:
        return self.text.lstrip().startswith(words)


def python_with_origins(translation: Translation, code: Code) -> tuple[list[str], list[int | None]]:
    """The lines, and an offset for each. Those that begin and end the whole method have None."""
    marked: list[str] = []
    lay_out(translation.items, "", _INDENTATION, marked)
    lines = [_Line(without_sites([each]), _mark_of(each)) for each in marked]
    body = _without_frame(lines)
    instructions = _Instructions(code)
    for line in body:
        line.offset = instructions.origin_of(line)
    for line, first_inside in reversed(list(pairwise(body))):
        if line.offset is None and first_inside.depth > line.depth:
            line.offset = first_inside.offset
    _place_the_rest(body, instructions)
    return [each.text for each in lines], [each.offset for each in lines]


def _mark_of(line: str) -> int | None:
    """A flattened method's choice of its next block is marked too, but is no instruction's work."""
    mark = _MARK.match(line)
    return int(mark[1]) if mark and NEXT_BLOCK not in line else None


def _without_frame(lines: list[_Line]) -> list[_Line]:
    """Without `def`, and without the lines that take and release a synchronized method's lock."""
    is_synchronized = lines[-2].starts_with("finally:")
    return lines[3:-2] if is_synchronized else lines[1:]


def _place_the_rest(body: list[_Line], instructions: _Instructions) -> None:
    enclosing: list[_Line] = []  # the latest line at each depth
    for line in body:
        while enclosing and enclosing[-1].depth > line.depth:
            enclosing.pop()
        if line.offset is None and enclosing and (earlier := enclosing[-1]).offset is not None:
            is_own_jump = line.starts_with(_JUMPS) and not earlier.text.endswith(":")
            line.offset = instructions.goto_after(earlier.offset) if is_own_jump else earlier.offset
        if enclosing and enclosing[-1].depth == line.depth:
            enclosing.pop()
        enclosing.append(line)


class _Instructions:
    def __init__(self, code: Code) -> None:
        self._handlers = code.handlers
        self._family = {offset: opcode.family for offset, opcode, _ in decode(code.bytecode)}
        self._next = dict(pairwise(self._family))

    def origin_of(self, line: _Line) -> int | None:
        """Its mark, but for two kinds of line that are marked with where their code is reached from."""
        if (offset := line.offset) is None:
            return None
        if line.starts_with("except "):
            return next((handler for start, end, handler, _ in self._handlers if start <= offset < end), offset)
        if line.starts_with("return") and self._family[offset] not in ("return", "goto"):
            return self._next[offset]
        return offset

    def goto_after(self, offset: int) -> int:
        following = self._next.get(offset, offset)
        return following if self._family[offset] != "goto" and self._family[following] == "goto" else offset
