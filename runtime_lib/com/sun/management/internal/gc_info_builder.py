from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.runtime_lib.memory_beans import heap_usage, metaspace_usage
from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.invoke.boxing import box

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaArray, JavaObject
    from pyjava.vm.machine import Machine

natives = NativeClass("com/sun/management/internal/GcInfoBuilder")

_COLLECTOR = "Ljava/lang/management/GarbageCollectorMXBean;"
_USAGES = "[Ljava/lang/management/MemoryUsage;" * 2

# Like HotSpot's collectors, it has one attribute beyond the standard ones.
natives.constant(1, f"getNumGcExtAttributes({_COLLECTOR})I")


@natives.method(f"fillGcAttributeInfo({_COLLECTOR}I[Ljava/lang/String;[C[Ljava/lang/String;)V")
def describe_attribute(
    vm: Machine,
    this: JavaObject,
    collector: JavaObject,
    count: int,
    names: JavaArray,
    types: JavaArray,
    texts: JavaArray,
) -> None:
    names.data[0], types.data[0] = vm.strings.new("GcThreadCount"), ord("I")
    texts.data[0] = vm.strings.new("How many threads run a collection")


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
    attributes.data[0] = box(vm, 1, "I")
    return vm.objects.new(
        "com/sun/management/GcInfo",
        f"(Lcom/sun/management/internal/GcInfoBuilder;JJJ{_USAGES}[Ljava/lang/Object;)V",
        *(this, vm.memory.collections, int(last.started * 1000), int(last.ended * 1000), before, after, attributes),
    )
