"""Making, binding and connecting Internet sockets."""

from __future__ import annotations

import ctypes
import errno
import select
import socket
from contextlib import suppress
from typing import TYPE_CHECKING

from pyjava.runtime_lib import sockets
from pyjava.runtime_lib.java.net.inet_address import from_socket_address, is_ipv6_available, port_of, to_socket_address
from pyjava.runtime_lib.os_errors import os_errors_as
from pyjava.runtime_lib.registry import NativeClass
from pyjava.runtime_lib.sockets import socket_errors
from pyjava.runtime_lib.stream_buffers import unread_byte_count
from pyjava.runtime_lib.sun.nio.ch.transfers import DESCRIPTOR, status_of, wait_for_events

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaArray, JavaObject
    from pyjava.vm.machine import Machine


natives = NativeClass("sun/nio/ch/Net")

_ADDRESS = "Ljava/net/InetAddress;"
_IP_MULTICAST_ALL, _IPV6_MULTICAST_ALL = 49, 29

# How Linux behaves.
natives.constant(-1, "isExclusiveBindAvailable()I")
natives.constant(False, "canJoin6WithIPv4Group0()Z", "shouldShutdownWriteBeforeClose0()Z")
natives.constant(
    True,
    "shouldSetBothIPv4AndIPv6Options0()Z",
    "canIPv6SocketJoinIPv4Group0()Z",
    "canUseIPv6OptionsWithIPv4LocalAddress0()Z",
)
natives.constant(select.POLLIN, "pollinValue()S")
natives.constant(select.POLLOUT, "polloutValue()S", "pollconnValue()S")
natives.constant(select.POLLERR, "pollerrValue()S")
natives.constant(select.POLLHUP, "pollhupValue()S")
natives.constant(select.POLLNVAL, "pollnvalValue()S")

natives.method("isIPv6Available0()Z")(is_ipv6_available)


@natives.leaf("isReusePortAvailable0()Z")
def can_reuse_ports() -> bool:
    return sockets.is_supported(socket.AF_INET, socket.SOL_SOCKET, socket.SO_REUSEPORT)


@natives.method("socket0(ZZZZ)I")
def create(vm: Machine, prefer_ipv6: bool, is_stream: bool, reuse: bool, fast_loopback: bool) -> int:
    is_ipv6 = prefer_ipv6 and is_ipv6_available(vm)
    with socket_errors(vm):
        kind = socket.SOCK_STREAM if is_stream else socket.SOCK_DGRAM
        fd = sockets.create(vm, socket.AF_INET6 if is_ipv6 else socket.AF_INET, kind)
        if is_ipv6:
            sockets.set_option(fd, socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 0)
        if reuse:
            sockets.set_option(fd, socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    if not is_stream:
        with suppress(OSError):  # hear only the groups that it joins, where the kernel offers the choice
            sockets.set_option(fd, socket.IPPROTO_IP, _IP_MULTICAST_ALL, 0)
            if is_ipv6:
                sockets.set_option(fd, socket.IPPROTO_IPV6, socket.IPV6_MULTICAST_HOPS, 1)
                sockets.set_option(fd, socket.IPPROTO_IPV6, _IPV6_MULTICAST_ALL, 0)
    return fd


@natives.method(f"bind0({DESCRIPTOR}ZZ{_ADDRESS}I)V")
def bind(
    vm: Machine, descriptor: JavaObject, prefer_ipv6: bool, exclusive: bool, address: JavaObject, port: int
) -> None:
    with socket_errors(vm):
        sockets.bind(descriptor.fd, to_socket_address(vm, address, port, prefer_ipv6))


@natives.method(f"listen({DESCRIPTOR}I)V")
def listen(vm: Machine, descriptor: JavaObject, backlog: int) -> None:
    with socket_errors(vm):
        sockets.listen(descriptor.fd, backlog)


@natives.method(f"connect0(Z{DESCRIPTOR}{_ADDRESS}I)I")
def connect(vm: Machine, prefer_ipv6: bool, descriptor: JavaObject, address: JavaObject, port: int) -> int:
    target = to_socket_address(vm, address, port, prefer_ipv6)
    return status_of(socket_errors(vm), sockets.connect, vm, descriptor.fd, target)


@natives.method(f"pollConnect({DESCRIPTOR}J)Z")
def finish_connecting(vm: Machine, descriptor: JavaObject, milliseconds: int) -> bool:
    events = poll(vm, descriptor, select.POLLOUT, milliseconds)
    if events:
        with socket_errors(vm):
            sockets.check_connection(descriptor.fd)
            if events & select.POLLHUP:
                raise OSError(errno.ENOTCONN, "closed while connecting")
    return events != 0


@natives.method(f"accept({DESCRIPTOR}{DESCRIPTOR}[Ljava/net/InetSocketAddress;)I")
def accept(vm: Machine, listener: JavaObject, accepted: JavaObject, result: JavaArray) -> int:
    def take_connection() -> int:
        peer = sockets.accept(vm, listener.fd, accepted)
        address = from_socket_address(vm, peer)
        result.data[0] = vm.objects.new("java/net/InetSocketAddress", f"({_ADDRESS}I)V", address, port_of(peer))
        return 1

    return status_of(os_errors_as(vm), take_connection)


@natives.method(f"shutdown({DESCRIPTOR}I)V")
def shut_down(vm: Machine, descriptor: JavaObject, direction: int) -> None:
    try:
        sockets.shutdown(descriptor.fd, direction)
    except OSError as error:
        if error.errno != errno.ENOTCONN:
            raise socket_errors(vm).translate(error) from None


@natives.method(f"localPort({DESCRIPTOR})I")
def local_port(vm: Machine, descriptor: JavaObject) -> int:
    with socket_errors(vm):
        return port_of(sockets.local_address(descriptor.fd))


@natives.method(f"localInetAddress({DESCRIPTOR}){_ADDRESS}")
def local_address(vm: Machine, descriptor: JavaObject) -> JavaObject:
    with socket_errors(vm):
        return from_socket_address(vm, sockets.local_address(descriptor.fd))


@natives.method(f"remotePort({DESCRIPTOR})I")
def remote_port(vm: Machine, descriptor: JavaObject) -> int:
    with socket_errors(vm):
        return port_of(sockets.peer_address(descriptor.fd))


@natives.method(f"remoteInetAddress({DESCRIPTOR}){_ADDRESS}")
def remote_address(vm: Machine, descriptor: JavaObject) -> JavaObject:
    with socket_errors(vm):
        return from_socket_address(vm, sockets.peer_address(descriptor.fd))


@natives.method(f"poll({DESCRIPTOR}IJ)I")
def poll(vm: Machine, descriptor: JavaObject, events: int, milliseconds: int) -> int:
    try:
        return wait_for_events(vm, descriptor.fd, events, milliseconds)
    except InterruptedError:
        return 0


@natives.method(f"available({DESCRIPTOR})I")
def available(vm: Machine, descriptor: JavaObject) -> int:
    with socket_errors(vm):
        return unread_byte_count(descriptor.fd)


@natives.method(f"sendOOB({DESCRIPTOR}B)I")
def send_urgent(vm: Machine, descriptor: JavaObject, byte: int) -> int:
    flags = socket.MSG_OOB | socket.MSG_DONTWAIT
    return status_of(os_errors_as(vm), sockets.send_to, descriptor.fd, bytes([byte & 0xFF]), 1, flags, None, 0)


@natives.method(f"discardOOB({DESCRIPTOR})Z")
def discard_urgent(vm: Machine, descriptor: JavaObject) -> bool:
    buffer = ctypes.create_string_buffer(1)  # TCP holds one urgent byte at most
    return status_of(os_errors_as(vm), sockets.receive_from, descriptor.fd, buffer, 1, socket.MSG_OOB, None, None) > 0
