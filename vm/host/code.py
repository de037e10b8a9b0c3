"""Code objects: making them from generated source, renaming what they refer to, and making functions of them."""

from __future__ import annotations

import ctypes
import sys
from collections.abc import Callable
from functools import cache
from types import CodeType, FunctionType
from typing import Any

from pyjava.vm.host.raw_memory import POINTERS

CodeObject = CodeType  # other packages only pass it on

_MAKER = (lambda: lambda: None).__code__
_INNER = next(index for index, constant in enumerate(_MAKER.co_consts) if isinstance(constant, CodeType))
_TAKES_ANY_NUMBER = 0x04  # inspect.CO_VARARGS, which is slow to import
_CODE_WORDS = CodeType.__basicsize__ // POINTERS.itemsize
_WORDS_PER_LINE_ENTRY, _SAME_LINE_NO_COLUMNS = 8, 0x80 | 13 << 3  # see CPython's Objects/locations.md

retain = ctypes.PYFUNCTYPE(None, ctypes.py_object)(("Py_IncRef", ctypes.pythonapi))


def compile_function(source: str) -> CodeObject:
    """The code of the one function that `source` defines."""
    module = compile(source, "<java>", "exec", dont_inherit=True)
    return next(constant for constant in module.co_consts if isinstance(constant, CodeType))


def make_function(code: CodeObject, namespace: dict[str, Any]) -> Callable[..., Any]:
    """CPython 3.13 specialises calls only to functions that its own instruction made, so this runs one."""
    if sys.version_info < (3, 12):  # which is quicker
        return FunctionType(code, namespace)
    constants = list(_MAKER.co_consts)
    constants[_INNER] = code
    function: Callable[..., Any] = eval(_MAKER.replace(co_consts=tuple(constants)), namespace)
    return function


def copy_of(code: CodeObject) -> CodeObject:
    """CPython specialises a code object for one set of globals, so a function that is to be fast needs its own."""
    return code.replace()


def on_one_line(code: CodeObject) -> CodeObject:
    """Make all of this code count as its first line. It is changed in place, so its functions stay as they are."""
    whole, rest = divmod(len(code.co_code) // 2, _WORDS_PER_LINE_ENTRY)
    counts = [_WORDS_PER_LINE_ENTRY] * whole + [rest] * bool(rest)
    table = b"".join([bytes((_SAME_LINE_NO_COLUMNS | count - 1, 0)) for count in counts])
    first, former = id(code) // POINTERS.itemsize, id(code.co_linetable)
    retain(table)
    POINTERS[next(slot for slot in range(first, first + _CODE_WORDS) if POINTERS[slot] == former)] = id(table)
    return code


@cache
def _compiled(source: str) -> CodeObject:
    return on_one_line(compile_function(source))


def instantiate(source: str, slot: str = "slot", /, **bindings: Any) -> Callable[..., Any]:
    """The function that `source` defines, with `bindings` as its globals. Its attribute `.slot` becomes `slot`.

    It is as if declared `atomic`.
    """
    code = _compiled(source)
    names = tuple([slot if name == "slot" else name for name in code.co_names])
    return make_function(code.replace(co_names=names), bindings)


# Names: the globals and attributes that code uses, in the order of their first use. CPython takes any string for one.


def names_of(code: CodeObject) -> tuple[str, ...]:
    return code.co_names


def with_names(code: CodeObject, names: tuple[str, ...]) -> CodeObject:
    return code.replace(co_names=names)


def labelled(code: CodeObject, names: tuple[str, ...], title: str, file: str) -> CodeObject:
    """A copy with these names, which Python's tracebacks and profilers show under that title and file."""
    return code.replace(co_names=names, co_name=title, co_qualname=title, co_filename=file)


def overwrite_name(code: CodeObject, position: int, name: str) -> None:
    """Change a name even for the frames that are running. The tuple of names must be this code's alone."""
    if code.co_names[position] is not name:
        retain(name)
        POINTERS[(id(code.co_names) + tuple.__basicsize__) // POINTERS.itemsize + position] = id(name)


# Functions


def namespace_of(function: object) -> dict[str, Any]:
    """Its globals. What is not a Python function has none."""
    return getattr(function, "__globals__", {})


def swap_code(function: Any, code: CodeObject) -> CodeObject:
    """Make a function run other code wherever it is bound, and give the code that it had."""
    former: CodeObject = function.__code__
    function.__code__ = code
    return former


def parameter_names(function: Any) -> tuple[str, ...]:
    """The positional ones, without a `*rest`."""
    code: CodeObject = function.__code__
    return code.co_varnames[: code.co_argcount]


def takes_any_number(function: Any) -> bool:
    return bool(function.__code__.co_flags & _TAKES_ANY_NUMBER)
