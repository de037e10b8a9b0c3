from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.runtime_lib.memory_beans import MemoryBeans, heap_usage, metaspace_usage
from pyjava.runtime_lib.memory_thresholds import MemoryThresholds
from pyjava.runtime_lib.registry import NativeClass

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaArray, JavaObject
    from pyjava.vm.machine import Machine

natives = NativeClass("sun/management/MemoryPoolImpl")


@natives.method("getMemoryManagers0()[Ljava/lang/management/MemoryManagerMXBean;")
def managers(vm: Machine, this: JavaObject) -> JavaArray:
    return vm.state(MemoryBeans).managers_of(this)


@natives.method("getUsage0()Ljava/lang/management/MemoryUsage;")
def usage(vm: Machine, this: JavaObject) -> JavaObject:
    return heap_usage(vm) if this.isHeap else metaspace_usage(vm)


@natives.method("getPeakUsage0()Ljava/lang/management/MemoryUsage;")
def peak_usage(vm: Machine, this: JavaObject) -> JavaObject:
    if this.isHeap:
        return heap_usage(vm, max(vm.memory.used(), vm.memory.peak))
    return metaspace_usage(vm, max(vm.memory.metaspace.used, vm.memory.metaspace.peak))


@natives.method("resetPeakUsage0()V")
def reset_peak(vm: Machine, this: JavaObject) -> None:
    (vm.memory if this.isHeap else vm.memory.metaspace).peak = 0


@natives.method("getCollectionUsage0()Ljava/lang/management/MemoryUsage;")
def usage_after_collection(vm: Machine, this: JavaObject) -> JavaObject | None:
    return heap_usage(vm, vm.memory.counted_live() if vm.memory.collections else 0) if this.isHeap else None


@natives.method("setPoolUsageSensor(Lsun/management/Sensor;)V", "setPoolCollectionSensor(Lsun/management/Sensor;)V")
def watch(vm: Machine, this: JavaObject, sensor: JavaObject) -> None:
    vm.state(MemoryThresholds).pools.add(this)


@natives.method("setUsageThreshold0(JJ)V")
def set_usage_threshold(vm: Machine, this: JavaObject, current: int, wanted: int) -> None:
    this.usageThreshold = wanted
    if not wanted:
        this.usageSensor.on = 0


@natives.method("setCollectionThreshold0(JJ)V")
def set_collection_threshold(vm: Machine, this: JavaObject, current: int, wanted: int) -> None:
    vm.state(MemoryThresholds).collections_seen = vm.memory.collections
    this.collectionThreshold = wanted
    if not wanted:
        this.gcSensor.on = 0
