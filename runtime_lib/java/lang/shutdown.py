"""java.lang.Shutdown."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.events import ExitCalled
from pyjava.vm.heap.objects import VmStop

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

natives = NativeClass("java/lang/Shutdown")


@natives.method("beforeHalt()V")
def before_halt(vm: Machine) -> None:
    if vm.events.listeners:
        with vm.stack.extended():
            vm.events.report(ExitCalled())


@natives.method("halt0(I)V")
def halt(vm: Machine, status: int) -> None:
    vm.threads.halt(status)
    raise VmStop
