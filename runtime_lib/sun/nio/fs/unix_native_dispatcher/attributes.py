"""Changing a file's owner, mode and times, and its extended attributes."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from pyjava.runtime_lib.libc import system_call
from pyjava.runtime_lib.os_errors import unix_errors
from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.host.raw_memory import read_c_string, view

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine


natives = NativeClass("sun/nio/fs/UnixNativeDispatcher")

_AT_SYMLINK_NOFOLLOW = 0x100
_NANOSECONDS_PER_MICROSECOND = 1000

_fchmodat = system_call("fchmodat", "ipii")
_fgetxattr = system_call("fgetxattr", "ippl", "l")
_flistxattr = system_call("flistxattr", "ipl", "l")

natives.constant(False, "fchmodatNoFollowSupported0()Z")  # a link has no mode of its own on Linux


@natives.method("chown0(JII)V")
def change_owner(vm: Machine, path: int, user: int, group: int) -> None:
    with unix_errors(vm):
        os.chown(read_c_string(path), _unsigned(user), _unsigned(group))


@natives.method("lchown0(JII)V")
def change_link_owner(vm: Machine, path: int, user: int, group: int) -> None:
    with unix_errors(vm):
        os.lchown(read_c_string(path), _unsigned(user), _unsigned(group))


@natives.method("fchown(III)V", "fchown0(III)V")
def change_descriptor_owner(vm: Machine, fd: int, user: int, group: int) -> None:
    with unix_errors(vm):
        os.fchown(fd, _unsigned(user), _unsigned(group))


def _unsigned(identifier: int) -> int:
    return identifier if identifier == -1 else identifier & 0xFFFFFFFF  # -1 leaves it unchanged


@natives.method("chmod0(JI)V")
def change_mode(vm: Machine, path: int, mode: int) -> None:
    with unix_errors(vm):
        os.chmod(read_c_string(path), mode)


@natives.method("fchmod(II)V", "fchmod0(II)V")
def change_descriptor_mode(vm: Machine, fd: int, mode: int) -> None:
    with unix_errors(vm):
        os.fchmod(fd, mode)


@natives.method("fchmodat0(IJII)V")
def change_mode_in_directory(vm: Machine, directory: int, path: int, mode: int, flags: int) -> None:
    with unix_errors(vm):
        _fchmodat(directory, path, mode, flags)


@natives.method("utimes0(JJJ)V")
def set_microseconds(vm: Machine, path: int, accessed: int, modified: int) -> None:
    with unix_errors(vm):
        os.utime(read_c_string(path), ns=_in_nanoseconds(accessed, modified))


@natives.method("lutimes0(JJJ)V")
def set_link_microseconds(vm: Machine, path: int, accessed: int, modified: int) -> None:
    with unix_errors(vm):
        os.utime(read_c_string(path), ns=_in_nanoseconds(accessed, modified), follow_symlinks=False)


@natives.method("futimes(IJJ)V", "futimes0(IJJ)V")
def set_descriptor_microseconds(vm: Machine, fd: int, accessed: int, modified: int) -> None:
    set_descriptor_nanoseconds(vm, fd, *_in_nanoseconds(accessed, modified))


def _in_nanoseconds(accessed: int, modified: int) -> tuple[int, int]:
    return accessed * _NANOSECONDS_PER_MICROSECOND, modified * _NANOSECONDS_PER_MICROSECOND


@natives.method("futimens(IJJ)V", "futimens0(IJJ)V")
def set_descriptor_nanoseconds(vm: Machine, fd: int, accessed: int, modified: int) -> None:
    with unix_errors(vm):
        os.utime(fd, ns=(accessed, modified))


@natives.method("utimensat0(IJJJI)V")
def set_nanoseconds(vm: Machine, directory: int, path: int, accessed: int, modified: int, flags: int) -> None:
    follow = not flags & _AT_SYMLINK_NOFOLLOW
    with unix_errors(vm):
        os.utime(read_c_string(path), ns=(accessed, modified), dir_fd=directory, follow_symlinks=follow)


@natives.method("fgetxattr0(IJJI)I")
def get_extended(vm: Machine, fd: int, name: int, value: int, length: int) -> int:
    with unix_errors(vm):
        return _fgetxattr(fd, name, value, length)


@natives.method("fsetxattr0(IJJI)V")
def set_extended(vm: Machine, fd: int, name: int, value: int, length: int) -> None:
    with unix_errors(vm):
        os.setxattr(fd, read_c_string(name), view(value, length))


@natives.method("fremovexattr0(IJ)V")
def remove_extended(vm: Machine, fd: int, name: int) -> None:
    with unix_errors(vm):
        os.removexattr(fd, read_c_string(name))


@natives.method("flistxattr(IJI)I")
def list_extended(vm: Machine, fd: int, names: int, length: int) -> int:
    with unix_errors(vm):
        return _flistxattr(fd, names, length)
