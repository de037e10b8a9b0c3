"""jdk.net.LinuxSocketOptions: the options of `ExtendedSocketOptions`."""

from __future__ import annotations

import errno
import socket
import struct
from typing import TYPE_CHECKING

from pyjava.runtime_lib import sockets
from pyjava.runtime_lib.os_errors import os_errors_as
from pyjava.runtime_lib.registry import NativeClass

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine


natives = NativeClass("jdk/net/LinuxSocketOptions")

# From Linux's headers.
_SO_INCOMING_NAPI_ID = 56
_PATH_MTU_OPTIONS = ((socket.IPPROTO_IP, 10), (socket.IPPROTO_IPV6, 23))  # IP_MTU_DISCOVER, IPV6_MTU_DISCOVER
_MAY_FRAGMENT, _NEVER_FRAGMENT = 0, 2
_CREDENTIALS = struct.Struct("iiI")  # process, user, group


def _errors(vm: Machine, action: str) -> os_errors_as:
    return os_errors_as(vm, sockets.SOCKET_EXCEPTION, after=f" ({action} failed)")


def _declare_tcp_option(java_name: str, descriptor: str, name: str) -> None:
    number = getattr(socket, name)

    @natives.method(f"get{java_name}0(I){descriptor}")
    def get_option(vm: Machine, fd: int) -> int:
        with _errors(vm, f"get option {name}"):
            return sockets.option(fd, socket.IPPROTO_TCP, number)

    @natives.method(f"set{java_name}0(I{descriptor})V")
    def set_option(vm: Machine, fd: int, value: int) -> None:
        with _errors(vm, f"set option {name}"):
            sockets.set_option(fd, socket.IPPROTO_TCP, number, value)


def _declare_probe(signature: str, level: int, name: int) -> None:
    natives.leaf(signature)(lambda: sockets.is_supported(socket.AF_INET, level, name))


_declare_tcp_option("TcpKeepAliveProbes", "I", "TCP_KEEPCNT")
_declare_tcp_option("TcpKeepAliveTime", "I", "TCP_KEEPIDLE")
_declare_tcp_option("TcpKeepAliveIntvl", "I", "TCP_KEEPINTVL")
_declare_tcp_option("QuickAck", "Z", "TCP_QUICKACK")
_declare_probe("keepAliveOptionsSupported0()Z", socket.IPPROTO_TCP, socket.TCP_KEEPIDLE)
_declare_probe("quickAckSupported0()Z", socket.IPPROTO_TCP, socket.TCP_QUICKACK)
_declare_probe("incomingNapiIdSupported0()Z", socket.SOL_SOCKET, _SO_INCOMING_NAPI_ID)


@natives.method("getIncomingNapiId0(I)I")
def incoming_queue(vm: Machine, fd: int) -> int:
    with _errors(vm, "get option SO_INCOMING_NAPI_ID"):
        return sockets.option(fd, socket.SOL_SOCKET, _SO_INCOMING_NAPI_ID)


@natives.method("getIpDontFragment0(IZ)Z")
def never_fragments(vm: Machine, fd: int, is_ipv6: bool) -> bool:
    with _errors(vm, "get option IP_DONTFRAGMENT"):
        return sockets.option(fd, *_PATH_MTU_OPTIONS[is_ipv6]) == _NEVER_FRAGMENT


@natives.method("setIpDontFragment0(IZZ)V")
def set_fragmenting(vm: Machine, fd: int, never: bool, is_ipv6: bool) -> None:
    with _errors(vm, "set option IP_DONTFRAGMENT"):
        for level, name in _PATH_MTU_OPTIONS[: 1 + is_ipv6]:  # an IPv6 socket carries IPv4 too
            sockets.set_option(fd, level, name, _NEVER_FRAGMENT if never else _MAY_FRAGMENT)


@natives.method("getSoPeerCred0(I)J")
def peer_credentials(vm: Machine, fd: int) -> int:
    with _errors(vm, "get option SO_PEERCRED"):
        _, user, group = _CREDENTIALS.unpack(
            sockets.option_bytes(fd, socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size)
        )
        if user == -1:
            raise OSError(errno.ENOTCONN, "no peer")
    return int(user << 32 | group)
