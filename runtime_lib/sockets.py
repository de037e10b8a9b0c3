"""Sockets as bare descriptors, with their addresses as C's `struct sockaddr` in bytes."""

from __future__ import annotations

import ctypes
import errno
import os
import select
import socket
import struct
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

from pyjava.runtime_lib.descriptors import must_wait, open_descriptor, wait_until_ready
from pyjava.runtime_lib.libc import system_call
from pyjava.runtime_lib.os_errors import os_errors_as, reason_for
from pyjava.vm.heap.objects import Thrown

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine


SOCKET_EXCEPTION = "java/net/SocketException"
_EXCEPTIONS = {
    errno.EPROTO: "java/net/ProtocolException",
    errno.EHOSTUNREACH: "java/net/NoRouteToHostException",
    **dict.fromkeys((errno.ECONNREFUSED, errno.ETIMEDOUT, errno.ENOTCONN), "java/net/ConnectException"),
    **dict.fromkeys((errno.EADDRINUSE, errno.EADDRNOTAVAIL, errno.EACCES), "java/net/BindException"),
}
_LARGEST_ADDRESS = 128
_CONNECT_RETRY_SECONDS = 0.01

_socket = system_call("socket", "iii")
_bind = system_call("bind", "ipi")
_connect = system_call("connect", "ipi")
_accept = system_call("accept4", "ippi")
_getsockname = system_call("getsockname", "ipp")
_getpeername = system_call("getpeername", "ipp")
_getsockopt = system_call("getsockopt", "iiipp")
_setsockopt = system_call("setsockopt", "iiipi")
listen = system_call("listen", "ii")
shutdown = system_call("shutdown", "ii")
send_to = system_call("sendto", "iplipi", "l")
receive_from = system_call("recvfrom", "iplipp", "l")


class socket_errors(os_errors_as):
    """Throws an `OSError` as the exception of java.net that its number calls for."""

    __slots__ = ()

    def translate(self, error: OSError) -> Thrown:
        return self.vm.exceptions.new(
            _EXCEPTIONS.get(error.errno or 0, SOCKET_EXCEPTION), reason_for(error) + self.after
        )


def create(vm: Machine, family: int, kind: int) -> int:
    return open_descriptor(vm, _socket, family, kind | socket.SOCK_CLOEXEC, 0)


def is_supported(family: int, level: int = socket.SOL_SOCKET, option: int = socket.SO_TYPE) -> bool:
    """Whether this system has stream sockets of that family, with that option."""
    try:
        with socket.socket(family) as probe:
            probe.getsockopt(level, option)
    except OSError:
        return False
    return True


def _filled_in(fill: Callable[[object, object], int], capacity: int) -> tuple[int, bytes]:
    """Call a function that takes a buffer and a pointer to its length."""
    buffer, length = ctypes.create_string_buffer(capacity), ctypes.c_uint(capacity)
    return fill(buffer, ctypes.byref(length)), buffer.raw[: length.value]


def local_address(fd: int) -> bytes:
    return _filled_in(lambda *result: _getsockname(fd, *result), _LARGEST_ADDRESS)[1]


def peer_address(fd: int) -> bytes:
    return _filled_in(lambda *result: _getpeername(fd, *result), _LARGEST_ADDRESS)[1]


def family_of(address: bytes | memoryview) -> int:
    return int.from_bytes(address[:2], sys.byteorder)


def option_bytes(fd: int, level: int, option: int, size: int) -> bytes:
    return _filled_in(lambda *result: _getsockopt(fd, level, option, *result), size)[1]


def option(fd: int, level: int, name: int) -> int:
    return int.from_bytes(option_bytes(fd, level, name, 4), sys.byteorder, signed=True)


def set_option(fd: int, level: int, name: int, value: int | bytes) -> None:
    content = value if isinstance(value, bytes) else struct.pack("i", value)
    _setsockopt(fd, level, name, content, len(content))


def bind(fd: int, address: bytes) -> None:
    _bind(fd, address, len(address))


def connect(vm: Machine, fd: int, address: bytes) -> int:
    """1 once connected. A blocking socket is made non-blocking for the call, so that its wait can be woken."""
    if not os.get_blocking(fd):
        return _connect(fd, address, len(address)) + 1
    while True:
        os.set_blocking(fd, False)
        try:
            return _connect(fd, address, len(address)) + 1
        except BlockingIOError as error:
            if error.errno == errno.EINPROGRESS:
                break
        finally:
            os.set_blocking(fd, True)
        vm.threads.current().poll({}, _CONNECT_RETRY_SECONDS)  # a Unix-domain listener's queue is full
    wait_until_ready(vm, fd, select.POLLOUT)
    check_connection(fd)
    return 1


def check_connection(fd: int) -> None:
    """Raise the error, if any, that ended an attempt to connect."""
    if number := option(fd, socket.SOL_SOCKET, socket.SO_ERROR):
        raise OSError(number, os.strerror(number))


def accept(vm: Machine, listener: int, accepted: JavaObject) -> bytes:
    """Put the next connection in the FileDescriptor `accepted`, and give its peer's address."""
    while True:
        if must_wait(vm, listener):
            wait_until_ready(vm, listener, select.POLLIN)
        try:
            accepted.fd, address = _filled_in(
                lambda *result: open_descriptor(vm, _accept, listener, *result, socket.SOCK_CLOEXEC), _LARGEST_ADDRESS
            )
        except ConnectionAbortedError:
            continue
        return address
