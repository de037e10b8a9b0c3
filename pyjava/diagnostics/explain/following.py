"""Seeing calls of the library's methods, for which the VM has no event.

A method gets a Python function around it, before its first call. Both tiers call a method through its function, and
neither inlines one that was replaced. So machine code is seen too, and other runs pay nothing.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from pyjava.vm.execution.functions import own_function
from pyjava.vm.heap.objects import Thrown

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Function, Method

Observer = Callable[..., None]  # takes a call's result, what it threw, and its arguments


def follow(method: Method, observer: Observer) -> None:
    """`replace_function` is not used, since it would make intrinsics step aside, and so change what is loaded."""
    earlier = method.function
    find: Callable[[], Function] = (lambda: earlier) if earlier else cache(partial(own_function, method))

    def call_and_tell(*arguments: Any) -> Any:
        try:
            result = find()(*arguments)
        except Thrown as thrown:
            observer(None, thrown.throwable, *arguments)
            raise
        observer(result, None, *arguments)
        return result

    method.function = call_and_tell
    method.owner.vm.execution.replaced_methods.add(method)
