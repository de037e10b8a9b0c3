from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

natives = NativeClass("java/lang/ref/Finalizer")
natives.constant(None, "reportComplete(Ljava/lang/Object;)V")  # feeds Flight Recorder's statistics


@natives.method("isFinalizationEnabled()Z")
def is_enabled(vm: Machine) -> bool:
    return bool(vm.heap.pending.finalizes)
