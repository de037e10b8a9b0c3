"""sun.nio.ch.DatagramChannelImpl. The library lays out the other side's address in memory itself."""

from __future__ import annotations

import ctypes
import select
import socket
from typing import TYPE_CHECKING

from pyjava.runtime_lib import sockets
from pyjava.runtime_lib.descriptors import must_wait, wait_until_ready
from pyjava.runtime_lib.java.net.inet_address import SOCKADDR_IN6
from pyjava.runtime_lib.registry import NativeClass
from pyjava.runtime_lib.sun.nio.ch import datagram_dispatcher
from pyjava.runtime_lib.sun.nio.ch.transfers import DESCRIPTOR, status_of

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine


natives = NativeClass("sun/nio/ch/DatagramChannelImpl")


@natives.method(f"disconnect0({DESCRIPTOR}Z)V")
def disconnect(vm: Machine, descriptor: JavaObject, is_ipv6: bool) -> None:
    with sockets.socket_errors(vm):
        sockets.connect(vm, descriptor.fd, bytes(SOCKADDR_IN6.size))  # to the family AF_UNSPEC


@natives.method(f"receive0({DESCRIPTOR}JIJZ)I")
def receive(vm: Machine, descriptor: JavaObject, address: int, length: int, sender: int, is_connected: bool) -> int:
    def receive_one() -> int:
        while True:
            if must_wait(vm, descriptor.fd):
                wait_until_ready(vm, descriptor.fd, select.POLLIN)
            try:
                room = ctypes.byref(ctypes.c_uint(SOCKADDR_IN6.size))
                return sockets.receive_from(descriptor.fd, address, length, socket.MSG_DONTWAIT, sender, room)
            except ConnectionRefusedError:
                if is_connected:
                    raise

    return status_of(datagram_dispatcher.datagram_errors(vm), receive_one)


@natives.method(f"send0({DESCRIPTOR}JIJI)I")
def send(vm: Machine, descriptor: JavaObject, address: int, length: int, target: int, target_length: int) -> int:
    return datagram_dispatcher.send(vm, descriptor.fd, address, length, target, target_length)
