"""java.io.FileDescriptor."""

from __future__ import annotations

import fcntl
import os
from typing import TYPE_CHECKING

from pyjava.runtime_lib.descriptors import release, standard_stream
from pyjava.runtime_lib.os_errors import os_errors_as
from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.execution.functions import translated

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Function, Method
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine


natives = NativeClass("java/io/FileDescriptor")
natives.keep("<init>(I)V")  # which runs the current bytecode

natives.constant(-1, "getHandle(I)J")  # handles are Windows's


@natives.factory("<init>(I)V")
def redirect_standard_streams(vm: Machine, method: Method) -> Function | None:
    """This constructor makes `in`, `out` and `err`, which a host program may point elsewhere."""
    if vm.options.standard_streams == (0, 1, 2):
        return None
    construct = translated(method)
    return lambda this, fd: construct(this, standard_stream(vm, fd))


@natives.leaf("getAppend(I)Z")
def is_appending(fd: int) -> bool:
    try:
        return fcntl.fcntl(fd, fcntl.F_GETFL) & os.O_APPEND != 0
    except OSError:
        return False


@natives.method("sync()V", "sync0()V")
def sync(vm: Machine, this: JavaObject) -> None:
    try:
        os.fsync(this.fd)
    except (OSError, ValueError):
        raise vm.exceptions.new("java/io/SyncFailedException", "sync failed") from None


@natives.method("close0()V")
def close(vm: Machine, this: JavaObject) -> None:
    fd, this.fd = this.fd, -1
    if fd != -1:
        with os_errors_as(vm):
            release(vm, fd)
