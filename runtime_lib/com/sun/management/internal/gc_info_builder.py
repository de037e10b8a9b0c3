from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.runtime_lib.memory_beans import heap_usage, metaspace_usage
from pyjava.runtime_lib.registry import NativeClass

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaArray, JavaObject
    from pyjava.vm.machine import Machine

natives = NativeClass("com/sun/management/internal/GcInfoBuilder")

_COLLECTOR = "Ljava/lang/management/GarbageCollectorMXBean;"
_USAGES = "[Ljava/lang/management/MemoryUsage;" * 2

# This collector has no attributes beyond the standard ones.
natives.constant(0, f"getNumGcExtAttributes({_COLLECTOR})I")
natives.constant(None, f"fillGcAttributeInfo({_COLLECTOR}I[Ljava/lang/String;[C[Ljava/lang/String;)V")


@natives.method(f"getLastGcInfo0({_COLLECTOR}I[Ljava/lang/Object;[C{_USAGES})Lcom/sun/management/GcInfo;")
def last_collection(
    vm: Machine,
    this: JavaObject,
    collector: JavaObject,
    attribute_count: int,
    attributes: JavaArray,
    attribute_types: JavaArray,
    before: JavaArray,
    after: JavaArray,
) -> JavaObject | None:
    last = vm.memory.last_collection
    if last is None:
        return None
    for usages, (heap, metaspace) in ((before, last.before), (after, last.after)):
        usages.data[:] = heap_usage(vm, heap), metaspace_usage(vm, metaspace)
    return vm.objects.new(
        "com/sun/management/GcInfo",
        f"(Lcom/sun/management/internal/GcInfoBuilder;JJJ{_USAGES}[Ljava/lang/Object;)V",
        *(this, vm.memory.collections, int(last.started * 1000), int(last.ended * 1000), before, after, attributes),
    )
