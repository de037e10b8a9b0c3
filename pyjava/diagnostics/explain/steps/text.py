"""A recording as text: each instruction under its source line, with the operand stack that it leaves."""

from __future__ import annotations

from itertools import takewhile
from typing import TYPE_CHECKING, Any

from rich.cells import cell_len
from rich.text import Text

from pyjava.diagnostics.explain.drawing import Part, Width, folded, heading
from pyjava.diagnostics.explain.steps.states import State, in_order, replay
from pyjava.diagnostics.explain.steps.wording import Wording

if TYPE_CHECKING:
    from collections.abc import Iterator

    from pyjava.diagnostics.explain.output import Answer

_LABEL, _OPERANDS = 13, 48  # the columns in which texts and operand stacks begin
_WIDTH = 100
_LINES_AT_ONCE = 200
_LONGEST_OUTPUT = _WIDTH - _LABEL - len('""...')
_LEGEND = """Beside each instruction is the operand stack that it leaves, with the top on the right.
Objects are numbered as they appear: Node#2 is the second, which is a Node.
"""
_STYLES = {
    "call": "green", "return": "green", "throw": "red", "unwind": "red", "catch": "red", "uncaught": "red",
    "failure": "red", "stdout": "yellow", "stderr": "yellow", "frames": "dim", "locals": "cyan", "objects": "cyan",
    "stack": "cyan", "now": "cyan",
}  # fmt: skip

Step = dict[str, Any]


def draw(answer: Answer) -> Iterator[Part]:
    steps = answer["steps"]
    yield heading(f"Steps of {answer['names']}" + ": none" * (not steps))
    if steps:
        yield folded((_LEGEND, "dim"))
        lines = _Trace(answer).lines()
        yield from (_Lines(lines[at : at + _LINES_AT_ONCE]) for at in range(0, len(lines), _LINES_AT_ONCE))
        end, count = answer["end"], f"{len(steps):,} step{'s' * (len(steps) > 1)}"
        if end["reason"] == "limit":
            yield folded((f"{end['text']}.\n", "bold"), "--explain-steps=<n>, or limit= in Python, sets another limit.")
        else:
            yield heading(f"{end['text']}, after {count}.")
    yield from map(folded, answer["notes"])


class _Lines(Part):
    def __init__(self, lines: list[Text]) -> None:
        self._lines = lines

    def lines(self, width: Width) -> list[Text]:
        return self._lines


class _Trace:
    def __init__(self, answer: Answer) -> None:
        self._answer, self._wording = answer, Wording(answer)
        self._code = [{each["offset"]: each for each in one.get("code", ())} for one in answer["methods"]]
        self._has_threads = len({each["thread"] for each in answer["steps"]}) > 1
        self._lines: list[Text] = []
        self._last: dict[int, tuple[Step, State, int]] = {}  # by thread: its step, the frame, and the row's number
        self._place: object = None  # that the last source line was shown for

    def lines(self) -> list[Text]:
        earlier: State = {}
        thread = None
        for step, state in zip([*self._answer["steps"], self._answer["end"]], replay(self._answer), strict=True):
            frames = state["threads"][str(step["thread"])]["frames"] if "thread" in step else {}
            frame = frames.get(str(step.get("depth")), {})
            has_run_on = bool(frame) and self._complete_row(step, frame)
            if frame and self._has_threads and step["thread"] != thread:
                self._add_heading(Text(f'Thread "{state["threads"][str(step["thread"])]["name"]}"', "bold reverse"))
            leading = step.get("events_before", [])
            unwindings = list(takewhile(lambda each: each["kind"] == "unwind", leading))
            self._add_events(unwindings, frames, ())
            self._add_output(step.get("output", ()))
            for change in self._wording.changes(earlier, state, step["changes"]):
                self._add("now", change)
            last = self._last.get(step.get("thread"))
            has_moved = last and last[0]["depth"] != step["depth"]
            self._add_events(leading[len(unwindings) :], frames, ("call", "catch") if has_moved else ("call",))
            if frame and "reason" not in step:
                self._add_instruction(step, state, frame, has_run_on)
                self._add_events(step.get("events", []), frames, ("throw", "return"))
            earlier, thread = state, step.get("thread")
        return [*self._lines, Text()]

    def _complete_row(self, step: Step, frame: State) -> bool:
        """A step shows what its thread's last instruction left, if no call or throw has come between."""
        if step["thread"] not in self._last:
            return False
        last, before, number = self._last[step["thread"]]
        kinds = {each["kind"] for each in [*last.get("events", ()), *step.get("events_before", ())]}
        if last["depth"] != step["depth"] or kinds & {"call", "return", "throw", "unwind"}:
            return False
        stored = [each for each in frame["locals"].items() if before["locals"].get(each[0]) != each[1]]
        effects = [(self._wording.stack(frame), "cyan"), *((self._wording.local(*each), "bold") for each in stored)]
        instruction = self._code[last["method"]][last["offset"]]
        if "targets" in instruction and not instruction["text"].startswith(("goto", "jsr")):
            effects.append(
                (f"jumps to {step['offset']}" if step["offset"] in instruction["targets"] else "goes on", "")
            )
        _extend(self._lines[number], effects)
        return True

    def _add_instruction(self, step: Step, state: State, frame: State, has_run_on: bool) -> None:
        last = self._last.get(step["thread"])
        has_looped = has_run_on and last and step["offset"] <= last[0]["offset"]
        place = step["thread"], step["depth"], step["method"], step["line"]
        if place != self._place or has_looped or not has_run_on:
            self._add_source_line(step, is_back=bool(last and last[0]["depth"] > step["depth"] and step["offset"]))
            self._add_items("locals", [self._wording.local(*each) for each in in_order(frame["locals"])])
            for description in self._wording.new_objects(frame, state):
                self._add("objects", description)
            if frame["stack"]:
                self._add("stack", self._wording.stack(frame))
            self._place = place
        self._last[step["thread"]] = step, frame, len(self._lines)
        offset = f"{step['offset']:{_LABEL - 2}}  "
        self._lines.append(Text.assemble((offset, "dim"), self._code[step["method"]][step["offset"]]["text"]))

    def _add_source_line(self, step: Step, is_back: bool) -> None:
        method, number = self._answer["methods"][step["method"]], step["line"]
        lines = [] if method["source"] is None else self._answer["sources"][method["source"]]["lines"]
        place = f"{method['file']}:{number}" if method["file"] and number else method["title"]
        text = lines[number - 1].strip() if number and number <= len(lines) else ""
        back = f"  (back in {method['title'].partition('(')[0]})" * is_back
        self._add_heading(Text.assemble((place, "bold blue"), "  ", (text, "bold"), (back, "dim")))

    def _add_heading(self, text: Text) -> None:
        self._lines += [Text(), text]
        self._place = None

    def _add_events(self, happenings: list[dict[str, Any]], frames: State, framed: tuple[str, ...]) -> None:
        """Those of the `framed` kinds are followed by the frames."""
        for each in happenings:
            self._add_items(kind := each["kind"], each["text"].split(" "), " ")
            if kind in framed and frames:
                self._add_items("frames", self._wording.frames(frames, without_the_last=kind == "return"), " > ")

    def _add_output(self, pieces: list[list[str]]) -> None:
        for stream, text in pieces:
            start = text[:_LONGEST_OUTPUT].replace('"', r"\"")
            self._add(stream, f'"{start}"' + "..." * (len(text) > _LONGEST_OUTPUT))

    def _add_items(self, label: str, items: list[str], joint: str = ", ") -> None:
        """As many to a line as fit."""
        lines: list[str] = []
        for item in items:
            if lines and _LABEL + cell_len(lines[-1] + joint + item + joint) <= _WIDTH:
                lines[-1] += joint + item
            else:
                lines[-1:] = [*(each + joint.rstrip() for each in lines[-1:]), item]
        if lines:
            self._add(label, ("\n" + " " * _LABEL).join(lines))

    def _add(self, label: str, text: str) -> None:
        self._lines.append(Text.assemble((f"{label:>{_LABEL - 2}}  ", _STYLES.get(label, "magenta")), text))


def _extend(row: Text, effects: list[tuple[str, str]]) -> None:
    """Each text, with its style, goes in the column of the stacks. If it does not fit, it goes on the next line."""
    used = row.cell_len
    for text, style in effects:
        start, size = max(used + 2, _OPERANDS), cell_len(text)
        if start + size > _WIDTH:
            row.append("\n")
            used, start = 0, max(min(_OPERANDS, _WIDTH - size), _LABEL)
        row.append(" " * (start - used)).append(text, style)
        used = start + size
