"""sun.nio.ch.FileDispatcherImpl: copying between channels inside the kernel, and what release 17 keeps here."""

from __future__ import annotations

import errno
import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from pyjava.runtime_lib.descriptors import must_wait, write_from
from pyjava.runtime_lib.os_errors import os_errors_as
from pyjava.runtime_lib.registry import NativeClass
from pyjava.runtime_lib.sun.nio.ch import unix_dispatcher, unix_file_dispatcher_impl
from pyjava.runtime_lib.sun.nio.ch.transfers import DESCRIPTOR, UNSUPPORTED_CASE, status_of

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine


natives = NativeClass("sun/nio/ch/FileDispatcherImpl")
closing_natives = unix_dispatcher.natives
file_natives = unix_file_dispatcher_impl.natives

LARGEST_TRANSFER = 0x7FFFF000  # sendfile(2)
_BUFFER_SIZE = 1 << 20
_CANNOT_COPY = (errno.EINVAL, errno.EXDEV, errno.ENOSYS, errno.EOPNOTSUPP, errno.ETXTBSY)

natives.constant(None, "init0()V")
natives.constant(True, "canTransferToFromOverlappedMap0()Z")
natives.method(f"dup0({DESCRIPTOR}{DESCRIPTOR})V")(unix_dispatcher.duplicate_onto)


def _copy_in_kernel(vm: Machine, copy: Callable[[], int]) -> int:
    """Where the kernel cannot, the library copies through a buffer."""

    def attempt() -> int:
        try:
            return copy()
        except OSError as error:
            if error.errno in _CANNOT_COPY:
                return UNSUPPORTED_CASE
            raise

    return status_of(os_errors_as(vm), attempt)


@natives.method(f"transferTo0({DESCRIPTOR}JJ{DESCRIPTOR}Z)J")
def transfer_to(vm: Machine, source: JavaObject, position: int, count: int, target: JavaObject, append: bool) -> int:
    def send() -> int:
        if append:
            return UNSUPPORTED_CASE
        if must_wait(vm, target.fd):  # nothing could wake a blocked `sendfile`
            return _copy_through_buffer(vm, source.fd, position, count, target.fd)
        return os.sendfile(target.fd, source.fd, position, count)

    return _copy_in_kernel(vm, send)


def _copy_through_buffer(vm: Machine, source: int, position: int, count: int, target: int) -> int:
    """The library's own copy would write 8 KB at a time."""
    buffer, total = memoryview(bytearray(min(count, _BUFFER_SIZE))), 0
    while length := os.preadv(source, [buffer[: count - total]], position + total):
        try:
            written = write_from(vm, target, [buffer[:length]])
        except InterruptedError:
            if not total:
                raise
            break
        total += written
        if written < length:
            break
    return total


@natives.method(f"transferFrom0({DESCRIPTOR}{DESCRIPTOR}JJZ)J")
def transfer_from(vm: Machine, source: JavaObject, target: JavaObject, position: int, count: int, append: bool) -> int:
    if append or not hasattr(os, "copy_file_range"):
        return UNSUPPORTED_CASE
    count = min(count, LARGEST_TRANSFER)
    return _copy_in_kernel(vm, lambda: os.copy_file_range(source.fd, target.fd, count, None, position))
