"""What is atomic, and the updates that rest on it.

One thread runs at a time, and CPython switches threads, runs signal handlers and raises asynchronous exceptions only
at a call, at the start of a function and at the end of a loop's turn. So a run of statements with none of those in it
is atomic, even against a plain store, which no lock would stop. An operator or an attribute that is written in Python
counts as a call, and so does dropping the last reference to an object with a `__del__`. A chain of C functions that
Python calls once, such as `deque(map(...))`, is atomic too.

This needs the interpreter lock (see `build`). Code that relies on it says so in a comment that starts with "Atomic",
and its function is declared `atomic`.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from pyjava.vm.host.code import instantiate, on_one_line
from pyjava.vm.host.raw_memory import POINTERS

Value = TypeVar("Value")
Function = TypeVar("Function", bound=Callable[..., Any])

_FILL_FIRST_SLOT = """
def filled(holder):
    place = (id(holder) + start) // size
    if not pointers[place]:
        created = create()
        if not pointers[place]:
            holder.slot = created
    return holder.slot
"""


def atomic(function: Function) -> Function:
    """A tracer, as debuggers and coverage tools install, is a call at each new line. So this function gets only one."""
    on_one_line(function.__code__)
    return function


def compare_and_exchange(variable: str, comparison: str) -> str:
    """Source that stores `value` in a variable if that holds `expected`, and leaves in `old` what it held."""
    return f"if (old := {variable}) {comparison} expected: {variable} = value"


def _exchanging(parameters: str, variable: str, comparison: str) -> str:
    statement = compare_and_exchange(variable, comparison)
    return f"def exchange({parameters}, expected, value):\n {statement}\n return old"


class _BySlot(dict[str, Callable[[Any, Any, Any], Any]]):
    """`getattr` is a call, so an attribute's name must be in the code, and there is a function for each name."""

    def __init__(self, comparison: str) -> None:
        self.source = _exchanging("holder", "holder.slot", comparison)

    def __missing__(self, slot: str) -> Callable[[Any, Any, Any], Any]:
        function = self[slot] = instantiate(self.source, slot)
        return function


exchange_reference, exchange_number = _BySlot("is"), _BySlot("==")
exchange_element = instantiate(_exchanging("items, index", "items[index]", "is"))


def filling_first_slot(slot: str, create: Callable[[], Value]) -> Callable[[Any], Value]:
    """A function that gives an object's first slot, after filling it once if it is unset.

    It looks at the slot's memory, since an AttributeError would cost more than the value does.
    """
    size, start = POINTERS.itemsize, object.__basicsize__
    return instantiate(_FILL_FIRST_SLOT, slot, create=create, pointers=POINTERS, start=start, size=size, id=id)
