"""The VM's side of the Attach API, in HotSpot's protocol, so that the JDK's own tools are its clients.

A client creates `.attach_pid<pid>` and sends SIGQUIT. The VM then listens on `/tmp/.java_pid<pid>`, for its own
user only. A request is five strings that each end in NUL: a version, a command and three arguments.
"""

from __future__ import annotations

import os
import socket
import struct
from contextlib import suppress
from select import POLLIN
from typing import TYPE_CHECKING

from pyjava.vm.agents.starting import AgentFailure, AgentJar, BadAgentJar, append_to_class_path
from pyjava.vm.heap.objects import Thrown
from pyjava.vm.threads.dump import thread_dump

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

_FOLDER = "/tmp"  # clients look here, whatever java.io.tmpdir is
_REQUEST_STRINGS = 5
_MAX_REQUEST = 16 << 10
_CLIENT_TIMEOUT = 10.0
_CREDENTIALS = struct.Struct("iII")  # process, user, group
_FAILED, _BAD_VERSION = -1, 101
_BAD_JAR, _NOT_ON_CLASS_PATH, _START_FAILED = 100, 101, 102
_SERIALISERS = {
    "properties": "serializePropertiesToByteArray",
    "agentProperties": "serializeAgentPropertiesToByteArray",
}


def start_if_requested(vm: Machine) -> bool:
    """Whether a SIGQUIT is a client's knock, and not a request for a thread dump."""
    if vm.options.flags.get("DisableAttachMechanism"):
        return False
    for folder in (os.curdir, _FOLDER):
        with suppress(OSError):
            if _is_trusted(os.stat(f"{folder}/.attach_pid{os.getpid()}").st_uid):
                vm.state(AttachListener).start()
                return True
    return False


def _is_trusted(user: int) -> bool:
    return user in (0, os.geteuid())


class AttachListener:
    def __init__(self, vm: Machine) -> None:
        self.vm = vm
        self.path = f"{_FOLDER}/.java_pid{os.getpid()}"
        self.server: socket.socket | None = None

    def start(self) -> None:
        if self.server and os.path.exists(self.path):
            return
        server = self.server = socket.socket(socket.AF_UNIX)
        # Clients take the name's existence to mean that it is ready, so it is prepared under another.
        unready = self.path + ".tmp"
        with suppress(FileNotFoundError):
            os.unlink(unready)
        server.bind(unready)
        os.chmod(unready, 0o600)
        server.listen()
        os.rename(unready, self.path)
        self.vm.threads.start_service("Attach Listener", lambda: self._serve(server))

    def close(self) -> None:
        if self.server:
            self.server.close()
            with suppress(OSError):
                os.unlink(self.path)

    def _serve(self, server: socket.socket) -> None:
        thread = self.vm.threads.current()
        while True:
            if not thread.wait_for_descriptor(server.fileno(), POLLIN):
                continue
            with suppress(OSError), server.accept()[0] as client:  # a client that goes away is its own affair
                credentials = client.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size)
                if _is_trusted(_CREDENTIALS.unpack(credentials)[1]) and (request := self._read_request(client)):
                    status, reply = self._answer(*request)
                    client.settimeout(_CLIENT_TIMEOUT)
                    client.sendall(f"{status}\n{reply}".encode(errors="replace"))

    def _read_request(self, client: socket.socket) -> list[str] | None:
        received = b""
        while received.count(0) < _REQUEST_STRINGS:
            is_ready = self.vm.threads.current().wait_for_descriptor(client.fileno(), POLLIN, _CLIENT_TIMEOUT)
            more = client.recv(_MAX_REQUEST - len(received)) if is_ready else b""
            if not more:
                return None
            received += more
        return received.decode(errors="replace").split("\0")[:_REQUEST_STRINGS]

    def _answer(self, version: str, command: str, *arguments: str) -> tuple[int, str]:
        vm = self.vm
        if version != "1":
            return _BAD_VERSION, ""
        if command == "load":
            return self._load(arguments[0], arguments[2])
        if command in _SERIALISERS:
            return 0, str(vm.calls.static("jdk/internal/vm/VMSupport", f"{_SERIALISERS[command]}()[B").data, "latin-1")
        if command == "threaddump":
            return 0, thread_dump(vm)
        return _FAILED, f"Operation {command} not recognized!"

    def _load(self, library: str, argument: str) -> tuple[int, str]:
        is_enabled = self.vm.options.flags.get("EnableDynamicAgentLoading")
        if is_enabled is False:
            return (
                _FAILED,
                "Dynamic agent loading is not enabled. Use -XX:+EnableDynamicAgentLoading to launch target VM.",
            )
        if library != "instrument":
            return _FAILED, f"{library} was not loaded: pyjava cannot load native agents."
        path, equals, options = argument.partition("=")
        code = 0
        try:
            jar = AgentJar(self.vm, path, "Agent-Class")
            append_to_class_path(self.vm, path)
            jar.extend_boot_path()
            jar.start("Agentmain", options if equals else None, warns=is_enabled is None)
        except BadAgentJar:
            code = _BAD_JAR
        except Thrown:
            code = _NOT_ON_CLASS_PATH
        except AgentFailure:
            code = _START_FAILED
        return 0, f"return code: {code}\n"
