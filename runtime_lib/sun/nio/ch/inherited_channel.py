"""sun.nio.ch.InheritedChannel: a socket that the program was given as its standard input."""

from __future__ import annotations

import os
import socket
from typing import TYPE_CHECKING

from pyjava.runtime_lib import sockets
from pyjava.runtime_lib.descriptors import Descriptors, open_descriptor, standard_stream
from pyjava.runtime_lib.java.net.inet_address import from_socket_address, port_of
from pyjava.runtime_lib.os_errors import os_errors_as, to_system
from pyjava.runtime_lib.registry import NativeClass
from pyjava.runtime_lib.sun.nio.ch.unix_dispatcher import close_number
from pyjava.runtime_lib.sun.nio.ch.unix_domain_sockets import path_of

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine


natives = NativeClass("sun/nio/ch/InheritedChannel")

# The library's own numbers.
_UNKNOWN = -1
_KINDS: dict[int, int] = {socket.SOCK_STREAM: 1, socket.SOCK_DGRAM: 2}
_FAMILIES: dict[int, int] = {socket.AF_INET: 1, socket.AF_INET6: 2, socket.AF_UNIX: 3}

natives.method("close0(I)V")(close_number)


@natives.method("dup(I)I")
def duplicate(vm: Machine, fd: int) -> int:
    with os_errors_as(vm):
        return open_descriptor(vm, os.dup, standard_stream(vm, fd))


@natives.method("dup2(II)V")
def duplicate_onto(vm: Machine, source: int, target: int) -> None:
    with os_errors_as(vm):
        vm.state(Descriptors).replace(standard_stream(vm, target), source)


@natives.method("open0(Ljava/lang/String;I)I")
def open_file(vm: Machine, path: str, access: int) -> int:
    with os_errors_as(vm):
        return open_descriptor(vm, os.open, to_system(path), access)


def _option(fd: int, name: int) -> int:
    try:
        return sockets.option(fd, socket.SOL_SOCKET, name)
    except OSError:
        return _UNKNOWN


def _peer_of(fd: int) -> bytes:
    try:
        return sockets.peer_address(fd)
    except OSError:
        return b""


@natives.leaf("soType0(I)I")
def kind_of(fd: int) -> int:
    return _KINDS.get(_option(fd, socket.SO_TYPE), _UNKNOWN)


@natives.leaf("addressFamily(I)I")
def family_of(fd: int) -> int:
    return _FAMILIES.get(_option(fd, socket.SO_DOMAIN), _UNKNOWN)


@natives.leaf("isConnected(I)Z")
def is_connected(fd: int) -> bool:
    return bool(_peer_of(fd))


@natives.leaf("peerPort0(I)I")
def peer_port(fd: int) -> int:
    return port_of(peer) if (peer := _peer_of(fd)) else _UNKNOWN


@natives.method("inetPeerAddress0(I)Ljava/net/InetAddress;")
def peer_address(vm: Machine, fd: int) -> JavaObject | None:
    return from_socket_address(vm, peer) if (peer := _peer_of(fd)) else None


@natives.method("unixPeerAddress0(I)[B")
def peer_path(vm: Machine, fd: int) -> bytes | None:
    return path_of(peer) if (peer := _peer_of(fd)) else None
