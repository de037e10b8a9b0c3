"""The options that HotSpotDiagnosticMXBean shows: those given, and those that libraries ask about."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.heap.strings import text_of
from pyjava.vm.memory.census import ALIGNMENT

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaArray
    from pyjava.vm.machine import Machine

natives = NativeClass("com/sun/management/internal/Flag")
natives.constant(None, "initialize()V")  # caches field IDs

_ORIGIN = "com/sun/management/VMOption$Origin"


def _flags(vm: Machine) -> dict[str, object]:
    return {
        "HeapDumpOnOutOfMemoryError": False,
        "MaxDirectMemorySize": 0,
        **vm.options.flags,
        "InitialHeapSize": vm.memory.initial,
        "MaxHeapSize": vm.memory.limit,
        "ObjectAlignmentInBytes": ALIGNMENT,
        "ThreadStackSize": vm.options.stack_size >> 10,
        "UseCompressedOops": False,  # Unsafe's scale for references is 8
    }


@natives.method("getAllFlagNames()[Ljava/lang/String;")
def names(vm: Machine) -> JavaArray:
    return vm.objects.string_array(_flags(vm))


@natives.method("getInternalFlagCount()I")
def count(vm: Machine) -> int:
    return len(_flags(vm))


@natives.method("getFlags([Ljava/lang/String;[Lcom/sun/management/internal/Flag;I)I")
def describe(vm: Machine, wanted: JavaArray | None, described: JavaArray, limit: int) -> int:
    flags = _flags(vm)
    found = [name for name in (map(text_of, wanted.data) if wanted else flags) if name in flags][:limit]
    for index, name in enumerate(found):
        value = flags[name]
        text = vm.strings.new(str(value).lower() if isinstance(value, bool) else str(value))
        origin = vm.classes.initialised(_ORIGIN).field("VM_CREATION" if name in vm.options.flags else "DEFAULT").value
        descriptor = f"(Ljava/lang/String;Ljava/lang/Object;ZZL{_ORIGIN};)V"
        described.data[index] = vm.objects.new(
            natives.class_names[0], descriptor, vm.strings.new(name), text, 0, 1, origin
        )
    return len(found)
