"""The names and numbers of users and groups."""

from __future__ import annotations

import ctypes
import errno
import grp
import os
import pwd
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from pyjava.runtime_lib.os_errors import unix_errors
from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.host.raw_memory import read_c_string

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine


natives = NativeClass("sun/nio/fs/UnixNativeDispatcher")


def _name_of(vm: Machine, look_up: Callable[[int], Any], number: int) -> bytes:
    with unix_errors(vm):
        try:
            return os.fsencode(look_up(number & 0xFFFFFFFF)[0])
        except KeyError:
            raise OSError(errno.ENOENT, number) from None


def _number_of(look_up: Callable[[str], Any], name: int) -> int:
    try:
        return ctypes.c_int(look_up(os.fsdecode(read_c_string(name)))[2]).value
    except KeyError:
        return -1


@natives.method("getpwuid(I)[B")
def user_name(vm: Machine, user: int) -> bytes:
    return _name_of(vm, pwd.getpwuid, user)


@natives.method("getgrgid(I)[B")
def group_name(vm: Machine, group: int) -> bytes:
    return _name_of(vm, grp.getgrgid, group)


@natives.method("getpwnam0(J)I")
def user_number(vm: Machine, name: int) -> int:
    return _number_of(pwd.getpwnam, name)


@natives.method("getgrnam0(J)I")
def group_number(vm: Machine, name: int) -> int:
    return _number_of(grp.getgrnam, name)
