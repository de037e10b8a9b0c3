"""sun.nio.ch.UnixAsynchronousSocketChannelImpl."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.runtime_lib import sockets
from pyjava.runtime_lib.registry import NativeClass

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine


natives = NativeClass("sun/nio/ch/UnixAsynchronousSocketChannelImpl")


@natives.method("checkConnect(I)V")
def check_connection(vm: Machine, fd: int) -> None:
    with sockets.socket_errors(vm):
        sockets.check_connection(fd)
