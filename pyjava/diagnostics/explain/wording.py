"""Short ways to name many things, and large ones."""

from __future__ import annotations

from collections.abc import Iterable

_UNITS = ("KB", "MB", "GB", "TB")


def first_of(names: list[str], shown: int) -> str:
    return ", ".join(names[:shown]) + f" and {len(names) - shown} more" * (len(names) > shown)


def outermost(packages: Iterable[str]) -> list[str]:
    """Once each, and without those that are inside another."""
    unique = dict.fromkeys(packages)
    return [each for each in unique if not any(each.startswith(f"{other}.") for other in unique)]


def first_lines(lines: list[str], shown: int) -> list[str]:
    return lines if len(lines) <= shown + 1 else [*lines[:shown], f"and {len(lines) - shown} more"]


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def size_text(size: int) -> str:
    """In units of 1024, as `-Xmx` has them."""
    power = min((size.bit_length() - 1) // 10, len(_UNITS))
    return f"{size / 1024**power:.1f} {_UNITS[power - 1]}" if power > 0 else f"{size} B"
