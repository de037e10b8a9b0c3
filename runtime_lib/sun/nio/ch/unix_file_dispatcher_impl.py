"""The operations of file channels. Release 17 has these natives in FileDispatcherImpl."""

from __future__ import annotations

import fcntl
import os
import stat
import sys
from typing import TYPE_CHECKING

from pyjava.runtime_lib.java.io.file_input_stream import bytes_available
from pyjava.runtime_lib.os_errors import os_errors_as
from pyjava.runtime_lib.registry import NativeClass
from pyjava.runtime_lib.sun.nio.ch import mappings
from pyjava.runtime_lib.sun.nio.ch.transfers import DESCRIPTOR, EOF, declare_reads, declare_writes, status_of
from pyjava.runtime_lib.sun.nio.ch.unix_dispatcher import close_number
from pyjava.vm.host.raw_memory import view

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine


natives = NativeClass("sun/nio/ch/UnixFileDispatcherImpl", "sun/nio/ch/FileDispatcherImpl")

NO_LOCK, LOCKED, LOCK_INTERRUPTED = -1, 0, 2
_LOCK_RETRY_SECONDS = 0.01
_TO_THE_END = 2**63 - 1
_BLKGETSIZE64 = 0x80081272

declare_reads(natives, os_errors_as)
declare_writes(natives)
natives.method("closeIntFD(I)V")(close_number)
natives.method(f"map0({DESCRIPTOR}IJJZ)J")(mappings.map_file)
natives.method("unmap0(JJ)I")(mappings.unmap)
natives.constant(mappings.PAGE_SIZE, "allocationGranularity0()J")


@natives.method(f"pread0({DESCRIPTOR}JIJ)I")
def read_at(vm: Machine, descriptor: JavaObject, address: int, length: int, position: int) -> int:
    return status_of(os_errors_as(vm), os.preadv, descriptor.fd, [view(address, length)], position) or EOF


@natives.method(f"pwrite0({DESCRIPTOR}JIJ)I")
def write_at(vm: Machine, descriptor: JavaObject, address: int, length: int, position: int) -> int:
    return status_of(os_errors_as(vm), os.pwrite, descriptor.fd, view(address, length), position)


@natives.method(f"force0({DESCRIPTOR}Z)I")
def force(vm: Machine, descriptor: JavaObject, with_metadata: bool) -> int:
    with os_errors_as(vm):
        (os.fsync if with_metadata else os.fdatasync)(descriptor.fd)
    return 0


@natives.method(f"seek0({DESCRIPTOR}J)J")
def seek(vm: Machine, descriptor: JavaObject, position: int) -> int:
    """A negative position only asks."""
    with os_errors_as(vm):
        return os.lseek(descriptor.fd, max(position, 0), os.SEEK_CUR if position < 0 else os.SEEK_SET)


@natives.method(f"truncate0({DESCRIPTOR}J)I")
def truncate(vm: Machine, descriptor: JavaObject, length: int) -> int:
    with os_errors_as(vm):
        os.ftruncate(descriptor.fd, length)
    return 0


@natives.method(f"size0({DESCRIPTOR})J")
def size(vm: Machine, descriptor: JavaObject) -> int:
    with os_errors_as(vm):
        status = os.fstat(descriptor.fd)
        if stat.S_ISBLK(status.st_mode):
            return int.from_bytes(fcntl.ioctl(descriptor.fd, _BLKGETSIZE64, bytes(8)), sys.byteorder)
    return status.st_size


@natives.method(f"available0({DESCRIPTOR})I")
def available(vm: Machine, descriptor: JavaObject) -> int:
    with os_errors_as(vm):
        return bytes_available(vm, descriptor.fd)


@natives.method(f"isOther0({DESCRIPTOR})Z")
def is_special_file(vm: Machine, descriptor: JavaObject) -> bool:
    with os_errors_as(vm):
        return stat.S_IFMT(os.fstat(descriptor.fd).st_mode) not in (stat.S_IFREG, stat.S_IFDIR, stat.S_IFLNK)


@natives.method(f"lock0({DESCRIPTOR}ZJJZ)I")
def lock(vm: Machine, descriptor: JavaObject, blocking: bool, position: int, length: int, shared: bool) -> int:
    """Nothing can wake a thread that waits for a lock in the kernel, so a blocking request is repeated instead."""
    operation = fcntl.LOCK_NB | (fcntl.LOCK_SH if shared else fcntl.LOCK_EX)
    with os_errors_as(vm):
        while True:
            try:
                _set_lock(descriptor.fd, operation, position, length)
                return LOCKED
            except (BlockingIOError, PermissionError):
                if not blocking:
                    return NO_LOCK
            try:
                vm.threads.current().poll({}, _LOCK_RETRY_SECONDS)
            except InterruptedError:
                return LOCK_INTERRUPTED


@natives.method(f"release0({DESCRIPTOR}JJ)V")
def unlock(vm: Machine, descriptor: JavaObject, position: int, length: int) -> None:
    with os_errors_as(vm):
        _set_lock(descriptor.fd, fcntl.LOCK_UN, position, length)


def _set_lock(fd: int, operation: int, position: int, length: int) -> None:
    fcntl.lockf(fd, operation, 0 if length == _TO_THE_END else length, position)


@natives.method(f"setDirect0({DESCRIPTOR})I")
def bypass_page_cache(vm: Machine, descriptor: JavaObject) -> int:
    """Gives the block size that transfers must then keep to."""
    fd = descriptor.fd
    with os_errors_as(vm):
        fcntl.fcntl(fd, fcntl.F_SETFL, fcntl.fcntl(fd, fcntl.F_GETFL) | os.O_DIRECT)
        return os.fstatvfs(fd).f_frsize
