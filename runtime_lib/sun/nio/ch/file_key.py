"""sun.nio.ch.FileKey: a file's identity, for the table of locks."""

from __future__ import annotations

import ctypes
import os
from typing import TYPE_CHECKING

from pyjava.runtime_lib.os_errors import os_errors_as
from pyjava.runtime_lib.registry import NativeClass
from pyjava.runtime_lib.sun.nio.ch.transfers import DESCRIPTOR

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaArray, JavaObject
    from pyjava.vm.machine import Machine


natives = NativeClass("sun/nio/ch/FileKey")


def _identity_of(vm: Machine, descriptor: JavaObject) -> tuple[int, int]:
    with os_errors_as(vm):
        status = os.fstat(descriptor.fd)
    return ctypes.c_long(status.st_dev).value, ctypes.c_long(status.st_ino).value


@natives.method(f"init({DESCRIPTOR})V")
def fill_in_key(vm: Machine, this: JavaObject, descriptor: JavaObject) -> None:
    this.st_dev, this.st_ino = _identity_of(vm, descriptor)


@natives.method(f"init({DESCRIPTOR}[J)V")
def fill_in_array(vm: Machine, descriptor: JavaObject, result: JavaArray) -> None:
    result.data[0], result.data[1] = _identity_of(vm, descriptor)
