"""What Inet4AddressImpl and Inet6AddressImpl share: names, and whether a host answers."""

from __future__ import annotations

import errno
import select
import socket
from typing import TYPE_CHECKING

from pyjava.runtime_lib.java.net.inet_address import new_address
from pyjava.runtime_lib.os_errors import to_system
from pyjava.runtime_lib.registry import NativeClass
from pyjava.runtime_lib.sun.nio.ch.transfers import wait_for_events

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaArray, JavaObject
    from pyjava.vm.machine import Machine


natives = NativeClass("java/net/Inet4AddressImpl", "java/net/Inet6AddressImpl")

_UNKNOWN_HOST = "java/net/UnknownHostException"
_ECHO_PORT = 7


def _text_of(address: bytes) -> str:
    return socket.inet_ntop(_family_of(address), address)


def _family_of(address: bytes) -> socket.AddressFamily:
    return socket.AF_INET if len(address) == 4 else socket.AF_INET6


@natives.method("getLocalHostName()Ljava/lang/String;")
def local_host_name(vm: Machine, this: JavaObject) -> str:
    return socket.gethostname()


@natives.method("getHostByAddr([B)Ljava/lang/String;")
def name_of(vm: Machine, this: JavaObject, address: bytes) -> str:
    try:
        return socket.getnameinfo((_text_of(address), 0), socket.NI_NAMEREQD)[0]
    except OSError:
        raise vm.exceptions.new(_UNKNOWN_HOST) from None


def addresses_of(vm: Machine, host: str, family: int, first_family: int | None = None) -> JavaArray:
    """In the system's order, except that those of `first_family` come first."""
    try:
        answers = socket.getaddrinfo(to_system(host), None, family, socket.SOCK_STREAM)
    except OSError as error:
        raise vm.exceptions.new(_UNKNOWN_HOST, f"{host}: {error.strerror}") from None
    answers.sort(key=lambda answer: answer[0] != first_family)
    scopes = {socket.inet_pton(kind, str(place[0])): int(place[-1]) for kind, _, _, _, place in answers}
    found = [new_address(vm, address, scope, host) for address, scope in scopes.items()]
    return vm.objects.array_of("java/net/InetAddress", found)


def answers(vm: Machine, address: bytes, scope: int, milliseconds: int, source: bytes | None, hops: int) -> bool:
    """The library's way for a user who may not send ICMP: a host that accepts or refuses TCP's echo port is there."""
    family = _family_of(address)
    try:
        with socket.socket(family, socket.SOCK_STREAM | socket.SOCK_NONBLOCK) as probe:
            if hops and family == socket.AF_INET:
                probe.setsockopt(socket.IPPROTO_IP, socket.IP_TTL, hops)
            elif hops:
                probe.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_UNICAST_HOPS, hops)
            if source:
                probe.bind((_text_of(source), 0))
            zone = (0, max(scope, 0)) if family == socket.AF_INET6 else ()
            outcome = probe.connect_ex((_text_of(address), _ECHO_PORT, *zone))
            if outcome == errno.EINPROGRESS and wait_for_events(vm, probe.fileno(), select.POLLOUT, milliseconds):
                outcome = probe.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR)
    except OSError:
        return False
    return outcome in (0, errno.ECONNREFUSED)
