"""Reading the attributes of files and file stores."""

from __future__ import annotations

import ctypes
import os
import struct
from typing import TYPE_CHECKING

from pyjava.runtime_lib.libc import system_call
from pyjava.runtime_lib.os_errors import error_number, unix_errors
from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.host.raw_memory import read_c_string

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine


natives = NativeClass("sun/nio/fs/UnixNativeDispatcher")

_AT_FDCWD, _AT_SYMLINK_NOFOLLOW, _AT_EMPTY_PATH = -100, 0x100, 0x1000
_STATX_BASIC_STATS, _STATX_BTIME = 0x7FF, 0x800
# struct statx, which is the same on every architecture. Unlike `os.stat`, it tells when a file was created.
_STATX = struct.Struct("=I12xiiiH2xqq16x" + "qI4x" * 4 + "4I112x")
_ATTRIBUTES = "Lsun/nio/fs/UnixFileAttributes;"

_statx = system_call("statx", "ipiip")
_access = system_call("access", "pi")


def _read_status(directory: int, path: int | bytes, flags: int, into: JavaObject) -> None:
    buffer = ctypes.create_string_buffer(_STATX.size)
    _statx(directory, path, flags, _STATX_BASIC_STATS | _STATX_BTIME, buffer)
    values = _STATX.unpack(buffer)
    known, into.st_nlink, into.st_uid, into.st_gid, into.st_mode, into.st_ino, into.st_size = values[:7]
    accessed, created, changed, modified = values[7:9], values[9:11], values[11:13], values[13:15]
    into.st_atime_sec, into.st_atime_nsec = accessed
    into.st_ctime_sec, into.st_ctime_nsec = changed
    into.st_mtime_sec, into.st_mtime_nsec = modified
    into.st_rdev, into.st_dev = os.makedev(*values[15:17]), os.makedev(*values[17:19])
    # Each release declares a different part of these three.
    into.st_birthtime_sec, birth_nanoseconds = created if known & _STATX_BTIME else modified
    if hasattr(into, "st_birthtime_nsec"):
        into.st_birthtime_nsec = birth_nanoseconds
    if hasattr(into, "birthtime_available"):
        into.birthtime_available = known & _STATX_BTIME != 0


@natives.method(f"stat0(J{_ATTRIBUTES})V")
def status(vm: Machine, path: int, into: JavaObject) -> None:
    status_in_directory(vm, _AT_FDCWD, path, 0, into)


@natives.method(f"stat0(J{_ATTRIBUTES})I")
def status_or_error(vm: Machine, path: int, into: JavaObject) -> int:
    try:
        _read_status(_AT_FDCWD, path, 0, into)
    except OSError as error:
        return error_number(error)
    return 0


@natives.method(f"lstat0(J{_ATTRIBUTES})V")
def link_status(vm: Machine, path: int, into: JavaObject) -> None:
    status_in_directory(vm, _AT_FDCWD, path, _AT_SYMLINK_NOFOLLOW, into)


@natives.method(f"fstat(I{_ATTRIBUTES})V", f"fstat0(I{_ATTRIBUTES})V")
def descriptor_status(vm: Machine, fd: int, into: JavaObject) -> None:
    with unix_errors(vm):
        _read_status(fd, b"", _AT_EMPTY_PATH, into)


@natives.method(f"fstatat0(IJI{_ATTRIBUTES})V")
def status_in_directory(vm: Machine, directory: int, path: int, flags: int, into: JavaObject) -> None:
    with unix_errors(vm):
        _read_status(directory, path, flags, into)


@natives.method("stat1(J)I")
def mode_or_zero(vm: Machine, path: int) -> int:
    try:
        return os.stat(read_c_string(path)).st_mode
    except OSError:
        return 0


@natives.method("exists0(J)Z")
def exists(vm: Machine, path: int) -> bool:
    return os.access(read_c_string(path), os.F_OK)


@natives.method("access0(JI)V")
def check_access(vm: Machine, path: int, mode: int) -> None:
    with unix_errors(vm):
        _access(path, mode)


@natives.method("access0(JI)I")
def access_error(vm: Machine, path: int, mode: int) -> int:
    try:
        return _access(path, mode)
    except OSError as error:
        return error_number(error)


@natives.method("statvfs0(JLsun/nio/fs/UnixFileStoreAttributes;)V")
def store_status(vm: Machine, path: int, into: JavaObject) -> None:
    with unix_errors(vm):
        store = os.statvfs(read_c_string(path))
    into.f_frsize, into.f_blocks, into.f_bfree, into.f_bavail = (
        store.f_frsize,
        store.f_blocks,
        store.f_bfree,
        store.f_bavail,
    )
