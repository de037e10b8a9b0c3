"""Atomic updates of one attribute.

CPython switches threads only at calls and at the ends of loops. So a load, a comparison and a store with neither
between them are atomic, even against a plain store, which no lock would stop. That needs the attribute's name in the
code, and so a function for each name.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from pyjava.vm.host.code import make_function


class BySlot(dict[str, Callable[..., Any]]):
    """Copies of a function that uses the attribute `slot`, by the name that each uses instead."""

    def __init__(self, template: Callable[..., Any]) -> None:
        self.code = template.__code__

    def __missing__(self, slot: str) -> Callable[..., Any]:
        function = self[slot] = make_function(self.code.replace(co_names=(slot,)), {})
        return function


@BySlot
def exchange_reference(holder: Any, expected: Any, new: Any) -> Any:
    found = holder.slot
    if found is expected:
        holder.slot = new
    return found


@BySlot
def exchange_number(holder: Any, expected: Any, new: Any) -> Any:
    found = holder.slot
    if found == expected:
        holder.slot = new
    return found
