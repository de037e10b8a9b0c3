"""sun.nio.ch.SocketDispatcher: reading and writing stream sockets."""

from __future__ import annotations

from pyjava.runtime_lib.os_errors import os_errors_as
from pyjava.runtime_lib.registry import NativeClass
from pyjava.runtime_lib.sun.nio.ch.transfers import declare_reads, declare_writes
from pyjava.vm.heap.objects import Thrown

natives = NativeClass("sun/nio/ch/SocketDispatcher")


class read_errors(os_errors_as):
    __slots__ = ()

    def translate(self, error: OSError) -> Thrown:
        if isinstance(error, ConnectionResetError):
            return self.vm.exceptions.new("sun/net/ConnectionResetException", "Connection reset")
        return super().translate(error)


declare_reads(natives, read_errors)
declare_writes(natives)
