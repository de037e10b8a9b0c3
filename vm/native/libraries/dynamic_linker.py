"""The C library's dynamic linker. ctypes would bind every symbol at once, where HotSpot binds each at its first use."""

from __future__ import annotations

import ctypes
import os
from ctypes import c_char_p, c_int, c_size_t, c_void_p
from mmap import PAGESIZE, PROT_READ, PROT_WRITE

EVERY_LIBRARY = 0  # RTLD_DEFAULT

_LIBC, _LIBM = ctypes.CDLL(None), ctypes.CDLL("libm.so.6")
_open = ctypes.CFUNCTYPE(c_void_p, c_char_p, c_int)(("dlopen", _LIBC))
_error = ctypes.CFUNCTYPE(c_char_p)(("dlerror", _LIBC))
_symbol = ctypes.CFUNCTYPE(c_void_p, c_void_p, c_char_p)(("dlsym", _LIBC))
_describe = ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p)(("dladdr", _LIBC))
_get_rounding, _set_rounding = _LIBM.fegetenv, _LIBM.fesetenv
_ROUNDING_BYTES = 64  # more than an fenv_t
close_library = ctypes.CFUNCTYPE(c_int, c_void_p)(("dlclose", _LIBC))


class CannotOpen(Exception):
    pass


class _Place(ctypes.Structure):
    _fields_ = (("file", c_char_p), ("base", c_void_p), ("symbol", c_char_p), ("start", c_void_p))


def open_library(path: str, mode: int = os.RTLD_LOCAL) -> int:
    """Its handle. A library that was built with -ffast-math changes the thread's arithmetic, which is undone."""
    rounding = ctypes.create_string_buffer(_ROUNDING_BYTES)
    _get_rounding(rounding)
    handle: int | None = _open(os.fsencode(path), os.RTLD_LAZY | mode)
    _set_rounding(rounding)
    if not handle:
        raise CannotOpen(os.fsdecode(_error()))
    return handle


def is_open(name: str) -> bool:
    if handle := _open(os.fsencode(name), os.RTLD_LAZY | os.RTLD_NOLOAD):
        close_library(handle)
    return bool(handle)


def find_symbol(handle: int, name: str) -> int:
    """In that library or in one that it needs. 0 if there is none."""
    return _symbol(handle, os.fsencode(name)) or 0


def rebind(handle: int, places: list[int], address: int) -> None:
    """Change where an import leads. A handle is the address of a `struct link_map`, which starts with the base."""
    for place in places:
        place += c_size_t.from_address(handle).value
        if not _LIBC.mprotect(c_void_p(place & -PAGESIZE), c_size_t(PAGESIZE), PROT_READ | PROT_WRITE):
            c_size_t.from_address(place).value = address


def place_of(address: int) -> tuple[str, int, str] | None:
    """The library that has this address, the offset in it, and any function with the offset in that."""
    place = _Place()
    if not _describe(address, ctypes.byref(place)):
        return None
    function = f"{os.fsdecode(place.symbol)}+{address - place.start:#x}" if place.symbol else ""
    return os.fsdecode(place.file), address - place.base, function
