"""The libraries that java.lang.foreign asks for."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from pyjava.runtime_lib.jdk.internal.loader.native_libraries import (
    SYSTEM_HANDLE,
    SYSTEM_LOOKUP,
    find_built_in,
    libraries_of,
)
from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.native.libraries.dynamic_linker import CannotOpen, close_library

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

natives = NativeClass("jdk/internal/loader/RawNativeLibraries")


@natives.method("load0(Ljdk/internal/loader/RawNativeLibraries$RawNativeLibraryImpl;Ljava/lang/String;)Z")
def load(vm: Machine, library: JavaObject, path: str) -> bool:
    with suppress(CannotOpen):
        library.handle = SYSTEM_HANDLE if find_built_in(vm, path) == SYSTEM_LOOKUP else libraries_of(vm).open(path)
    return bool(library.handle)


@natives.method("unload0(Ljava/lang/String;J)V")
def unload(vm: Machine, path: str, handle: int) -> None:
    if handle != SYSTEM_HANDLE:
        close_library(handle)
