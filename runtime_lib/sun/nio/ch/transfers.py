"""Reading and writing for channels, whose natives answer with a count or with one of `IOStatus`'s codes."""

from __future__ import annotations

import struct
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from pyjava.runtime_lib.descriptors import read_into, write_from
from pyjava.runtime_lib.os_errors import os_errors_as
from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.host.raw_memory import view

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine


EOF, UNAVAILABLE, INTERRUPTED, UNSUPPORTED_CASE = -1, -2, -3, -6
DESCRIPTOR = "Ljava/io/FileDescriptor;"


def status_of(errors: os_errors_as, operation: Callable[..., int], *arguments: Any) -> int:
    """The operation's result, or the code that tells the library to try again."""
    try:
        return operation(*arguments)
    except BlockingIOError:
        return UNAVAILABLE
    except InterruptedError:
        return INTERRUPTED
    except OSError as error:
        raise errors.translate(error) from None


def buffers_at(address: int, count: int) -> list[memoryview]:
    """An array of C's `struct iovec`."""
    return [view(start, length) for start, length in struct.iter_unpack("QQ", view(address, count * 16))]


def declare_reads(natives: NativeClass, errors: type[os_errors_as]) -> None:
    @natives.method(f"read0({DESCRIPTOR}JI)I")
    def read(vm: Machine, descriptor: JavaObject, address: int, length: int) -> int:
        return status_of(errors(vm), read_into, vm, descriptor.fd, [view(address, length)]) or EOF

    @natives.method(f"readv0({DESCRIPTOR}JI)J")
    def scatter(vm: Machine, descriptor: JavaObject, vector: int, count: int) -> int:
        return status_of(errors(vm), read_into, vm, descriptor.fd, buffers_at(vector, count)) or EOF


def declare_writes(natives: NativeClass) -> None:
    @natives.method(f"write0({DESCRIPTOR}JI)I")
    def write(vm: Machine, descriptor: JavaObject, address: int, length: int) -> int:
        return status_of(os_errors_as(vm), write_from, vm, descriptor.fd, [view(address, length)])

    @natives.method(f"writev0({DESCRIPTOR}JI)J")
    def gather(vm: Machine, descriptor: JavaObject, vector: int, count: int) -> int:
        return status_of(os_errors_as(vm), write_from, vm, descriptor.fd, buffers_at(vector, count))


def wait_for_events(vm: Machine, fd: int, events: int, milliseconds: int) -> int:
    """What `poll` reports of one descriptor. A negative time has no limit."""
    return vm.threads.current().wait_for_descriptor(fd, events, None if milliseconds < 0 else milliseconds / 1000)
