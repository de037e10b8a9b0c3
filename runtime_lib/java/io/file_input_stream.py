"""java.io.FileInputStream."""

from __future__ import annotations

import os
import stat
from typing import TYPE_CHECKING

from pyjava.runtime_lib.descriptors import Descriptors
from pyjava.runtime_lib.java.io import streams
from pyjava.runtime_lib.os_errors import os_errors_as
from pyjava.runtime_lib.registry import NativeClass
from pyjava.runtime_lib.stream_buffers import unread_byte_count

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine


natives = NativeClass("java/io/FileInputStream")

natives.method("read0()I")(streams.read_byte)
natives.method("readBytes([BII)I")(streams.read_bytes)
natives.method("length0()J")(streams.length_of)
natives.method("position0()J")(streams.position_of)


@natives.method("open0(Ljava/lang/String;)V")
def open_for_reading(vm: Machine, this: JavaObject, path: str) -> None:
    streams.open_stream(vm, this, path, os.O_RDONLY)


@natives.method("skip0(J)J")
def skip(vm: Machine, this: JavaObject, count: int) -> int:
    start = streams.position_of(vm, this)
    with os_errors_as(vm):
        return os.lseek(streams.descriptor_of(vm, this), count, os.SEEK_CUR) - start


@natives.method("available0()I")
def available(vm: Machine, this: JavaObject) -> int:
    with os_errors_as(vm):
        return bytes_available(vm, streams.descriptor_of(vm, this))


def bytes_available(vm: Machine, fd: int) -> int:
    if vm.state(Descriptors).can_block(fd):
        try:
            return unread_byte_count(fd)
        except OSError:
            pass  # a device such as /dev/null, which can seek instead
    remaining = os.fstat(fd).st_size - os.lseek(fd, 0, os.SEEK_CUR)
    return max(0, min(remaining, 2**31 - 1))


@natives.method("isRegularFile0(Ljava/io/FileDescriptor;)Z")
def is_regular_file(vm: Machine, this: JavaObject, descriptor: JavaObject) -> bool:
    try:
        return stat.S_ISREG(os.fstat(descriptor.fd).st_mode)
    except OSError:
        return False
