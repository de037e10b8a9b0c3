"""sun.nio.ch.DatagramDispatcher: reading and writing a connected datagram socket."""

from __future__ import annotations

import select
from typing import TYPE_CHECKING

from pyjava.runtime_lib import sockets
from pyjava.runtime_lib.descriptors import must_wait, wait_until_ready
from pyjava.runtime_lib.registry import NativeClass
from pyjava.runtime_lib.sun.nio.ch.transfers import DESCRIPTOR, buffers_at, declare_reads, status_of
from pyjava.runtime_lib.sun.nio.ch.unix_dispatcher import duplicate_onto
from pyjava.vm.heap.objects import Thrown

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine


natives = NativeClass("sun/nio/ch/DatagramDispatcher")


class datagram_errors(sockets.socket_errors):
    __slots__ = ()

    def translate(self, error: OSError) -> Thrown:
        if isinstance(error, ConnectionRefusedError):
            return self.vm.exceptions.new("java/net/PortUnreachableException")
        return super().translate(error)


declare_reads(natives, datagram_errors)
natives.method(f"dup0({DESCRIPTOR}{DESCRIPTOR})V")(duplicate_onto)


def send(
    vm: Machine, fd: int, content: int | bytes, length: int, target: int | None = None, target_length: int = 0
) -> int:
    def send_whole() -> int:
        if must_wait(vm, fd):
            wait_until_ready(vm, fd, select.POLLOUT)
        return sockets.send_to(fd, content, length, 0, target, target_length)

    return status_of(datagram_errors(vm), send_whole)


@natives.method(f"write0({DESCRIPTOR}JI)I")
def write(vm: Machine, descriptor: JavaObject, address: int, length: int) -> int:
    return send(vm, descriptor.fd, address, length)


@natives.method(f"writev0({DESCRIPTOR}JI)J")
def gather(vm: Machine, descriptor: JavaObject, vector: int, count: int) -> int:
    content = b"".join(buffers_at(vector, count))
    return send(vm, descriptor.fd, content, len(content))
