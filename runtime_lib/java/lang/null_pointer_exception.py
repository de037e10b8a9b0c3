"""java.lang.NullPointerException."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.exceptions.backtrace import frames_of, is_implicit_at_top
from pyjava.vm.exceptions.null_messages import null_message

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

natives = NativeClass("java/lang/NullPointerException")


@natives.method("getExtendedNPEMessage()Ljava/lang/String;")
def extended_message(vm: Machine, this: JavaObject) -> str | None:
    if not this.backtrace or not vm.options.flags.get("ShowCodeDetailsInExceptionMessages", True):
        return None
    frames = frames_of(this.backtrace)
    return null_message(*frames[0]) if frames and is_implicit_at_top(this.backtrace) else None
