"""sun.nio.ch.UnixDomainSockets."""

from __future__ import annotations

import socket
import struct
from typing import TYPE_CHECKING

from pyjava.runtime_lib import sockets
from pyjava.runtime_lib.os_errors import os_errors_as
from pyjava.runtime_lib.registry import NativeClass
from pyjava.runtime_lib.sockets import SOCKET_EXCEPTION, socket_errors
from pyjava.runtime_lib.sun.nio.ch.transfers import DESCRIPTOR, status_of

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaArray, JavaObject
    from pyjava.vm.machine import Machine


natives = NativeClass("sun/nio/ch/UnixDomainSockets")

_SOCKADDR_UN = struct.Struct("H108s")
_LONGEST_PATH = 106

natives.constant(True, "init()Z")  # Linux has them


def path_of(address: bytes) -> bytes:
    return address[2:].partition(b"\0")[0]


def _address_of(vm: Machine, path: bytes) -> bytes:
    if len(path) > _LONGEST_PATH:
        raise vm.exceptions.new(SOCKET_EXCEPTION, "Unix domain path too long")
    return _SOCKADDR_UN.pack(socket.AF_UNIX, path)


@natives.method("socket0()I")
def create(vm: Machine) -> int:
    with socket_errors(vm):
        return sockets.create(vm, socket.AF_UNIX, socket.SOCK_STREAM)


@natives.method(f"bind0({DESCRIPTOR}[B)V")
def bind(vm: Machine, descriptor: JavaObject, path: bytes) -> None:
    with socket_errors(vm):
        sockets.bind(descriptor.fd, _address_of(vm, path))


@natives.method(f"connect0({DESCRIPTOR}[B)I")
def connect(vm: Machine, descriptor: JavaObject, path: bytes) -> int:
    return status_of(socket_errors(vm), sockets.connect, vm, descriptor.fd, _address_of(vm, path))


@natives.method(f"accept0({DESCRIPTOR}{DESCRIPTOR}[Ljava/lang/Object;)I")
def accept(vm: Machine, listener: JavaObject, accepted: JavaObject, result: JavaArray) -> int:
    def take_connection() -> int:
        result.data[0] = vm.objects.byte_array(path_of(sockets.accept(vm, listener.fd, accepted)))
        return 1

    return status_of(os_errors_as(vm), take_connection)


@natives.method(f"localAddress0({DESCRIPTOR})[B")
def local_path(vm: Machine, descriptor: JavaObject) -> bytes:
    with socket_errors(vm):
        return path_of(sockets.local_address(descriptor.fd))
