"""Calls from C into Java."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.native.foreign import new_upcall

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

natives = NativeClass("jdk/internal/foreign/abi/UpcallLinker")


@natives.method(
    "makeUpcallStub(Ljava/lang/invoke/MethodHandle;Ljdk/internal/foreign/abi/ABIDescriptor;"
    "Ljdk/internal/foreign/abi/UpcallLinker$CallRegs;ZJ)J"
)
def make_stub(
    vm: Machine, handle: JavaObject, abi: JavaObject, registers: JavaObject, needs_buffer: int, buffer_size: int
) -> int:
    return new_upcall(vm, handle, registers.argRegs.data, registers.retRegs.data)
