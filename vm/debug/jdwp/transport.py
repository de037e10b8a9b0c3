"""dt_socket: how the VM and a debugger find each other, up to the end of the handshake."""

from __future__ import annotations

import os
import socket
from errno import EINPROGRESS
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network
from select import POLLIN, POLLOUT
from time import monotonic
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pyjava.vm.threads.java_thread import JavaThread

_HANDSHAKE = b"JDWP-Handshake"
HANDSHAKE_SECONDS = 2.0  # as in HotSpot, so that a silent client keeps no debugger out for long
_BAD_ARGUMENT, _IO_ERROR, _TIMEOUT = 103, 202, 203


class TransportError(Exception):
    def __init__(self, code: int, reason: str) -> None:
        super().__init__(f"ERROR: transport error {code}: {reason}")


class FailedHandshake(Exception):
    """Whatever connected is no debugger, or may not connect."""


def wait_for(thread: JavaThread, end: socket.socket, events: int, deadline: float | None = None) -> bool:
    """Whether the socket became ready in time. The end of the VM ends the wait."""
    while True:
        try:
            return bool(thread.wait_for_descriptor(end.fileno(), events, deadline and deadline - monotonic()))
        except InterruptedError:
            continue


def _deadline(timeout: float | None) -> float | None:
    return timeout and monotonic() + timeout


def _resolve(address: str) -> list[tuple[socket.AddressFamily, Any]]:
    """IPv4's come first. A port alone means loopback."""
    host, _, port = address.rpartition(":")
    if not (port.isascii() and port.isdecimal() and len(port) <= 5 and int(port) <= 0xFFFF):
        raise TransportError(_BAD_ARGUMENT, "invalid port number specified")
    name = None if host in ("", "localhost", "*") else host.strip("[]")
    try:
        found = socket.getaddrinfo(name, int(port), type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE * (host == "*"))
    except (OSError, UnicodeError):
        raise TransportError(_IO_ERROR, "getaddrinfo: failed to parse address") from None
    return sorted((family, place) for family, _, _, _, place in found)


def _networks(allowed: str) -> list[IPv4Network | IPv6Network] | None:
    try:
        return None if allowed == "*" else [ip_network(each, strict=False) for each in allowed.split("+")]
    except ValueError:
        raise TransportError(_BAD_ARGUMENT, "invalid IP address in allow option") from None


class Server:
    """A socket that listens."""

    def __init__(self, address: str, allowed: str) -> None:
        self._networks = _networks(allowed)
        family, place = _resolve(address or "0")[0]
        try:
            self.socket = socket.create_server(place, family=family)
        except OSError as error:
            raise TransportError(_IO_ERROR, f"bind failed: {os.strerror(error.errno or 0)}") from None
        self.socket.setblocking(False)
        self.port: int = self.socket.getsockname()[1]

    def accept(self, thread: JavaThread, timeout: float | None) -> socket.socket:
        """Raises OSError if the client has left already, or there is no descriptor for it."""
        if not wait_for(thread, self.socket, POLLIN, _deadline(timeout)):
            raise TransportError(_TIMEOUT, "timed out waiting for connection")
        peer, (host, *_) = self.socket.accept()
        if self._networks and not any(ip_address(host) in network for network in self._networks):
            peer.close()
            raise FailedHandshake(f"ERROR: Peer not allowed to connect: {host}")
        return _greeted(thread, peer, HANDSHAKE_SECONDS)


def connect(thread: JavaThread, address: str, timeout: float | None) -> socket.socket:
    """To a debugger that listens."""
    failure = 0
    for family, place in _resolve(address):
        try:
            peer = socket.socket(family, socket.SOCK_STREAM | socket.SOCK_NONBLOCK)
        except OSError as error:  # the system may lack IPv6
            failure = failure or error.errno or 0
            continue
        with peer:
            if (outcome := peer.connect_ex(place)) == EINPROGRESS:
                if not wait_for(thread, peer, POLLOUT, _deadline(timeout)):
                    raise TransportError(_TIMEOUT, "connect timed out")
                outcome = peer.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR)
            if not outcome:
                try:
                    return _greeted(thread, peer.dup(), timeout)
                except FailedHandshake as error:
                    raise TransportError(_IO_ERROR, str(error)) from None
        failure = failure or outcome
    raise TransportError(_IO_ERROR, f"connect failed: {os.strerror(failure)}")


def _greeted(thread: JavaThread, peer: socket.socket, timeout: float | None) -> socket.socket:
    """The debugger speaks first, whichever side has connected."""
    received, deadline = b"", _deadline(timeout)
    try:
        peer.setblocking(False)
        peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while len(received) < len(_HANDSHAKE):
            if not wait_for(thread, peer, POLLIN, deadline):
                raise FailedHandshake("timeout during handshake")
            if not (more := peer.recv(len(_HANDSHAKE) - len(received))):
                raise FailedHandshake("handshake failed - connection prematurely closed")
            received += more
        if received != _HANDSHAKE:
            shown = received.decode("latin-1").encode("unicode_escape").decode()
            raise FailedHandshake(f"handshake failed - received >{shown}< - expected >{_HANDSHAKE.decode()}<")
        peer.sendall(_HANDSHAKE, socket.MSG_NOSIGNAL)
    except BaseException as error:
        peer.close()
        if isinstance(error, OSError):
            raise FailedHandshake(f"recv failed during handshake: {error.strerror}") from None
        raise
    return peer
