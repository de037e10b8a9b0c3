"""Closing a channel's descriptor. Release 17 has these natives in FileDispatcherImpl."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from pyjava.runtime_lib.descriptors import Descriptors, release, socket_pair
from pyjava.runtime_lib.os_errors import os_errors_as
from pyjava.runtime_lib.registry import NativeClass
from pyjava.runtime_lib.sun.nio.ch.transfers import DESCRIPTOR

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine


natives = NativeClass("sun/nio/ch/UnixDispatcher", "sun/nio/ch/FileDispatcherImpl")

natives.constant(None, "init()V")  # `half_closed_socket` is made at its first use


def half_closed_socket(vm: Machine) -> int:
    """It may take a spare descriptor, since closing a channel is how a program gets others back."""
    kept, other = socket_pair()
    os.close(other)
    return vm.state(Descriptors).adopt(kept)


@natives.method(f"preClose0({DESCRIPTOR})V")
def begin_closing(vm: Machine, descriptor: JavaObject) -> None:
    """Close the file but keep its number taken, since other threads are about to use it."""
    with os_errors_as(vm):
        vm.state(Descriptors).replace(descriptor.fd, vm.state(half_closed_socket))


@natives.method(f"close0({DESCRIPTOR})V")
def close(vm: Machine, descriptor: JavaObject) -> None:
    close_number(vm, descriptor.fd)


def close_number(vm: Machine, fd: int) -> None:
    if fd != -1:
        with os_errors_as(vm):
            release(vm, fd)


def duplicate_onto(vm: Machine, source: JavaObject, target: JavaObject) -> None:
    with os_errors_as(vm):
        vm.state(Descriptors).replace(target.fd, source.fd)
