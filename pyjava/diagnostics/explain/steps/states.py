"""The VM's state at each step is one JSON document. A step keeps only its changes, as a merge patch (RFC 7386)."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

State = dict[str, Any]


def changes_between(old: State, new: State) -> State:
    changes: State = dict.fromkeys(key for key in old if key not in new)
    for key, value in new.items():
        if (earlier := old.get(key)) != value:
            is_nested = isinstance(earlier, dict) and isinstance(value, dict)
            changes[key] = changes_between(earlier, value) if is_nested else value  # type: ignore[arg-type]
    return changes


def changed(state: State, changes: State) -> State:
    """A new state, which shares with the old one all that is the same."""
    result = dict(state)
    for key, value in changes.items():
        if value is None:
            result.pop(key, None)
        elif isinstance(value, dict):
            earlier = result.get(key)
            result[key] = changed(earlier if isinstance(earlier, dict) else {}, value)
        else:
            result[key] = value
    return result


def replay(recording: dict[str, Any]) -> Iterator[State]:
    """The state before each step, and then the one at the end."""
    state: State = {}
    for step in [*recording["steps"], recording["end"]]:
        yield (state := changed(state, step["changes"]))


def in_order(numbered: State) -> list[tuple[int, Any]]:
    """Frames, slots, fields and elements are kept by their numbers, which a patch may add in any order."""
    return sorted([(int(key), value) for key, value in numbered.items()])
