from __future__ import annotations

import os
import resource
import time
from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.host.memory_use import PAGE_SIZE, process_pages, system_memory

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

natives = NativeClass("com/sun/management/internal/OperatingSystemImpl")
natives.constant(None, "initialize0()V")  # caches the page size

_GAUGES = {
    "getCommittedVirtualMemorySize0()J": lambda vm, this: process_pages()[0] * PAGE_SIZE,
    "getFreeMemorySize0()J": lambda vm, this: system_memory()["MemFree"],
    "getTotalMemorySize0()J": lambda vm, this: system_memory()["MemTotal"],
    "getFreeSwapSpaceSize0()J": lambda vm, this: system_memory()["SwapFree"],
    "getTotalSwapSpaceSize0()J": lambda vm, this: system_memory()["SwapTotal"],
    "getMaxFileDescriptorCount0()J": lambda vm, this: resource.getrlimit(resource.RLIMIT_NOFILE)[0],
    "getOpenFileDescriptorCount0()J": lambda vm, this: len(os.listdir("/proc/self/fd")) - 1,  # less the listing's own
    "getProcessCpuTime0()J": lambda vm, this: time.process_time_ns(),
    "getHostConfiguredCpuCount0()I": lambda vm, this: os.sysconf("SC_NPROCESSORS_CONF"),
    "getHostOnlineCpuCount0()I": lambda vm, this: os.sysconf("SC_NPROCESSORS_ONLN"),
    "getHostTotalCpuTicks0()J": lambda vm, this: int(_processor_seconds("cpu")[1] * 1e9),
}
for _signature, _gauge in _GAUGES.items():
    natives.method(_signature)(_gauge)


def _processor_seconds(processor: str) -> tuple[float, float]:
    """The busy and the total time of one line of /proc/stat."""
    with open("/proc/stat") as file:
        line = next((line for line in file if line.startswith(processor + " ")), "")
    ticks = [int(word) for word in line.split()[1:9]]
    rate = os.sysconf("SC_CLK_TCK")
    return (sum(ticks) - sum(ticks[3:5])) / rate, sum(ticks) / rate  # the fourth and fifth are idle and waiting


class Loads:
    """A load is the busy share of the time since it was last asked for."""

    def __init__(self, vm: Machine) -> None:
        self._previous: dict[str, tuple[float, float]] = {}

    def since_last(self, name: str, busy: float, total: float) -> float:
        busy_before, total_before = self._previous.get(name, (0.0, 0.0))
        self._previous[name] = busy, total
        return min(max((busy - busy_before) / (total - total_before), 0.0), 1.0) if total > total_before else 0.0


@natives.method("getCpuLoad0()D")
def system_load(vm: Machine, this: JavaObject) -> float:
    return vm.state(Loads).since_last("cpu", *_processor_seconds("cpu"))


@natives.method("getSingleCpuLoad0(I)D")
def processor_load(vm: Machine, this: JavaObject, number: int) -> float:
    return vm.state(Loads).since_last(f"cpu{number}", *_processor_seconds(f"cpu{number}"))


@natives.method("getProcessCpuLoad0()D")
def process_load(vm: Machine, this: JavaObject) -> float:
    return vm.state(Loads).since_last("process", time.process_time(), _processor_seconds("cpu")[1])
