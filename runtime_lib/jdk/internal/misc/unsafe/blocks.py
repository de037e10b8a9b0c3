"""Allocating, filling and copying blocks of memory."""

from __future__ import annotations

import ctypes
from array import array
from typing import TYPE_CHECKING, Any

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.execution.machine_forms import AsRoutine
from pyjava.vm.heap.offsets import address_in
from pyjava.vm.host.raw_memory import view
from pyjava.vm.host.turns import take_turns

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

natives = NativeClass("jdk/internal/misc/Unsafe")

_TYPECODE_BY_SIZE = {2: "h", 4: "i", 8: "q"}


@natives.method("allocateMemory0(J)J")
def allocate(vm: Machine, this: JavaObject, size: int) -> int:
    return vm.heap.native.allocate(size)


@natives.method("reallocateMemory0(JJ)J")
def reallocate(vm: Machine, this: JavaObject, address: int, size: int) -> int:
    return vm.heap.native.reallocate(address, size)


@natives.method("freeMemory0(J)V")
def free(vm: Machine, this: JavaObject, address: int) -> None:
    vm.heap.native.free(address)


@natives.leaf("setMemory0(Ljava/lang/Object;JJB)V")
def fill(this: JavaObject, base: Any, offset: int, size: int, value: int) -> None:
    take_turns()
    ctypes.memset(address_in(base, offset), value, size)


@natives.leaf("copyMemory0(Ljava/lang/Object;JLjava/lang/Object;JJ)V", compiled=AsRoutine("unsafe_copy"))
def copy(this: JavaObject, source: Any, source_offset: int, target: Any, target_offset: int, size: int) -> None:
    view(address_in(target, target_offset), size)[:] = view(address_in(source, source_offset), size)


@natives.leaf("copySwapMemory0(Ljava/lang/Object;JLjava/lang/Object;JJJ)V")
def copy_swapping_bytes(
    this: JavaObject, source: Any, source_offset: int, target: Any, target_offset: int, size: int, element_size: int
) -> None:
    elements = array(_TYPECODE_BY_SIZE[element_size])
    elements.frombytes(view(address_in(source, source_offset), size))
    elements.byteswap()
    view(address_in(target, target_offset), size)[:] = memoryview(elements).cast("B")
