"""From generated source to a code object, and from a code object to a function."""

from __future__ import annotations

from collections.abc import Callable
from types import CodeType
from typing import Any

CATCH_ROOM = 50  # frames that a handler borrows, so that it can run at the very limit of the stack
IN_MACHINE_CODE = -1  # stands for the offset in a frame whose loop has gone on in machine code

_MAKER = (lambda: lambda: None).__code__
_INNER = next(index for index, constant in enumerate(_MAKER.co_consts) if isinstance(constant, CodeType))


def compile_function(source: str) -> CodeType:
    """The code of the one function that `source` defines."""
    module = compile(source, "<java>", "exec", dont_inherit=True)
    return next(constant for constant in module.co_consts if isinstance(constant, CodeType))


def make_function(code: CodeType, namespace: dict[str, Any]) -> Callable[..., Any]:
    """CPython 3.13 specialises calls only to functions that its own instruction made, so this runs one."""
    constants = list(_MAKER.co_consts)
    constants[_INNER] = code
    return eval(_MAKER.replace(co_consts=tuple(constants)), namespace)  # type: ignore[no-any-return]
