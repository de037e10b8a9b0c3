"""The memory pools and managers that `java.lang.management` sees: the heap with its collector, and the metaspace."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaArray, JavaObject
    from pyjava.vm.machine import Machine

UNDEFINED = -1
_POOL = "java/lang/management/MemoryPoolMXBean"
_MANAGER = "java/lang/management/MemoryManagerMXBean"
_POOL_CONSTRUCTOR = "(Ljava/lang/String;ZJJ)V"
_NAMED = "(Ljava/lang/String;)V"


class MemoryBeans:
    """Each list has the heap's bean, and then the metaspace's."""

    def __init__(self, vm: Machine) -> None:
        self.vm = vm
        # A pool's two thresholds start as 0, which is off. The metaspace has no usage after a collection.
        self.pools = [
            vm.objects.new("sun/management/MemoryPoolImpl", _POOL_CONSTRUCTOR, vm.strings.new(name), is_heap, 0, second)
            for name, is_heap, second in (("Heap", 1, 0), ("Metaspace", 0, UNDEFINED))
        ]
        extended = "com/sun/management/internal/GarbageCollectorExtImpl"
        has_extension = extended.rpartition("/")[0] in vm.classes.boot_loader.packages
        collector = extended if has_extension else "sun/management/GarbageCollectorImpl"
        self.managers = [
            vm.objects.new(collector, _NAMED, vm.strings.new("Cycle Collector")),
            vm.objects.new("sun/management/MemoryManagerImpl", _NAMED, vm.strings.new("Metaspace Manager")),
        ]

    def pools_of(self, manager: JavaObject | None) -> JavaArray:
        return self.vm.objects.array_of(_POOL, [self.pools[self.managers.index(manager)]] if manager else self.pools)

    def managers_of(self, pool: JavaObject | None) -> JavaArray:
        return self.vm.objects.array_of(_MANAGER, [self.managers[self.pools.index(pool)]] if pool else self.managers)


def heap_usage(vm: Machine, used: int | None = None) -> JavaObject:
    """Now, or with `used` bytes of some other moment."""
    memory = vm.memory
    now, committed = memory.usage()
    used = now if used is None else min(used, memory.limit)
    return _memory_usage(vm, memory.initial, used, max(used, committed), memory.limit)


def metaspace_usage(vm: Machine, used: int | None = None) -> JavaObject:
    metaspace = vm.memory.metaspace
    used = metaspace.used if used is None else used
    return _memory_usage(vm, 0, used, used, max(used, metaspace.limit) if metaspace.limit else UNDEFINED)


def _memory_usage(vm: Machine, initial: int, used: int, committed: int, maximum: int) -> JavaObject:
    return vm.objects.new("java/lang/management/MemoryUsage", "(JJJJ)V", initial, used, committed, maximum)
