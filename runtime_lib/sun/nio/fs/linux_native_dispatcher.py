"""sun.nio.fs.LinuxNativeDispatcher: the table of mounts, and copying files."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING

from pyjava.runtime_lib.descriptors import Handles
from pyjava.runtime_lib.os_errors import error_number, unix_errors
from pyjava.runtime_lib.registry import NativeClass
from pyjava.runtime_lib.sun.nio.fs.unix_copy_file import copy_contents
from pyjava.vm.host.raw_memory import read_c_string

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine


natives = NativeClass("sun/nio/fs/LinuxNativeDispatcher")

natives.constant(None, "init()V")


@natives.method("setmntent0(JJ)J")
def open_mounts(vm: Machine, path: int, mode: int) -> int:
    with unix_errors(vm):
        return vm.state(Handles).add(open(read_c_string(path), "rb"))


@natives.method("getmntent0(JLsun/nio/fs/UnixMountEntry;JI)I")
def next_mount(vm: Machine, handle: int, entry: JavaObject, buffer: int, capacity: int) -> int:
    for line in vm.state(Handles)[handle]:
        words = line.split()
        if len(words) >= 4 and not words[0].startswith(b"#"):
            entry.name, entry.dir, entry.fstype, entry.opts = (
                vm.objects.byte_array(_unescaped(word)) for word in words[:4]
            )
            return 0
    return -1


def _unescaped(word: bytes) -> bytes:
    return re.sub(rb"\\([0-3][0-7]{2})", lambda escape: bytes([int(escape[1], 8)]), word)  # fstab(5)


@natives.method("endmntent(J)V")
def close_mounts(vm: Machine, handle: int) -> None:
    vm.state(Handles).pop(handle).close()


@natives.leaf("posix_fadvise(IJJI)I")
def advise(fd: int, offset: int, length: int, advice: int) -> int:
    try:
        os.posix_fadvise(fd, offset, length, advice)
    except OSError as error:
        return error_number(error)
    return 0


@natives.method("directCopy0(IIJ)I")
def copy(vm: Machine, target: int, source: int, cancellation: int) -> int:
    copy_contents(vm, target, source, cancellation)
    return 0
