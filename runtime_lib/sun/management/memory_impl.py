from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.runtime_lib.memory_beans import MemoryBeans, heap_usage, metaspace_usage
from pyjava.runtime_lib.registry import NativeClass
from pyjava.runtime_lib.verbosity import Verbosity

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaArray, JavaObject
    from pyjava.vm.machine import Machine

natives = NativeClass("sun/management/MemoryImpl")


@natives.method("getMemoryPools0()[Ljava/lang/management/MemoryPoolMXBean;")
def pools(vm: Machine) -> JavaArray:
    return vm.state(MemoryBeans).pools_of(None)


@natives.method("getMemoryManagers0()[Ljava/lang/management/MemoryManagerMXBean;")
def managers(vm: Machine) -> JavaArray:
    return vm.state(MemoryBeans).managers_of(None)


@natives.method("getMemoryUsage0(Z)Ljava/lang/management/MemoryUsage;")
def usage(vm: Machine, this: JavaObject, of_heap: int) -> JavaObject:
    return heap_usage(vm) if of_heap else metaspace_usage(vm)


@natives.method("setVerboseGC(Z)V")
def set_verbose(vm: Machine, this: JavaObject, verbose: int) -> None:
    vm.state(Verbosity).collections = bool(verbose)
