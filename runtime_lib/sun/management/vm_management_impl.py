"""What the runtime, class-loading and thread beans ask about the VM as a whole."""

from __future__ import annotations

import os
import time
from typing import TYPE_CHECKING

from pyjava.runtime_lib.java.lang.runtime import available_processors
from pyjava.runtime_lib.os_errors import as_java_reads
from pyjava.runtime_lib.registry import NativeClass
from pyjava.runtime_lib.sun.management.thread_impl import ThreadMonitoring
from pyjava.runtime_lib.verbosity import Verbosity
from pyjava.vm.threads.inspection import platform_threads

if TYPE_CHECKING:
    from collections.abc import Callable

    from pyjava.vm.heap.objects import JavaArray, JavaObject
    from pyjava.vm.machine import Machine

natives = NativeClass("sun/management/VMManagementImpl")

_INTERFACE_VERSION = "4.0"
_SUPPORTED = (
    "threadContentionMonitoringSupport",
    "currentThreadCpuTimeSupport",
    "otherThreadCpuTimeSupport",
    "objectMonitorUsageSupport",
    "synchronizerUsageSupport",
    "remoteDiagnosticCommandsSupport",
)


@natives.method("getVersion0()Ljava/lang/String;")
def version(vm: Machine) -> str:
    return _INTERFACE_VERSION


@natives.method("initOptionalSupportFields()V")
def declare_support(vm: Machine) -> None:
    for name in _SUPPORTED:
        vm.classes.boot_class(natives.class_names[0]).field(name).value = 1


@natives.method("getVmArguments0()[Ljava/lang/String;")
def arguments(vm: Machine, this: JavaObject) -> JavaArray:
    return vm.objects.string_array(map(as_java_reads, vm.options.arguments))


natives.method("getAvailableProcessors()I")(available_processors)
natives.constant(False, "isThreadAllocatedMemoryEnabled()Z")  # allocations are not counted by thread

_GAUGES: dict[str, Callable[[Machine], int]] = {
    "getProcessId()I": lambda vm: os.getpid(),
    "getStartupTime()J": lambda vm: int((time.time() - vm.memory.uptime()) * 1000),
    "getUptime0()J": lambda vm: int(vm.memory.uptime() * 1000),
    "getVerboseClass()Z": lambda vm: vm.state(Verbosity).classes,
    "getVerboseGC()Z": lambda vm: vm.state(Verbosity).collections,
    "getTotalClassCount()J": lambda vm: vm.memory.metaspace.loaded_count,
    "getUnloadedClassCount()J": lambda vm: vm.memory.metaspace.unloaded_count,
    "getTotalThreadCount()J": lambda vm: vm.threads.started_count,
    "getLiveThreadCount()I": lambda vm: len(platform_threads(vm)),
    "getPeakThreadCount()I": lambda vm: vm.threads.peak_count,
    "getDaemonThreadCount()I": lambda vm: sum([thread.is_daemon for thread in platform_threads(vm)]),
    "isThreadCpuTimeEnabled()Z": lambda vm: vm.state(ThreadMonitoring).measures_cpu_time,
    "isThreadContentionMonitoringEnabled()Z": lambda vm: vm.state(ThreadMonitoring).measures_contention,
}


def _declare(signature: str, gauge: Callable[[Machine], int]) -> None:
    natives.method(signature)(lambda vm, this: gauge(vm))


for _each in _GAUGES.items():
    _declare(*_each)
