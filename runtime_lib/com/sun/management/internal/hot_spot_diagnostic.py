from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

natives = NativeClass("com/sun/management/internal/HotSpotDiagnostic")


@natives.method("dumpHeap0(Ljava/lang/String;Z)V")
def dump_heap(vm: Machine, this: JavaObject, path: JavaObject, live: int) -> None:
    raise vm.exceptions.new("java/lang/UnsupportedOperationException", "pyjava writes no heap dumps")
