"""sun.nio.ch.EPoll, behind selectors and asynchronous channels."""

from __future__ import annotations

import os
import select
import struct
from typing import TYPE_CHECKING

from pyjava.runtime_lib.descriptors import open_descriptor
from pyjava.runtime_lib.libc import system_call
from pyjava.runtime_lib.os_errors import error_number, os_errors_as
from pyjava.runtime_lib.registry import NativeClass
from pyjava.runtime_lib.sun.nio.ch.transfers import status_of, wait_for_events

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine


natives = NativeClass("sun/nio/ch/EPoll")

# struct epoll_event is packed on x86-64 alone.
_DATA_OFFSET = 4 if os.uname().machine == "x86_64" else 8
_EVENT = struct.Struct(f"=i{_DATA_OFFSET - 4}xi4x")

_create = system_call("epoll_create1", "i")
_control = system_call("epoll_ctl", "iiip")
_wait = system_call("epoll_wait", "ipii")

natives.constant(_EVENT.size, "eventSize()I")
natives.constant(0, "eventsOffset()I")
natives.constant(_DATA_OFFSET, "dataOffset()I")


@natives.method("create()I")
def create(vm: Machine) -> int:
    with os_errors_as(vm):
        return open_descriptor(vm, _create, os.O_CLOEXEC)


@natives.leaf("ctl(IIII)I")
def control(epoll: int, operation: int, fd: int, events: int) -> int:
    try:
        return _control(epoll, operation, fd, _EVENT.pack(events, fd))
    except OSError as error:
        return error_number(error)


@natives.method("wait(IJII)I")
def wait(vm: Machine, epoll: int, events: int, capacity: int, milliseconds: int) -> int:
    return status_of(os_errors_as(vm), _collect, vm, epoll, events, capacity, milliseconds)


def _collect(vm: Machine, epoll: int, events: int, capacity: int, milliseconds: int) -> int:
    """An epoll descriptor is itself readable while it has events, so the waiting can be done where it can be woken."""
    while not (count := _wait(epoll, events, capacity, 0)) and milliseconds:
        wait_for_events(vm, epoll, select.POLLIN, milliseconds)
        milliseconds = min(milliseconds, 0)
    return count
