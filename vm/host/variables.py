"""Reading and changing the variables of a running frame."""

from __future__ import annotations

import ctypes
import gc
import sys
from collections.abc import Iterable, Mapping
from types import FrameType
from typing import Any

from pyjava.vm.host.atomics import atomic
from pyjava.vm.host.raw_memory import POINTERS

# PyFrameObject.f_overwritten_fast_locals. A search could find a stale copy: the rest of a running frame is never set.
_OVERWRITTEN = 64
_REPLACED = "replaced values"  # among a frame's variables. No code can name it.

_release = ctypes.PYFUNCTYPE(None, ctypes.py_object)(("Py_DecRef", ctypes.pythonapi))
if sys.version_info < (3, 13):
    _write_back = ctypes.PYFUNCTYPE(None, ctypes.py_object, ctypes.c_int)(("PyFrame_LocalsToFast", ctypes.pythonapi))


def variable_names(frame: FrameType) -> tuple[str, ...]:
    """Its parameters come first."""
    return frame.f_code.co_varnames


@atomic
def variables_of(frame: FrameType) -> Mapping[str, Any]:
    """A copy of those that are set, in a function's frame."""
    variables = {**frame.f_locals}  # Atomic, since another thread may empty the snapshot
    if sys.version_info < (3, 13):  # the frame keeps that snapshot, and so objects that it has let go of since
        clear_variables(frame, ())
    variables.pop(_REPLACED, None)
    return variables


def variable_of(frame: FrameType, name: str) -> Any:
    return frame.f_locals.get(name)


def borrowed_by(frame: FrameType) -> Iterable[int]:
    """The ids of the objects that it may hold without a count. From 3.14 on, a callee may borrow its arguments."""
    return map(id, frame.f_locals.values()) if sys.version_info >= (3, 14) else ()


def is_lent(frame: FrameType, name: str, borrowed: set[int]) -> bool:
    return bool(borrowed) and id(frame.f_locals.get(name)) in borrowed


def replace_variable(frame: FrameType, name: str, value: Any) -> None:
    """Change a live variable. From 3.14 on the frame keeps the old value, since a callee may have borrowed it."""
    if sys.version_info >= (3, 14):
        frame.f_locals.setdefault(_REPLACED, []).append(frame.f_locals[name])
    _set_variables(frame, {name: value}, None)


def clear_variables(frame: FrameType, names: Iterable[str], line: int | None = None) -> None:
    """Set dead variables of a running frame to null, unless it has moved on from `line`."""
    _set_variables(frame, dict.fromkeys(names), line)
    if sys.version_info >= (3, 14):
        _release_overwritten(frame)


@atomic
def _set_variables(frame: FrameType, values: Mapping[str, Any], line: int | None) -> None:
    if sys.version_info >= (3, 13):
        if line is None or frame.f_lineno == line:
            variables = frame.f_locals
            variables |= values
    elif line is None or frame.f_lineno == line:
        # Atomic from taking the snapshot to writing it back.
        snapshot = frame.f_locals
        snapshot |= values
        _write_back(frame, 0)
        snapshot.clear()


@atomic
def _release_overwritten(frame: FrameType) -> None:
    """Python 3.14 keeps the old values in a tuple, in case a callee has borrowed one. None borrows a dead variable."""
    slot = (id(frame) + _OVERWRITTEN) // POINTERS.itemsize
    for kept in gc.get_referents(frame):
        if type(kept) is tuple and id(kept) == POINTERS[slot]:  # Atomic, so only one thread releases it
            POINTERS[slot] = 0
            _release(kept)
