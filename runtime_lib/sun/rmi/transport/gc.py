"""sun.rmi.transport.GC, which asks for a collection when there has been none for too long."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

natives = NativeClass("sun/rmi/transport/GC")


@natives.method("maxObjectInspectionAge()J")
def milliseconds_since_collection(vm: Machine) -> int:
    last = vm.memory.last_collection
    return int((vm.memory.uptime() - (last.ended if last else 0)) * 1000)
