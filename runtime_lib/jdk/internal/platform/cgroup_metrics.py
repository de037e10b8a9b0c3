from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.host.memory_use import physical_memory, system_memory

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

natives = NativeClass("jdk/internal/platform/CgroupMetrics")


@natives.method("isUseContainerSupport()Z")
def uses_container_support(vm: Machine) -> bool:
    return bool(vm.options.flags.get("UseContainerSupport", True))


@natives.method("isContainerized0()Z")
def is_containerised(vm: Machine) -> bool:
    container = vm.container
    has_less_memory = 0 < (container.memory_limit() or 0) < physical_memory()
    return has_less_memory or container.processor_quota() is not None or container.is_read_only()


@natives.leaf("getTotalMemorySize0()J")
def total_memory() -> int:
    return system_memory()["MemTotal"]


@natives.leaf("getTotalSwapSize0()J")
def total_swap() -> int:
    return system_memory()["SwapTotal"]
