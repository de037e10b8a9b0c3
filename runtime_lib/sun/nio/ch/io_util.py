"""sun.nio.ch.IOUtil."""

from __future__ import annotations

import os
import resource
from typing import TYPE_CHECKING

from pyjava.runtime_lib.descriptors import open_pair
from pyjava.runtime_lib.os_errors import os_errors_as
from pyjava.runtime_lib.registry import NativeClass
from pyjava.runtime_lib.sun.nio.ch.transfers import DESCRIPTOR, UNAVAILABLE, status_of

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine


natives = NativeClass("sun/nio/ch/IOUtil")

_LARGEST_INT = 2**31 - 1

natives.constant(os.sysconf("SC_IOV_MAX"), "iovMax()I")
natives.constant(_LARGEST_INT, "writevMax()J")


@natives.leaf(f"fdVal({DESCRIPTOR})I")
def number_of(descriptor: JavaObject) -> int:
    fd: int = descriptor.fd
    return fd


@natives.leaf(f"setfdVal({DESCRIPTOR}I)V")
def set_number(descriptor: JavaObject, fd: int) -> None:
    descriptor.fd = fd


@natives.leaf("fdLimit()I")
def descriptor_limit() -> int:
    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    return limit if 0 <= limit <= _LARGEST_INT else _LARGEST_INT


@natives.method(f"configureBlocking({DESCRIPTOR}Z)V")
def configure_blocking(vm: Machine, descriptor: JavaObject, blocking: bool) -> None:
    with os_errors_as(vm):
        os.set_blocking(descriptor.fd, blocking)


@natives.method("makePipe(Z)J")
def make_pipe(vm: Machine, blocking: bool) -> int:
    with os_errors_as(vm):
        source, sink = open_pair(vm, os.pipe2, os.O_CLOEXEC | (0 if blocking else os.O_NONBLOCK))
    return source << 32 | sink


@natives.method("write1(IB)I")
def write_byte(vm: Machine, fd: int, byte: int) -> int:
    return status_of(os_errors_as(vm), os.write, fd, bytes([byte & 0xFF]))


@natives.method("drain(I)Z")
def drain(vm: Machine, fd: int) -> bool:
    """Empty a non-blocking descriptor, and say whether it held anything."""
    capacity = 64
    first = last = _discard(vm, fd, capacity)
    while last == capacity:
        last = _discard(vm, fd, capacity)
    return first > 0


@natives.method("drain1(I)I")
def drain_byte(vm: Machine, fd: int) -> int:
    return _discard(vm, fd, 1)


def _discard(vm: Machine, fd: int, count: int) -> int:
    status = status_of(os_errors_as(vm), os.readv, fd, [bytearray(count)])
    return 0 if status == UNAVAILABLE else status
