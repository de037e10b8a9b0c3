"""sun.nio.ch.PollSelectorImpl, the selector that a program can ask for in place of epoll's."""

from __future__ import annotations

import struct
from typing import TYPE_CHECKING

from pyjava.runtime_lib.os_errors import os_errors_as
from pyjava.runtime_lib.registry import NativeClass
from pyjava.runtime_lib.sun.nio.ch.transfers import status_of
from pyjava.vm.host.raw_memory import view

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine


natives = NativeClass("sun/nio/ch/PollSelectorImpl")

_POLLFD = struct.Struct("ihh")


@natives.method("poll(JII)I")
def poll(vm: Machine, address: int, count: int, milliseconds: int) -> int:
    def wait() -> int:
        entries = view(address, count * _POLLFD.size)
        wanted = {fd: events for fd, events, _ in _POLLFD.iter_unpack(entries)}
        ready = vm.threads.current().poll(wanted, None if milliseconds < 0 else milliseconds / 1000)
        entries[:] = b"".join(_POLLFD.pack(fd, events, ready.get(fd, 0)) for fd, events in wanted.items())
        return len(ready)

    return status_of(os_errors_as(vm), wait)
