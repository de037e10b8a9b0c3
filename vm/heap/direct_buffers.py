"""Handing memory of the VM's own to Java code."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine


def direct_buffer(vm: Machine, address: int, capacity: int) -> JavaObject:
    """What JNI's NewDirectByteBuffer gives. The caller keeps the memory alive."""
    klass = vm.classes.boot_class("java/nio/DirectByteBuffer")
    return vm.objects.new(klass, "(JJ)V" if "<init>(JJ)V" in klass.methods else "(JI)V", address, capacity)
