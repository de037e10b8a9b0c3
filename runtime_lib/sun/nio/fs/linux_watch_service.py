"""sun.nio.fs.LinuxWatchService, over inotify(7)."""

from __future__ import annotations

import os
import select
from typing import TYPE_CHECKING

from pyjava.runtime_lib.descriptors import open_descriptor, open_pair, socket_pair
from pyjava.runtime_lib.libc import system_call
from pyjava.runtime_lib.os_errors import unix_errors
from pyjava.runtime_lib.registry import NativeClass

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaArray
    from pyjava.vm.machine import Machine


natives = NativeClass("sun/nio/fs/LinuxWatchService")

_EVENT_OFFSETS = (0, 4, 8, 12, 16)  # in struct inotify_event: watch, mask, cookie, length of name, name

_create = system_call("inotify_init1", "i")
_add_watch = system_call("inotify_add_watch", "ipi")
_remove_watch = system_call("inotify_rm_watch", "ii")

natives.constant(_EVENT_OFFSETS[-1], "eventSize()I")


@natives.method("eventOffsets()[I")
def event_offsets(vm: Machine) -> JavaArray:
    return vm.objects.array_of("I", _EVENT_OFFSETS)


@natives.method("inotifyInit()I")
def create(vm: Machine) -> int:
    with unix_errors(vm):
        return open_descriptor(vm, _create, os.O_CLOEXEC)


@natives.method("inotifyAddWatch(IJI)I")
def add_watch(vm: Machine, fd: int, path: int, mask: int) -> int:
    with unix_errors(vm):
        return _add_watch(fd, path, mask)


@natives.method("inotifyRmWatch(II)V")
def remove_watch(vm: Machine, fd: int, watch: int) -> None:
    with unix_errors(vm):
        _remove_watch(fd, watch)


@natives.method("configureBlocking(IZ)V")
def configure_blocking(vm: Machine, fd: int, blocking: bool) -> None:
    with unix_errors(vm):
        os.set_blocking(fd, blocking)


@natives.method("socketpair([I)V")
def make_socket_pair(vm: Machine, result: JavaArray) -> None:
    with unix_errors(vm):
        result.data[0], result.data[1] = open_pair(vm, socket_pair)


@natives.method("poll(II)I")
def count_readable(vm: Machine, first: int, second: int) -> int:
    try:
        return len(vm.threads.current().poll({first: select.POLLIN, second: select.POLLIN}, None))
    except InterruptedError:
        return 0
