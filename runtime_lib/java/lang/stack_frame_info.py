"""java.lang.StackFrameInfo. Its peer is the frame that it describes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

natives = NativeClass("java/lang/StackFrameInfo")


@natives.method("expandStackFrameInfo()V")
def add_name_and_type(vm: Machine, this: JavaObject) -> None:
    method = this.vm_peer[0].method
    this.name = vm.strings.literal(method.name)
    this.type = this.type or vm.strings.new(method.descriptor)
