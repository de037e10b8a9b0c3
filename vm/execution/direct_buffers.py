"""Handing memory from outside the heap to Java code."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine


class DirectBuffers:
    def __init__(self, vm: Machine) -> None:
        klass = vm.classes.initialised("java/nio/DirectByteBuffer")
        self.allocate = klass.allocator()
        self.constructor = klass.methods.get("<init>(JJ)V") or klass.methods["<init>(JI)V"]

    def new(self, address: int, capacity: int) -> JavaObject:
        """The caller keeps the memory alive."""
        buffer: JavaObject = self.allocate()
        self.constructor.entry()(buffer, address, capacity)
        return buffer
