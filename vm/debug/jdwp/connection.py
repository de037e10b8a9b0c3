"""Packets to and from one debugger. The agent's thread reads, and any thread may write."""

from __future__ import annotations

import select
import socket
from _thread import RLock
from contextlib import suppress
from itertools import count
from struct import Struct
from typing import TYPE_CHECKING, NamedTuple

from pyjava.vm.debug.jdwp.transport import wait_for

if TYPE_CHECKING:
    from pyjava.vm.threads.java_thread import JavaThread

MAX_PACKET = 64 << 20
_HEADER = Struct(">IIBH")  # the length, the id, the flags, and a command with its set or else an error
_IS_REPLY = 0x80
_COMPOSITE_EVENT = 64 << 8 | 100
_CHUNK = 1 << 16
_PATIENCE_MILLISECONDS = 50


class BadPacket(Exception):
    """There is no telling where the next one starts."""


class Packet(NamedTuple):
    id: int
    command: tuple[int, int]  # its set, and its number in that
    data: bytes


class Connection:
    def __init__(self, peer: socket.socket, reader: JavaThread) -> None:
        self.socket = peer
        self.is_open = True
        self._reader = reader
        self._received, self._unsent = bytearray(), bytearray()
        self._writing = RLock()  # never held during a wait
        self._ids = count(1)

    def next_command(self) -> Packet | None:
        """None once the debugger has left."""
        while self._has_received(_HEADER.size):
            length, number, flags, command = _HEADER.unpack_from(self._received)
            if not _HEADER.size <= length <= MAX_PACKET:
                raise BadPacket(f"a packet of {length} bytes is not between {_HEADER.size} and {MAX_PACKET}")
            if not self._has_received(length):
                break
            data = bytes(self._received[_HEADER.size : length])
            del self._received[:length]
            if not flags & _IS_REPLY:  # events need none
                return Packet(number, divmod(command, 256), data)
        return None

    def _has_received(self, size: int) -> bool:
        while self.is_open and len(self._received) < size:
            wait_for(self._reader, self.socket, select.POLLIN)
            try:
                more = self.socket.recv(_CHUNK)
            except BlockingIOError:
                continue
            except OSError:
                return False
            if not more:
                return False
            self._received += more
        return self.is_open

    def reply(self, packet_id: int, error: int, data: bytes = b"") -> None:
        self._send(_HEADER.pack(_HEADER.size + len(data), packet_id, _IS_REPLY, error) + data)

    def send_events(self, data: bytes) -> None:
        self._send(_HEADER.pack(_HEADER.size + len(data), next(self._ids) % 2**31, 0, _COMPOSITE_EVENT) + data)

    def _send(self, packet: bytes) -> None:
        """A debugger that reads slowly slows the sender. One that is stopped half-way leaves the rest to the next."""
        with self._writing:
            self._unsent += packet
        while self.is_open and not self._reader.vm.threads.has_ended and not self._flush():
            with suppress(ValueError):  # it has been closed meanwhile
                poller = select.poll()
                poller.register(self.socket, select.POLLOUT)
                poller.poll(_PATIENCE_MILLISECONDS)

    def _flush(self) -> bool:
        with self._writing:
            try:
                del self._unsent[: self.socket.send(self._unsent, socket.MSG_NOSIGNAL)]
            except BlockingIOError:
                pass
            except OSError:
                self.hang_up()
            return not self._unsent

    def hang_up(self) -> None:
        """From any thread. This wakes the reader, which closes the socket."""
        self.is_open = False
        with suppress(OSError):
            self.socket.shutdown(socket.SHUT_RDWR)
