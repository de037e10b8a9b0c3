"""java.net.InetAddress: which protocols there are, and its conversion to and from C's socket addresses."""

from __future__ import annotations

import socket
import struct
import sys
from typing import TYPE_CHECKING

from pyjava.runtime_lib import sockets
from pyjava.runtime_lib.registry import NativeClass

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine


natives = NativeClass("java/net/InetAddress")

SOCKADDR_IN = struct.Struct("!2sH4s8x")  # family, port, address
SOCKADDR_IN6 = struct.Struct("!2sH4x16s4s")  # family, port, address, scope; the family and scope in the host's order
_IPV4_FAMILY = 1  # the library's own number
_IPV4_MAPPED_PREFIX = bytes(10) + b"\xff\xff"

natives.constant(None, "init()V")


@natives.method("isIPv4Available()Z")
def is_ipv4_available(vm: Machine) -> bool:
    return sockets.is_supported(socket.AF_INET)


@natives.method("isIPv6Supported()Z")
def is_ipv6_available(vm: Machine) -> bool:
    return vm.state(_decide_on_ipv6)


def _decide_on_ipv6(vm: Machine) -> bool:
    if vm.calls.static(
        "java/lang/Boolean", "getBoolean(Ljava/lang/String;)Z", vm.strings.new("java.net.preferIPv4Stack")
    ):
        return False
    try:
        with open("/proc/net/if_inet6", "rb") as addresses:
            return bool(addresses.readline()) and sockets.is_supported(socket.AF_INET6)
    except OSError:
        return False


def bytes_of(address: JavaObject) -> bytes:
    if address.holder.family == _IPV4_FAMILY:
        return struct.pack("!i", address.holder.address)
    return bytes(address.holder6.ipaddress.data)


def new_address(vm: Machine, content: bytes, scope: int = 0, host: str | None = None) -> JavaObject:
    content = content.removeprefix(_IPV4_MAPPED_PREFIX)
    arguments = None if host is None else vm.strings.new(host), vm.objects.byte_array(content)
    if len(content) == 4:
        return vm.objects.new("java/net/Inet4Address", "(Ljava/lang/String;[B)V", *arguments)
    return vm.objects.new("java/net/Inet6Address", "(Ljava/lang/String;[BI)V", *arguments, scope or -1)


def ipv6_socket_address(content: bytes, port: int = 0, scope: int = 0) -> bytes:
    return SOCKADDR_IN6.pack(struct.pack("H", socket.AF_INET6), port, content, struct.pack("i", scope))


def to_socket_address(vm: Machine, address: JavaObject, port: int, prefer_ipv6: bool) -> bytes:
    content = bytes_of(address)
    if len(content) == 16:
        if not is_ipv6_available(vm):
            raise vm.exceptions.new(sockets.SOCKET_EXCEPTION, "Protocol family unavailable")
        return ipv6_socket_address(content, port, address.holder6.scope_id)
    if prefer_ipv6 and is_ipv6_available(vm):
        return ipv6_socket_address(_IPV4_MAPPED_PREFIX + content if any(content) else bytes(16), port)
    return SOCKADDR_IN.pack(struct.pack("H", socket.AF_INET), port, content)


def from_socket_address(vm: Machine, address: bytes) -> JavaObject:
    if sockets.family_of(address) != socket.AF_INET6:  # a closed channel's stand-in has no address at all
        return new_address(vm, address[4:8].ljust(4, b"\0"))
    _, _, content, scope = SOCKADDR_IN6.unpack(address)
    return new_address(vm, content, int.from_bytes(scope, sys.byteorder))


def port_of(address: bytes) -> int:
    return int.from_bytes(address[2:4])
