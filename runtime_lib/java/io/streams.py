"""What the natives of FileInputStream, FileOutputStream and RandomAccessFile share. Each has a field `fd`."""

from __future__ import annotations

import errno
import os
from stat import S_ISDIR
from typing import TYPE_CHECKING

from pyjava.runtime_lib.descriptors import Descriptors, open_descriptor, read_into, release, write_from
from pyjava.runtime_lib.os_errors import IO_EXCEPTION, os_errors_as, to_system
from pyjava.vm.events import StandardStreamWritten

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaArray, JavaObject
    from pyjava.vm.machine import Machine


def open_stream(vm: Machine, stream: JavaObject, path: str, flags: int) -> None:
    path = path.rstrip("/") or path[:1]
    with os_errors_as(vm, "java/io/FileNotFoundException", f"{path} (", ")"):
        fd = open_descriptor(vm, os.open, to_system(path), flags, 0o666)
        if S_ISDIR(os.fstat(fd).st_mode):
            release(vm, fd)
            raise OSError(errno.EISDIR, path)
    stream.fd.fd = fd
    stream.fd.append = flags & os.O_APPEND != 0


def descriptor_of(vm: Machine, stream: JavaObject) -> int:
    fd: int = stream.fd.fd
    if fd == -1:
        raise vm.exceptions.new(IO_EXCEPTION, "Stream Closed")
    return fd


def read_byte(vm: Machine, this: JavaObject) -> int:
    byte = memoryview(bytearray(1))
    return byte[0] if _read(vm, this, byte) else -1


def read_bytes(vm: Machine, this: JavaObject, array: JavaArray | None, offset: int, length: int) -> int:
    buffer = _part_of(vm, array, offset, length)
    return (_read(vm, this, buffer) or -1) if length else 0


def write_byte(vm: Machine, this: JavaObject, byte: int) -> None:
    _write(vm, this, memoryview(bytearray([byte & 0xFF])))


def write_bytes(vm: Machine, this: JavaObject, array: JavaArray | None, offset: int, length: int) -> None:
    _write(vm, this, _part_of(vm, array, offset, length))


def position_of(vm: Machine, this: JavaObject) -> int:
    with os_errors_as(vm):
        return os.lseek(descriptor_of(vm, this), 0, os.SEEK_CUR)


def length_of(vm: Machine, this: JavaObject) -> int:
    with os_errors_as(vm):
        return os.fstat(descriptor_of(vm, this)).st_size


def _part_of(vm: Machine, array: JavaArray | None, offset: int, length: int) -> memoryview:
    if array is None:
        raise vm.exceptions.new("java/lang/NullPointerException")
    if offset < 0 or length < 0 or offset + length > len(array.data):
        raise vm.exceptions.new("java/lang/IndexOutOfBoundsException")
    return memoryview(array.data)[offset : offset + length]


def _read(vm: Machine, stream: JavaObject, buffer: memoryview) -> int:
    fd = descriptor_of(vm, stream)
    with os_errors_as(vm):
        descriptors = vm.state(Descriptors)
        if not descriptors.can_block(fd):
            return os.readv(fd, [buffer])
        return descriptors.keeping_open(fd, _read_despite_signals, vm, fd, buffer)


def _read_despite_signals(vm: Machine, fd: int, buffer: memoryview) -> int:
    while True:
        try:
            return read_into(vm, fd, [buffer])
        except InterruptedError:
            continue


def _write(vm: Machine, stream: JavaObject, buffer: memoryview) -> None:
    if vm.events.listeners and stream.fd.fd in vm.options.standard_streams[1:]:
        vm.events.report(StandardStreamWritten(vm.options.standard_streams.index(stream.fd.fd, 1), buffer))
    with os_errors_as(vm):
        descriptors = vm.state(Descriptors)
        if sink := descriptors.sinks.get(stream.fd.fd):
            return sink(buffer)
        while buffer:
            fd = descriptor_of(vm, stream)
            try:
                buffer = buffer[descriptors.keeping_open(fd, write_from, vm, fd, [buffer]) :]
            except InterruptedError:
                continue
