"""java.nio.MappedMemoryUtils."""

from __future__ import annotations

import ctypes
import mmap
from typing import TYPE_CHECKING

from pyjava.runtime_lib.libc import system_call
from pyjava.runtime_lib.os_errors import os_errors_as
from pyjava.runtime_lib.registry import NativeClass

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine


natives = NativeClass("java/nio/MappedMemoryUtils")

_MS_SYNC = 4

_madvise = system_call("madvise", "pli")
_mincore = system_call("mincore", "plp")
_msync = system_call("msync", "pli")


@natives.method("isLoaded0(JJJ)Z")
def is_loaded(vm: Machine, address: int, length: int, page_count: int) -> bool:
    pages = ctypes.create_string_buffer(page_count)
    with os_errors_as(vm):
        _mincore(address, length, pages)
    return all(page & 1 for page in pages.raw)


@natives.method("load0(JJ)V")
def load(vm: Machine, address: int, length: int) -> None:
    with os_errors_as(vm, after=" (madvise with advise MADV_WILLNEED failed)"):
        _madvise(address, length, mmap.MADV_WILLNEED)


@natives.method("unload0(JJ)V")
def unload(vm: Machine, address: int, length: int) -> None:
    with os_errors_as(vm, after=" (madvise with advise MADV_DONTNEED failed)"):
        _madvise(address, length, mmap.MADV_DONTNEED)


@natives.method("force0(Ljava/io/FileDescriptor;JJ)V")
def force(vm: Machine, descriptor: JavaObject, address: int, length: int) -> None:
    with os_errors_as(vm, after=" (msync with parameter MS_SYNC failed)"):
        _msync(address, length, _MS_SYNC)
