"""The thresholds of the memory pools. A thread compares them with the usage, and works the library's sensors."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from pyjava.runtime_lib.memory_beans import heap_usage, metaspace_usage
from pyjava.vm.heap.objects import JavaObject, Thrown

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

_INTERVAL = 0.05  # seconds


class MemoryThresholds:
    def __init__(self, vm: Machine) -> None:
        self.vm = vm
        self.pools: set[JavaObject] = set()  # those that have had a threshold
        self.collections_seen = vm.memory.collections
        vm.threads.start_service("Notification Thread", self._watch)

    def _watch(self) -> None:
        thread = self.vm.threads.current()
        while True:
            thread.block(_INTERVAL)
            for pool in tuple(self.pools):
                with suppress(Thrown):  # as in HotSpot, a listener's failure does not end the notifications
                    self._check(pool)

    def _check(self, pool: JavaObject) -> None:
        """A usage sensor counts each rise past its threshold, and the other each collection that ends past it."""
        vm = self.vm
        if pool.usageThreshold:
            usage = heap_usage(vm) if pool.isHeap else metaspace_usage(vm)
            self._set(pool.usageSensor, usage, pool.usageThreshold, int(not pool.usageSensor.on))
        if pool.collectionThreshold > 0 and (collections := vm.memory.collections - self.collections_seen):
            self.collections_seen += collections
            self._set(pool.gcSensor, heap_usage(vm, vm.memory.counted_live()), pool.collectionThreshold, collections)

    def _set(self, sensor: JavaObject, usage: JavaObject, threshold: int, crossings: int) -> None:
        if usage.used < threshold:
            self.vm.calls.virtual(sensor, "clear()V")
        elif crossings:
            self.vm.calls.virtual(sensor, "trigger(ILjava/lang/management/MemoryUsage;)V", crossings, usage)
