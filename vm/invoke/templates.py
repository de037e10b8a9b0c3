"""Small functions written out for one number of arguments.

`f(*arguments)` would be slower, and would put a C frame between two Java frames.
"""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Any

from pyjava.vm.host.code import compile_function, make_function

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Function

_compiled = cache(compile_function)


def argument_list(count: int) -> str:
    """`a0, a1, `: it ends in a comma, so that more can follow."""
    return "".join([f"a{number}, " for number in range(count)])


def instantiate(source: str, slot: str = "slot", /, **bindings: Any) -> Function:
    """The function that `source` defines, with `bindings` as its globals. Its attribute `.slot` becomes `slot`."""
    code = _compiled(source)
    names = tuple([slot if name == "slot" else name for name in code.co_names])
    # CPython specialises a code object for one set of globals, so each function gets its own copy.
    return make_function(code.replace(co_names=names), bindings)
