"""Short ways to name many things."""

from __future__ import annotations


def first_of(names: list[str], shown: int) -> str:
    return ", ".join(names[:shown]) + f" and {len(names) - shown} more" * (len(names) > shown)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
