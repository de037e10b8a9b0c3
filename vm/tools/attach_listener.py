"""The VM's side of the Attach API, in HotSpot's protocol, so that the JDK's own tools are its clients.

A client creates `.attach_pid<pid>` and sends SIGQUIT. The VM then listens on `/tmp/.java_pid<pid>`, for its own
user only. A request is five strings that each end in NUL: a version, a command and three arguments.
"""

from __future__ import annotations

import os
import socket
import struct
from contextlib import suppress
from errno import EAGAIN
from select import POLLIN, POLLOUT
from typing import TYPE_CHECKING

from pyjava.vm.tools.operations import Refused, perform
from pyjava.vm.tools.perf_data import FOLDER, remove, socket_path

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

_REQUEST_STRINGS = 5
_MAX_REQUEST = 16 << 10
_CLIENT_TIMEOUT, _RETRY_SECONDS = 10.0, 0.1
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


def _is_served(path: str) -> bool:
    with socket.socket(socket.AF_UNIX, socket.SOCK_STREAM | socket.SOCK_NONBLOCK) as client:
        return client.connect_ex(path) in (0, EAGAIN)


class AttachListener:
    def __init__(self, vm: Machine) -> None:
        self.vm = vm
        self._server: socket.socket | None = None
        self._path = ""  # in a forked child, its parent's

    def start(self) -> None:
        """Also after something has cleared /tmp. The first VM of a process to ask has the socket until it ends."""
        path = socket_path()
        if self._path == path and os.path.exists(path):
            return
        if _is_served(path):
            raise FileExistsError(path)
        self.close()
        # Clients take the name's existence to mean that it is ready, so it is prepared under another.
        server, unready = socket.socket(socket.AF_UNIX), f"{path}.tmp"
        try:
            remove(unready)
            server.bind(unready)
            os.chmod(unready, 0o600)
            server.listen()
            os.rename(unready, path)
            self._server, self._path = server, path
            self.vm.threads.start_service("Attach Listener", lambda: self._serve(server))
        except (OSError, RuntimeError):
            remove(unready)
            self.close()
            server.close()
            raise

    def close(self) -> None:
        server, self._server = self._server, None
        if server and self._path == socket_path():
            remove(self._path)
            with suppress(OSError):
                server.shutdown(socket.SHUT_RDWR)  # which wakes its thread, to close it
        elif server:  # the parent of this forked child still listens
            server.close()
        self._path = ""

    def _serve(self, server: socket.socket) -> None:
        thread = self.vm.threads.current()
        with server:
            while self._server is server:
                try:
                    thread.wait_for_descriptor(server.fileno(), POLLIN)
                    client = server.accept()[0]
                except OSError:  # there may be no descriptor to be had just now
                    thread.block(_RETRY_SECONDS)
                    continue
                with suppress(OSError), client:  # a client that goes away is its own affair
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
