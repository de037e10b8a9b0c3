"""java.io.FileCleanable: closes the descriptor of a stream that was dropped while open."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.runtime_lib.descriptors import release
from pyjava.runtime_lib.os_errors import os_errors_as
from pyjava.runtime_lib.registry import NativeClass

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine


natives = NativeClass("java/io/FileCleanable")


@natives.method("cleanupClose0(IJ)V")
def close(vm: Machine, fd: int, handle: int) -> None:
    if fd != -1:
        with os_errors_as(vm):
            release(vm, fd)
