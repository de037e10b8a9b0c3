from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

natives = NativeClass("com/sun/management/internal/HotSpotDiagnostic")


@natives.method("dumpHeap0(Ljava/lang/String;Z)V")
def write_heap_dump(vm: Machine, this: JavaObject, path: str, live: int) -> None:
    from pyjava.vm.tools.heap_dump import DumpFailed, dump_heap

    try:
        dump_heap(vm, path, bool(live))
    except DumpFailed as failure:
        raise vm.exceptions.new("java/io/IOException", failure.reason) from None
