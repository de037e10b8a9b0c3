"""java.lang.Shutdown."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.heap.objects import VmStop

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

natives = NativeClass("java/lang/Shutdown")

natives.constant(None, "beforeHalt()V")  # HotSpot tells its flight recorder


@natives.method("halt0(I)V")
def halt(vm: Machine, status: int) -> None:
    vm.threads.halt(status)
    raise VmStop
