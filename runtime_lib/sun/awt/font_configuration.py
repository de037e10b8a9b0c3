"""The library's complaint of a system without fontconfig or without fonts, with what to do about it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pyjava.runtime_lib.registry import NativeClass

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Function
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

_CLASS = "sun/awt/FontConfiguration"
natives = NativeClass(_CLASS)

_ADVICE = (
    "Fontconfig head is null: text needs fontconfig and at least one font. Install them, with"
    " `apt install fontconfig fonts-dejavu-core` or `dnf install fontconfig dejavu-sans-fonts`"
)


@natives.intrinsic("getVersion()Ljava/lang/String;")
def version(vm: Machine, original: Function) -> Function:
    """It is the first method to need the configuration."""

    def version_or_advice(this: JavaObject) -> Any:
        if vm.classes.boot_class(_CLASS).field("head").value is None:
            raise vm.exceptions.new("java/lang/RuntimeException", _ADVICE)
        return original(this)

    return version_or_advice
