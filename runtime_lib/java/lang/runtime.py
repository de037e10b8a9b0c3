from __future__ import annotations

import os
from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.threads.frames import java_frames

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

natives = NativeClass("java/lang/Runtime")


@natives.method("availableProcessors()I")
def available_processors(vm: Machine, this: JavaObject) -> int:
    chosen = int(vm.options.flags.get("ActiveProcessorCount", 0))
    if chosen > 0:
        return chosen
    allowed = len(os.sched_getaffinity(0))
    return min(allowed, vm.container.processor_quota() or allowed)


@natives.method("maxMemory()J")
def max_memory(vm: Machine, this: JavaObject) -> int:
    return vm.memory.limit


@natives.method("totalMemory()J")
def total_memory(vm: Machine, this: JavaObject) -> int:
    return vm.memory.usage()[1]


@natives.method("freeMemory()J")
def free_memory(vm: Machine, this: JavaObject) -> int:
    used, committed = vm.memory.usage()
    return committed - used


@natives.method("gc()V")
def collect(vm: Machine, this: JavaObject) -> None:
    if not vm.options.flags.get("DisableExplicitGC"):
        callers = [body.method for body, _ in java_frames()]
        vm.execution.collecting_methods.update([each for each in callers if not each.owner.loader.is_privileged])
        vm.memory.collect()
