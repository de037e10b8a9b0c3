"""The libraries that java.lang.foreign asks for."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

natives = NativeClass("jdk/internal/loader/RawNativeLibraries")


@natives.method("load0(Ljdk/internal/loader/RawNativeLibraries$RawNativeLibraryImpl;Ljava/lang/String;)Z")
def load(vm: Machine, library: JavaObject, path: str) -> bool:
    raise vm.exceptions.new("java/lang/UnsatisfiedLinkError", f"{path}: pyjava cannot load native libraries")
