"""java.io.RandomAccessFile."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from pyjava.runtime_lib.java.io import streams
from pyjava.runtime_lib.os_errors import os_errors_as
from pyjava.runtime_lib.registry import NativeClass

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine


natives = NativeClass("java/io/RandomAccessFile")

# The library's own numbers for the parts of a mode.
_OPEN_FLAGS = {1: os.O_RDONLY, 2: os.O_RDWR | os.O_CREAT, 4: os.O_SYNC, 8: os.O_DSYNC}

natives.method("read0()I")(streams.read_byte)
natives.method("readBytes([BII)I", "readBytes0([BII)I")(streams.read_bytes)
natives.method("write0(I)V")(streams.write_byte)
natives.method("writeBytes([BII)V", "writeBytes0([BII)V")(streams.write_bytes)
natives.method("getFilePointer()J")(streams.position_of)
natives.method("length()J", "length0()J")(streams.length_of)


@natives.method("open0(Ljava/lang/String;I)V")
def open_file(vm: Machine, this: JavaObject, path: str, mode: int) -> None:
    streams.open_stream(vm, this, path, sum(flags for bit, flags in _OPEN_FLAGS.items() if mode & bit))


@natives.method("seek0(J)V")
def seek(vm: Machine, this: JavaObject, position: int) -> None:
    with os_errors_as(vm):
        os.lseek(streams.descriptor_of(vm, this), position, os.SEEK_SET)


@natives.method("setLength(J)V", "setLength0(J)V")
def set_length(vm: Machine, this: JavaObject, length: int) -> None:
    with os_errors_as(vm):
        os.ftruncate(streams.descriptor_of(vm, this), length)
    if streams.position_of(vm, this) > length:
        seek(vm, this, length)
