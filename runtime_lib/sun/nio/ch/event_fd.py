"""sun.nio.ch.EventFD, which wakes a selector."""

from __future__ import annotations

import os
import struct
from typing import TYPE_CHECKING

from pyjava.runtime_lib.descriptors import open_descriptor
from pyjava.runtime_lib.os_errors import os_errors_as
from pyjava.runtime_lib.registry import NativeClass
from pyjava.runtime_lib.sun.nio.ch.transfers import status_of

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine


natives = NativeClass("sun/nio/ch/EventFD")

_ONE = struct.pack("Q", 1)


@natives.method("eventfd0()I")
def create(vm: Machine) -> int:
    with os_errors_as(vm):
        return open_descriptor(vm, os.eventfd, 0)


@natives.method("set0(I)I")
def increment(vm: Machine, fd: int) -> int:
    return status_of(os_errors_as(vm), os.write, fd, _ONE)
