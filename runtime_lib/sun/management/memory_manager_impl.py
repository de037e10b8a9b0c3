from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.runtime_lib.memory_beans import MemoryBeans
from pyjava.runtime_lib.registry import NativeClass

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaArray, JavaObject
    from pyjava.vm.machine import Machine

natives = NativeClass("sun/management/MemoryManagerImpl")


@natives.method("getMemoryPools0()[Ljava/lang/management/MemoryPoolMXBean;")
def pools(vm: Machine, this: JavaObject) -> JavaArray:
    return vm.state(MemoryBeans).pools_of(this)
