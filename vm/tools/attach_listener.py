"""The VM's side of the Attach API, in HotSpot's protocol, so that the JDK's own tools are its clients.

A client creates `.attach_pid<pid>` and sends SIGQUIT. The VM then listens on `/tmp/.java_pid<pid>`, for its own
user only. A request is five strings that each end in NUL: a version, a command and three arguments.
"""

from __future__ import annotations

import os
import socket
import struct
from contextlib import suppress
from select import POLLIN, POLLOUT
from typing import TYPE_CHECKING

from pyjava.vm.tools.operations import Refused, perform
from pyjava.vm.tools.perf_data import FOLDER, remove, socket_path

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

_REQUEST_STRINGS = 5
_MAX_REQUEST = 16 << 10
_CLIENT_TIMEOUT = 10.0
_CREDENTIALS = struct.Struct("iII")  # process, user, group
_FAILED, _BAD_VERSION = -1, 101


def start_if_requested(vm: Machine) -> bool:
    """Whether a SIGQUIT is a client's knock, and not a request for a thread dump."""
    for folder in (os.curdir, FOLDER):
        with suppress(OSError):
            if _is_trusted(os.stat(f"{folder}/.attach_pid{os.getpid()}").st_uid):
                return start_listener(vm)
    return False


def start_listener(vm: Machine) -> bool:
    """Whether it listens now."""
    if vm.options.flags.get("DisableAttachMechanism"):
        return False
    try:
        vm.state(AttachListener).start()
    except (OSError, RuntimeError):  # there is no socket or no thread to be had
        return False
    return True


def _is_trusted(user: int) -> bool:
    return user in (0, os.geteuid())


class AttachListener:
    def __init__(self, vm: Machine) -> None:
        self.vm = vm
        self.path = socket_path()
        self.server: socket.socket | None = None

    def start(self) -> None:
        if self.server and os.path.exists(self.path):
            return
        server = self.server = socket.socket(socket.AF_UNIX)
        # Clients take the name's existence to mean that it is ready, so it is prepared under another.
        unready = self.path + ".tmp"
        remove(unready)
        server.bind(unready)
        os.chmod(unready, 0o600)
        server.listen()
        os.rename(unready, self.path)
        self.vm.threads.start_service("Attach Listener", lambda: self._serve(server))

    def close(self) -> None:
        if self.server:
            self.server.close()
            if self.path == socket_path():  # and this is not a forked child
                remove(self.path)

    def _serve(self, server: socket.socket) -> None:
        thread = self.vm.threads.current()
        while True:
            if not thread.wait_for_descriptor(server.fileno(), POLLIN):
                continue
            with suppress(OSError), server.accept()[0] as client:  # a client that goes away is its own affair
                credentials = client.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size)
                if _is_trusted(_CREDENTIALS.unpack(credentials)[1]) and (request := self._read_request(client)):
                    self._send(client, *self._answer(*request))

    def _read_request(self, client: socket.socket) -> list[str] | None:
        received = b""
        while received.count(0) < _REQUEST_STRINGS:
            is_ready = self.vm.threads.current().wait_for_descriptor(client.fileno(), POLLIN, _CLIENT_TIMEOUT)
            more = client.recv(_MAX_REQUEST - len(received)) if is_ready else b""
            if not more:
                return None
            received += more
        return received.decode(errors="surrogateescape").split("\0")[:_REQUEST_STRINGS]

    def _answer(self, version: str, operation: str, *arguments: str) -> tuple[int, str]:
        if version != "1":
            return _BAD_VERSION, ""
        try:
            return 0, perform(self.vm, operation, list(arguments))
        except Refused as refusal:
            return _FAILED, str(refusal)

    def _send(self, client: socket.socket, status: int, reply: str) -> None:
        """However slowly the client reads: its output may go to a pager."""
        unsent = memoryview(f"{status}\n{reply}".encode(errors="replace"))
        while unsent:
            self.vm.threads.current().wait_for_descriptor(client.fileno(), POLLOUT)
            with suppress(BlockingIOError):
                unsent = unsent[client.send(unsent, socket.MSG_DONTWAIT | socket.MSG_NOSIGNAL) :]
