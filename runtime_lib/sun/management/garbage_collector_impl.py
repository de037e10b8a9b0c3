from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

natives = NativeClass("sun/management/GarbageCollectorImpl")


@natives.method("getCollectionCount()J")
def count(vm: Machine, this: JavaObject) -> int:
    return vm.memory.collections


@natives.method("getCollectionTime()J")
def milliseconds(vm: Machine, this: JavaObject) -> int:
    return int(vm.memory.collection_seconds * 1000)
