"""The parts of a recorded state as short texts."""

from __future__ import annotations

from itertools import groupby
from typing import TYPE_CHECKING, Any

from pyjava.diagnostics.explain.steps.states import State, in_order
from pyjava.diagnostics.explain.steps.values import Value, shown

if TYPE_CHECKING:
    from collections.abc import Iterator

    from pyjava.diagnostics.explain.output import Answer

_ROOM = 70  # for the members of an object
_MOST_CHANGES, _MOST_OBJECTS = 6, 4  # at one place
_OUTER_FRAMES, _INNER_FRAMES = 2, 4


class Wording:
    def __init__(self, answer: Answer) -> None:
        self._types, self._methods = answer["object_types"], answer["methods"]
        self._introduced: set[int] = set()

    def _value(self, value: Value) -> str:
        return shown(value, self._types)

    def stack(self, frame: State) -> str:
        return f"[{', '.join(self._operand(*each) for each in frame['stack'])}]"

    def _operand(self, kind: str, value: Value) -> str:
        """An object, a string, an enum constant and null show their own types."""
        text = self._value(value)
        return text if text.startswith((kind, '"')) else f"{kind} {text}"

    def local(self, slot: int | str, variable: list[Any]) -> str:
        name, kind, value = variable
        if name is None:
            return f"slot {slot} = {self._operand(kind, value)}"
        return ("this" if name == "this" else f"{kind} {name}") + f" = {self._value(value)}"

    def frames(self, frames: State, without_the_last: bool = False) -> list[str]:
        """Outermost first. Recursion is counted, and the middle of a deep stack is left out."""
        depths = sorted(map(int, frames))[: -1 if without_the_last else None]
        shown_depths = depths[:_OUTER_FRAMES] + depths[max(_OUTER_FRAMES, len(depths) - _INNER_FRAMES) :]
        names, following = [], 0
        for depth in shown_depths:
            if depth > following:
                names.append(f"({depth - following:,} more)")
            frame, following = frames[str(depth)], depth + 1
            line = f":{frame['line']}" if "line" in frame else ""
            names.append(self._methods[frame["method"]]["title"].partition("(")[0] + line)
        counted = [(name, len(list(run))) for name, run in groupby(names)]
        return [name + f" ({times} times)" * (times > 1) for name, times in counted]

    def new_objects(self, frame: State, state: State) -> list[str]:
        """What is in the objects that a frame's variables name for the first time. Later changes are told as such."""
        numbers = [each[2]["ref"] for _, each in in_order(frame["locals"]) if not isinstance(each[2], str)]
        texts: list[str] = []
        for number in numbers:
            if number not in self._introduced and len(texts) < _MOST_OBJECTS:
                self._introduced.add(number)
                if contents := self._contents(state.get("objects", {}).get(str(number), {})):
                    texts.append(f"{self._value({'ref': number})} = {contents}")
        return texts

    def _contents(self, target: State) -> str:
        if "text" in target:
            return str(target["text"])
        if "fields" in target:
            members = [f"{name} = {self._value(value)}" for _, (name, _, value) in in_order(target["fields"])]
            return _braced(members, len(members) + target.get("cut", 0)) if members else ""
        if "entries" in target:
            entries = [": ".join(map(self._value, each)) for _, each in in_order(target["entries"])]
            return _braced(entries, target["length"])
        if "elements" in target:
            leading = [each for at, (index, each) in enumerate(in_order(target["elements"])) if at == index]
            return _braced(list(map(self._value, leading)), target["length"])
        return ""

    def changes(self, before: State, after: State, changes: State) -> list[str]:
        """Of the statics and the objects that both states have."""
        texts: list[str] = []
        for key, change in changes.get("classes", {}).items():
            old, new = before.get("classes", {}).get(key, {}), after["classes"][key]
            if "statics" in change:
                is_one_of_two = sum(each["name"] == new["name"] for each in after["classes"].values()) > 1
                owner = new["name"].rpartition(".")[2] + f" (of {new['loader']})" * is_one_of_two
                texts += self._changed_fields(owner, old.get("statics"), new.get("statics"))
        for key, change in changes.get("objects", {}).items():
            if change and (old := before.get("objects", {}).get(key)):
                texts += self._changed_object(self._value({"ref": int(key)}), old, after["objects"][key])
        more = len(texts) - _MOST_CHANGES
        return texts if more < 2 else [*texts[:_MOST_CHANGES], f"... and {more:,} more changes"]

    def _changed_object(self, name: str, old: State, new: State) -> Iterator[str]:
        if new["kind"] == "object":
            yield from self._changed_fields(name, old.get("fields"), new["fields"])
        elif new["kind"] == "array":
            for index, value in in_order(new["elements"]):
                if old["elements"].get(str(index), value) != value:
                    yield f"{name}[{index}] = {self._value(value)}"
        elif contents := self._contents(new):
            yield f"{name} = {contents}"

    def _changed_fields(self, owner: str, old: State | None, new: State | None) -> Iterator[str]:
        for key, field in in_order(new or {}):
            if (old or {}).get(str(key), field) != field:
                yield f"{owner}.{field[0]} = {self._value(field[2])}"


def _braced(members: list[str], count: int) -> str:
    kept: list[str] = []
    for member in members:
        if kept and len(", ".join([*kept, member])) > _ROOM:
            break
        kept.append(member)
    return "{" + ", ".join(kept + [f"... {count - len(kept):,} more"] * (count > len(kept))) + "}"
