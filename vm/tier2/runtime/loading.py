"""From a module's text to a linked image, through the cache. LLVM is loaded only for what is not there."""

from __future__ import annotations

import ctypes
import marshal
import os
import sys
from _blake2 import blake2b  # hashlib would load OpenSSL, and log a traceback if it could not
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from pyjava.vm.cache.fingerprints import checksum_of
from pyjava.vm.host.address_space import NoLlvm, room_for_library
from pyjava.vm.tier2.runtime.efforts import PLAIN

if TYPE_CHECKING:
    from pyjava.vm.cache.classes import ClassCache
    from pyjava.vm.tier2.runtime.images import Linked

_LLVM_SIZE = 200 << 20  # of address space
_FEATURE_LINES = (b"flags", b"Features")  # in /proc/cpuinfo, on x86-64 and on AArch64


class Addresses(dict[str, int]):
    """What every module may import: the runtime's own names, and the functions of CPython and the C library."""

    def __missing__(self, name: str) -> int:
        holder = ctypes.pythonapi if "Py" in name else ctypes.CDLL("libm.so.6")  # which depends on libc
        address = self[name] = ctypes.cast(holder[name], ctypes.c_void_p).value or 0
        return address


@cache
def code_version() -> str:
    """All that portable machine code depends on, besides its class and the version of the cache."""
    return f"{os.uname().machine} {checksum_of(('tier2', 'heap'))}"


@cache
def _processor_features() -> str:
    with open("/proc/cpuinfo", "rb") as lines:
        return str(next((line for line in lines if line.startswith(_FEATURE_LINES)), os.uname()))


def compile_module(text: str, effort: int, is_portable: bool) -> Linked:
    try:
        with room_for_library(0 if "llvmlite.binding" in sys.modules else _LLVM_SIZE):
            from pyjava.vm.tier2.runtime import backend
    except Exception as error:
        raise NoLlvm from error
    return backend.compile_module(text, effort, is_portable)


def _routines_key() -> str:
    return f"machine:{code_version()}:routines"


def has_routine_library(kept: ClassCache) -> bool:
    return kept.get(_routines_key()) is not None


def routine_library(kept: ClassCache, numbers: dict[str, int], write: Callable[[], str]) -> Linked:
    """It is portable, as baseline code is, so that a copied cache needs no LLVM for either."""
    libraries: dict[str, Linked] = marshal.loads(stored) if (stored := kept.get(_routines_key())) else {}
    variant = str(numbers)  # which differ between releases of the class library
    if variant not in libraries:
        libraries[variant] = compile_module(write(), PLAIN, is_portable=True)
        kept.put(_routines_key(), marshal.dumps(libraries))
    return libraries[variant]


def for_this_processor(kept: ClassCache, text: str, effort: int) -> Linked:
    return _kept_or_compiled(kept, text, effort, _processor_features())


def for_any_processor(kept: ClassCache, text: str) -> Linked:
    return _kept_or_compiled(kept, text, PLAIN, None)


def _kept_or_compiled(kept: ClassCache, text: str, effort: int, features: str | None) -> Linked:
    """The text has no address in it, so the code is cached by that text."""
    description = f"{code_version()} {features} {effort} {text}"
    key = "machine:" + blake2b(description.encode(), digest_size=20).hexdigest()
    if stored := kept.get(key):
        return marshal.loads(stored)  # type: ignore[no-any-return]
    linked = compile_module(text, effort, is_portable=features is None)
    kept.put(key, marshal.dumps(linked))
    return linked
