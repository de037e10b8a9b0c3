"""Calls into the C library, for what Python's own modules lack or cannot do with a raw address."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Callable
from typing import Any

_LIBRARY = ctypes.CDLL(None, use_errno=True)
_TYPES: dict[str, Any] = {"i": ctypes.c_int, "l": ctypes.c_long, "p": ctypes.c_void_p, "v": None}


def system_call(name: str, parameters: str, result: str = "i") -> Callable[..., int]:
    """The function of this name, which raises `OSError` where C returns -1.

    A type is one letter: `i`nt, `l`ong, `v`oid, or `p`ointer (an address, `bytes`, a ctypes buffer or None).
    """
    function = _LIBRARY[name]
    function.argtypes = [_TYPES[letter] for letter in parameters]
    function.restype = _TYPES[result]

    def call(*arguments: Any) -> int:
        value: int = function(*arguments)
        if value == -1:
            number = ctypes.get_errno()
            raise OSError(number, os.strerror(number))
        return value

    return call
