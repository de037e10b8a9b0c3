"""The kernel's buffer of a socket, pipe or terminal: what it holds, and filling it without blocking.

The descriptor stays in blocking mode, which other threads and processes may rely on. What fits goes in one system call,
since a message that is cut up may wait for Nagle's algorithm, or be mixed with another writer's.
"""

from __future__ import annotations

import ctypes
import os
import struct
from select import PIPE_BUF

from pyjava.runtime_lib.libc import system_call

_MSG_DONTWAIT, _MSG_NOSIGNAL = 0x40, 0x4000  # importing `socket` would slow the start
_IOVEC, _MSGHDR = struct.Struct("PN"), struct.Struct("PIPNPNi0P")

_sendmsg = system_call("sendmsg", "ipi", "l")


def send_what_fits(fd: int, buffers: list[memoryview]) -> int:
    """To a socket. Raises `BlockingIOError` if it is full."""
    vector = bytearray().join([_IOVEC.pack(_address_of(buffer), len(buffer)) for buffer in buffers])
    message = _MSGHDR.pack(0, 0, _address_of(vector), len(buffers), 0, 0, 0)
    return _sendmsg(fd, message, _MSG_DONTWAIT | _MSG_NOSIGNAL)


def _address_of(buffer: memoryview | bytearray) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(buffer))


def write_what_fits(fd: int, buffers: list[memoryview], is_pipe: bool) -> int:
    """To a pipe or terminal that `poll` has found ready. That promises room for PIPE_BUF bytes."""
    room = PIPE_BUF
    if is_pipe and sum(map(len, buffers)) > room and not unread_byte_count(fd):
        from fcntl import F_GETPIPE_SZ, fcntl  # not on Hello World's path

        room = fcntl(fd, F_GETPIPE_SZ)
    pieces = []
    for buffer in buffers:
        pieces.append(buffer[:room])
        room -= len(pieces[-1])
    return os.writev(fd, pieces)


def without_first(count: int, buffers: list[memoryview]) -> list[memoryview]:
    """What is left after `count` bytes, with no empty buffer."""
    rest = []
    for buffer in buffers:
        if count < len(buffer):
            rest.append(buffer[count:])
        count = max(count - len(buffer), 0)
    return rest


def unread_byte_count(fd: int) -> int:
    """How much a pipe, socket or terminal has ready."""
    from fcntl import ioctl  # not on Hello World's path
    from termios import FIONREAD

    answer = bytearray(4)
    ioctl(fd, FIONREAD, answer)
    return memoryview(answer).cast("i")[0]
