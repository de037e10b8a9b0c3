"""The client's side of the Attach API: a signal to the target, then its Unix socket."""

from __future__ import annotations

import os
import signal
import socket
import stat
from typing import TYPE_CHECKING

from pyjava.runtime_lib.descriptors import open_descriptor, read_into, release, write_from
from pyjava.runtime_lib.os_errors import os_errors_as
from pyjava.runtime_lib.registry import NativeClass

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaArray
    from pyjava.vm.machine import Machine

natives = NativeClass("sun/tools/attach/VirtualMachineImpl")


@natives.method("sendQuitTo(I)V")
def send_quit(vm: Machine, process: int) -> None:
    if process == os.getpid():  # a VM that does not own the process's signals would be killed by this one
        from pyjava.vm.tools.attach_listener import start_if_requested

        start_if_requested(vm)
        return
    with os_errors_as(vm):
        os.kill(process, signal.SIGQUIT)


@natives.method("checkPermissions(Ljava/lang/String;)V")
def check_permissions(vm: Machine, path: str) -> None:
    with os_errors_as(vm):
        status = os.stat(path)
    if os.geteuid() != 0 and (status.st_uid, status.st_gid) != (os.geteuid(), os.getegid()):
        problem = "it belongs to another user or group"
    elif status.st_mode & (stat.S_IRGRP | stat.S_IWGRP | stat.S_IROTH | stat.S_IWOTH):
        problem = "others than its owner may read or write it"
    else:
        return
    raise vm.exceptions.new("java/io/IOException", f"well-known file {path} is not secure: {problem}")


@natives.method("socket()I")
def open_socket(vm: Machine) -> int:
    with os_errors_as(vm):
        return open_descriptor(vm, lambda: socket.socket(socket.AF_UNIX).detach())


@natives.method("connect(ILjava/lang/String;)V")
def connect(vm: Machine, fd: int, path: str) -> None:
    with os_errors_as(vm), socket.socket(fileno=os.dup(fd)) as client:
        client.connect(path)


@natives.method("close(I)V")
def close(vm: Machine, fd: int) -> None:
    with os_errors_as(vm):
        release(vm, fd)


@natives.method("read(I[BII)I")
def read(vm: Machine, fd: int, buffer: JavaArray, offset: int, length: int) -> int:
    with os_errors_as(vm):
        return read_into(vm, fd, [memoryview(buffer.data)[offset : offset + length]]) or -1


@natives.method("write(I[BII)V")
def write(vm: Machine, fd: int, buffer: JavaArray, offset: int, length: int) -> None:
    with os_errors_as(vm):
        write_from(vm, fd, [memoryview(buffer.data)[offset : offset + length]])
