"""Handing memory from outside the heap to Java code."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine


def direct_buffers(vm: Machine) -> Callable[[int, int], JavaObject]:
    """JNI's NewDirectByteBuffer, as a part of a VM. Its caller keeps the memory alive."""
    klass = vm.classes.initialised("java/nio/DirectByteBuffer")
    allocate, constructor = klass.allocator(), klass.methods.get("<init>(JJ)V") or klass.methods["<init>(JI)V"]

    def new_buffer(address: int, capacity: int) -> JavaObject:
        buffer: JavaObject = allocate()
        constructor.entry()(buffer, address, capacity)
        return buffer

    return new_buffer
