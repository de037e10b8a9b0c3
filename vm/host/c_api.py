"""What code that C calls, or that calls C, needs of CPython's own C API."""

from __future__ import annotations

import _ctypes
import ctypes
from collections.abc import Callable
from typing import Any

FAST_CALL = 0x80  # METH_FASTCALL

_HELD = 0  # PyGILState_LOCKED
_ensure = ctypes.PYFUNCTYPE(ctypes.c_int)(("PyGILState_Ensure", ctypes.pythonapi))
_release = ctypes.PYFUNCTYPE(None, ctypes.c_int)(("PyGILState_Release", ctypes.pythonapi))

# The inverse of `id`, for an object that is alive.
object_at: Callable[[int], Any] = _ctypes.PyObj_FromPtr

# From the address of a PyMethodDef, the object that its code gets as `self`, and None.
new_builtin: Callable[[int, object, None], Callable[..., Any]] = ctypes.PYFUNCTYPE(
    ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p
)(("PyCFunction_NewEx", ctypes.pythonapi))


def keep_thread_state() -> None:
    """A thread that C started has a state in Python, with its thread-locals, for one callback only. This keeps it."""
    _ensure()


def drop_thread_state() -> None:
    """Undo `keep_thread_state`, from the end of this callback on."""
    _release(_HELD)
