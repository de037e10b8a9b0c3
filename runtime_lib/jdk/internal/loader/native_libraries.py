"""Loading native libraries. The JDK's own count as built into the VM, and no other can be loaded."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

natives = NativeClass("jdk/internal/loader/NativeLibraries")

_IMPLEMENTATION = "Ljdk/internal/loader/NativeLibraries$NativeLibraryImpl;"
_BUILT_IN = frozenset(
    ("attach", "extnet", "instrument", "jaas", "java", "jimage", "management", "management_agent", "management_ext",
     "net", "nio", "prefs", "rmi", "zip")
)  # fmt: skip
_DESKTOP = frozenset(("awt", "fontmanager", "javajpeg", "jsound", "lcms", "mlib_image", "splashscreen"))
_JNI_VERSION_1_8 = 0x00010008
_PROCESS_HANDLE = -1  # any value but 0 says that the library is open


def _library_name(file_name: str) -> str:
    return file_name.rpartition("/")[2].removeprefix("lib").removesuffix(".so")


@natives.method("findBuiltinLib(Ljava/lang/String;)Ljava/lang/String;")
def find_built_in(vm: Machine, file_name: str) -> str | None:
    """Desktop libraries are claimed too, so that `load` can say why they fail even where the home has no such file."""
    name = _library_name(file_name)
    return name if name in _BUILT_IN or name in _DESKTOP else None


@natives.method(f"load({_IMPLEMENTATION}Ljava/lang/String;ZZ)Z")
def load(vm: Machine, library: JavaObject, name: str, is_built_in: int, must_throw: int) -> bool:
    if is_built_in and name in _BUILT_IN:
        library.handle, library.jniVersion = _PROCESS_HANDLE, _JNI_VERSION_1_8
        return True
    if not must_throw:
        return False
    reason = "has no AWT, Swing, imaging or sound" if is_built_in else "cannot load native (JNI) libraries"
    raise vm.exceptions.new("java/lang/UnsatisfiedLinkError", f"{name}: pyjava {reason}")


@natives.method(f"load({_IMPLEMENTATION}Ljava/lang/String;ZZZ)Z")
def load_of_kind(vm: Machine, library: JavaObject, name: str, is_built_in: int, is_jni: int, must_throw: int) -> bool:
    return load(vm, library, name, is_built_in, must_throw)


# A built-in library holds nothing to release, and exports no symbols.
natives.constant(None, "unload(Ljava/lang/String;ZJ)V", "unload(Ljava/lang/String;ZZJ)V")
natives.constant(0, f"findEntry0({_IMPLEMENTATION}Ljava/lang/String;)J")
