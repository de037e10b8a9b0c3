"""Loading JNI libraries. Those of the JDK whose natives are in this package count as built into the VM."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine
    from pyjava.vm.native.libraries.loading import Libraries

natives = NativeClass("jdk/internal/loader/NativeLibraries")

_IMPLEMENTATION = "Ljdk/internal/loader/NativeLibraries$NativeLibraryImpl;"
SYSTEM_LOOKUP = "syslookup"  # which is empty, and only leads to the C library
_BUILT_IN = frozenset(
    ("attach", "extnet", "instrument", "jaas", "java", "jimage", "management", "management_agent", "management_ext",
     "net", "nio", "prefs", "rmi", "zip", SYSTEM_LOOKUP)
)  # fmt: skip
_JNI_VERSION_1_8 = 0x00010008
_BUILT_IN_HANDLE, SYSTEM_HANDLE = -1, -2  # any value but 0 says that a library is open
_SYSTEM_LIBRARIES = ("libm.so.6", "libdl.so.2")  # which need libc


def libraries_of(vm: Machine) -> Libraries:
    with vm.stack.extended():
        from pyjava.vm.native.libraries.loading import Libraries  # most programs have no native code

    return vm.state(Libraries)


@natives.method("findBuiltinLib(Ljava/lang/String;)Ljava/lang/String;")
def find_built_in(vm: Machine, file_name: str) -> str | None:
    name = file_name.rpartition("/")[2].removeprefix("lib").removesuffix(".so")
    return name if name in _BUILT_IN else None


@natives.method(f"load({_IMPLEMENTATION}Ljava/lang/String;ZZ)Z")
def load(vm: Machine, library: JavaObject, name: str, is_built_in: int, must_throw: int) -> bool:
    if is_built_in:
        library.handle = SYSTEM_HANDLE if name == SYSTEM_LOOKUP else _BUILT_IN_HANDLE
        library.jniVersion = _JNI_VERSION_1_8
    elif must_throw or os.path.exists(name):
        library.handle, library.jniVersion = libraries_of(vm).load(name)
    return bool(library.handle)


@natives.method(f"load({_IMPLEMENTATION}Ljava/lang/String;ZZZ)Z")
def load_of_kind(vm: Machine, library: JavaObject, name: str, is_built_in: int, is_jni: int, must_throw: int) -> bool:
    return load(vm, library, name, is_built_in, must_throw)


@natives.method("unload(Ljava/lang/String;ZJ)V")
def unload(vm: Machine, name: str, is_built_in: int, handle: int) -> None:
    if not is_built_in:
        libraries_of(vm).unload(handle)


@natives.method("unload(Ljava/lang/String;ZZJ)V")
def unload_of_kind(vm: Machine, name: str, is_built_in: int, is_jni: int, handle: int) -> None:
    unload(vm, name, is_built_in, handle)


def find_entry(vm: Machine, handle: int, name: str) -> int:
    if handle == _BUILT_IN_HANDLE:
        return 0
    return libraries_of(vm).find(name, *(_SYSTEM_LIBRARIES if handle == SYSTEM_HANDLE else [handle]))


@natives.method(f"findEntry0({_IMPLEMENTATION}Ljava/lang/String;)J")
def find_entry_in(vm: Machine, library: JavaObject, name: str) -> int:
    return find_entry(vm, library.handle, name)
