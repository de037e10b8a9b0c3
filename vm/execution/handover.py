"""Passing arguments on without keeping them, so that one which the callee drops is garbage.

`function(*arguments)` holds the tuple until the call returns. A plain call moves its operands into the callee's frame.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

from pyjava.vm.host.code import instantiate


@cache
def handover(count: int) -> Callable[[Callable[..., Any], list[Any]], Any]:
    """A function that calls its first argument with the items of its second, and leaves that list empty."""
    return instantiate(f"def hand_over(function, items): return function({'items.pop(0), ' * count})")
