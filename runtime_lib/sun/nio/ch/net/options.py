"""Socket options and multicast groups. The library knows the system's numbers for the plain options."""

from __future__ import annotations

import socket
import struct
from typing import TYPE_CHECKING

from pyjava.runtime_lib import sockets
from pyjava.runtime_lib.java.net.inet_address import ipv6_socket_address
from pyjava.runtime_lib.os_errors import os_errors_as
from pyjava.runtime_lib.registry import NativeClass
from pyjava.runtime_lib.sockets import SOCKET_EXCEPTION, socket_errors
from pyjava.runtime_lib.sun.nio.ch.transfers import DESCRIPTOR

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine


natives = NativeClass("sun/nio/ch/Net")

_LINGER_OPTION = (socket.SOL_SOCKET, socket.SO_LINGER)
_BUFFER_SIZE_OPTIONS = ((socket.SOL_SOCKET, socket.SO_SNDBUF), (socket.SOL_SOCKET, socket.SO_RCVBUF))
_LINGER = struct.Struct("ii")  # whether to, and for how many seconds
_TYPE_OF_SERVICE_BITS = 0xFE
# From <netinet/in.h>.
_IP_UNBLOCK_SOURCE, _IP_BLOCK_SOURCE, _IP_ADD_SOURCE_MEMBERSHIP, _IP_DROP_SOURCE_MEMBERSHIP = 37, 38, 39, 40
_MCAST_BLOCK_SOURCE, _MCAST_UNBLOCK_SOURCE, _MCAST_JOIN_SOURCE_GROUP, _MCAST_LEAVE_SOURCE_GROUP = 43, 44, 46, 47


@natives.method(f"getIntOption0({DESCRIPTOR}ZII)I")
def get_option(vm: Machine, descriptor: JavaObject, convert: bool, level: int, name: int) -> int:
    with os_errors_as(vm, SOCKET_EXCEPTION):
        if (level, name) == _LINGER_OPTION:
            lingers, seconds = _LINGER.unpack(sockets.option_bytes(descriptor.fd, level, name, _LINGER.size))
            return int(seconds) if lingers else -1
        value = sockets.option(descriptor.fd, level, name)
    return value // 2 if convert and (level, name) in _BUFFER_SIZE_OPTIONS else value  # Linux doubles what it is given


@natives.method(f"setIntOption0({DESCRIPTOR}ZIIIZ)V")
def set_option(
    vm: Machine, descriptor: JavaObject, convert: bool, level: int, name: int, value: int, is_ipv6: bool
) -> None:
    if convert and (level, name) == (socket.IPPROTO_IP, socket.IP_TOS):
        value &= _TYPE_OF_SERVICE_BITS
    content = _LINGER.pack(value >= 0, max(value, 0)) if (level, name) == _LINGER_OPTION else value
    with os_errors_as(vm, SOCKET_EXCEPTION):
        sockets.set_option(descriptor.fd, level, name, content)


def _request(vm: Machine, descriptor: JavaObject, level: int, name: int, content: int | bytes) -> int:
    with socket_errors(vm):
        sockets.set_option(descriptor.fd, level, name, content)
    return 0


def _source_request(group: bytes, interface: int, source: bytes) -> bytes:
    """A `struct group_source_req`."""
    return struct.pack("i4x128s128s", interface, ipv6_socket_address(group), ipv6_socket_address(source))


@natives.method(f"joinOrDrop4(Z{DESCRIPTOR}III)I")
def join_or_drop_ipv4(vm: Machine, join: bool, descriptor: JavaObject, group: int, interface: int, source: int) -> int:
    if source:
        name = _IP_ADD_SOURCE_MEMBERSHIP if join else _IP_DROP_SOURCE_MEMBERSHIP
    else:
        name = socket.IP_ADD_MEMBERSHIP if join else socket.IP_DROP_MEMBERSHIP
    return _request(vm, descriptor, socket.IPPROTO_IP, name, struct.pack("!iii", group, interface, source))


@natives.method(f"blockOrUnblock4(Z{DESCRIPTOR}III)I")
def block_or_unblock_ipv4(
    vm: Machine, block: bool, descriptor: JavaObject, group: int, interface: int, source: int
) -> int:
    name = _IP_BLOCK_SOURCE if block else _IP_UNBLOCK_SOURCE
    return _request(vm, descriptor, socket.IPPROTO_IP, name, struct.pack("!iii", group, interface, source))


@natives.method(f"joinOrDrop6(Z{DESCRIPTOR}[BI[B)I")
def join_or_drop_ipv6(
    vm: Machine, join: bool, descriptor: JavaObject, group: bytes, interface: int, source: bytes | None
) -> int:
    if source:
        name = _MCAST_JOIN_SOURCE_GROUP if join else _MCAST_LEAVE_SOURCE_GROUP
        return _request(vm, descriptor, socket.IPPROTO_IPV6, name, _source_request(group, interface, source))
    name = socket.IPV6_JOIN_GROUP if join else socket.IPV6_LEAVE_GROUP
    return _request(vm, descriptor, socket.IPPROTO_IPV6, name, struct.pack("16si", group, interface))


@natives.method(f"blockOrUnblock6(Z{DESCRIPTOR}[BI[B)I")
def block_or_unblock_ipv6(
    vm: Machine, block: bool, descriptor: JavaObject, group: bytes, interface: int, source: bytes
) -> int:
    name = _MCAST_BLOCK_SOURCE if block else _MCAST_UNBLOCK_SOURCE
    return _request(vm, descriptor, socket.IPPROTO_IPV6, name, _source_request(group, interface, source))


@natives.method(f"setInterface4({DESCRIPTOR}I)V")
def set_ipv4_interface(vm: Machine, descriptor: JavaObject, address: int) -> None:
    _request(vm, descriptor, socket.IPPROTO_IP, socket.IP_MULTICAST_IF, struct.pack("!i", address))


@natives.method(f"getInterface4({DESCRIPTOR})I")
def ipv4_interface(vm: Machine, descriptor: JavaObject) -> int:
    with socket_errors(vm):
        address = sockets.option_bytes(descriptor.fd, socket.IPPROTO_IP, socket.IP_MULTICAST_IF, 4)
    return int.from_bytes(address, signed=True)


@natives.method(f"setInterface6({DESCRIPTOR}I)V")
def set_ipv6_interface(vm: Machine, descriptor: JavaObject, index: int) -> None:
    _request(vm, descriptor, socket.IPPROTO_IPV6, socket.IPV6_MULTICAST_IF, index)


@natives.method(f"getInterface6({DESCRIPTOR})I")
def ipv6_interface(vm: Machine, descriptor: JavaObject) -> int:
    with socket_errors(vm):
        return sockets.option(descriptor.fd, socket.IPPROTO_IPV6, socket.IPV6_MULTICAST_IF)
