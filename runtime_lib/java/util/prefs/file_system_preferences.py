"""java.util.prefs.FileSystemPreferences. Each native reports failure by the system's error number."""

from __future__ import annotations

import fcntl
import os
from typing import TYPE_CHECKING

from pyjava.runtime_lib.descriptors import open_descriptor, release
from pyjava.runtime_lib.os_errors import error_number, to_system
from pyjava.runtime_lib.registry import NativeClass

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaArray
    from pyjava.vm.machine import Machine


natives = NativeClass("java/util/prefs/FileSystemPreferences")


@natives.method("lockFile0(Ljava/lang/String;IZ)[I")
def lock(vm: Machine, path: str, permissions: int, shared: bool) -> JavaArray:
    """The descriptor that holds the lock, or 0, and then the error."""
    fd = 0
    try:
        fd = open_descriptor(
            vm, os.open, to_system(path), os.O_RDONLY if shared else os.O_WRONLY | os.O_CREAT, permissions
        )
        fcntl.lockf(fd, fcntl.LOCK_NB | (fcntl.LOCK_SH if shared else fcntl.LOCK_EX))
    except OSError as error:
        if fd:
            release(vm, fd)
        return vm.objects.array_of("I", (0, error_number(error)))
    return vm.objects.array_of("I", (fd, 0))


@natives.method("unlockFile0(I)I")
def unlock(vm: Machine, fd: int) -> int:
    try:
        release(vm, fd)  # which drops the lock
    except OSError as error:
        return error_number(error)
    return 0


@natives.method("chmod(Ljava/lang/String;I)I")
def change_mode(vm: Machine, path: str, permissions: int) -> int:
    try:
        os.chmod(to_system(path), permissions)
    except OSError as error:
        return error_number(error)
    return 0
