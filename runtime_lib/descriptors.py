"""The file descriptors that a VM holds, and reads and writes on them that never block beyond waking."""

from __future__ import annotations

import os
from collections.abc import Callable
from itertools import count
from select import POLLIN, POLLOUT
from stat import S_IFBLK, S_IFCHR, S_IFDIR, S_IFIFO, S_IFMT, S_IFREG, S_IFSOCK
from typing import TYPE_CHECKING, Any, TypeVar

from pyjava.runtime_lib.stream_buffers import send_what_fits, without_first, write_what_fits
from pyjava.vm.host.descriptor_limit import check_room_for

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

Created = TypeVar("Created")


class Descriptors:
    """A VM shares its process, so it has to close for itself what an exiting `java` leaves to the system."""

    def __init__(self, vm: Machine) -> None:
        self._owned: set[int] = set()
        self._kinds: dict[int, int] = {}
        self._claims: list[int] = []  # how many descriptors each thread that is opening some will take
        self._in_use: list[int] = []  # once for each transfer that may be waiting
        self._closed_in_use: dict[int, bool] = {}
        self._standard_streams = vm.options.standard_streams
        self._owns_process = vm.options.owns_process
        self.sinks = dict(vm.options.sinks)

    def with_room(self, count: int, create: Callable[..., Created], *arguments: Any) -> Created:
        """Call what takes `count` descriptors. It is refused beforehand, since `open` and `accept` cannot be undone."""
        self._claims.append(count)
        try:
            check_room_for(sum(self._claims))
            return create(*arguments)
        finally:
            self._claims.remove(count)

    def adopt(self, fd: int) -> int:
        self._owned.add(fd)
        self._kinds.pop(fd, None)
        return fd

    def keeping_open(self, fd: int, transfer: Callable[..., int], *arguments: Any) -> int:
        """A blocked `read` or `write` keeps its file when another thread closes the stream. So must a wait for one."""
        self._in_use.append(fd)
        try:
            return transfer(*arguments)
        finally:
            self._in_use.remove(fd)
            self._finish_release(fd)

    def release(self, fd: int) -> None:
        self._closed_in_use[fd] = True
        self._finish_release(fd)

    def _finish_release(self, fd: int) -> None:
        if fd not in self._in_use and self._closed_in_use.pop(fd, False):
            self._close(fd)

    def _close(self, fd: int) -> None:
        self._kinds.pop(fd, None)
        if fd in self._owned or fd not in self._standard_streams:
            self._owned.discard(fd)
            os.close(fd)
        elif self._owns_process:
            # The other end sees the stream close, but no file opened later can take its number.
            null = os.open(os.devnull, os.O_WRONLY)
            os.dup2(null, fd)
            os.close(null)

    def replace(self, fd: int, replacement: int) -> None:
        """Make the number `fd` stand for another open file. A host program's own streams are left alone."""
        if fd in self._owned or self._owns_process:
            os.dup2(replacement, fd, inheritable=fd in self._standard_streams)
            self._kinds.pop(fd, None)

    def kind_of(self, fd: int) -> int:
        """The file type in its mode."""
        if (kind := self._kinds.get(fd)) is None:
            kind = self._kinds[fd] = S_IFMT(os.fstat(fd).st_mode)
        return kind

    def can_block(self, fd: int) -> bool:
        """Whether it is a pipe, socket or terminal, where a transfer may wait for another process."""
        return self.kind_of(fd) not in (S_IFREG, S_IFBLK, S_IFDIR)

    def close(self) -> None:
        while self._owned:
            fd = self._owned.pop()
            os.closerange(fd, fd + 1)  # unlike `close`, it reports no error


class Handles(dict[int, Any]):
    """Python objects that the library knows by a number, where C gives it a pointer."""

    def __init__(self, vm: Machine) -> None:
        self._numbers = count(1)

    def add(self, target: object) -> int:
        number = next(self._numbers)
        self[number] = target
        return number

    def close(self) -> None:
        for target in self.values():
            if hasattr(target, "close"):
                target.close()
        self.clear()


def open_descriptor(vm: Machine, create: Callable[..., int], *arguments: Any) -> int:
    """Every descriptor that Java keeps comes from here or from `open_pair`, which leave the VM its spare ones."""
    descriptors = vm.state(Descriptors)
    return descriptors.adopt(descriptors.with_room(1, create, *arguments))


def open_pair(vm: Machine, create: Callable[..., tuple[int, int]], *arguments: Any) -> tuple[int, int]:
    descriptors = vm.state(Descriptors)
    first, second = descriptors.with_room(2, create, *arguments)
    return descriptors.adopt(first), descriptors.adopt(second)


def release(vm: Machine, fd: int) -> None:
    vm.state(Descriptors).release(fd)


def standard_stream(vm: Machine, fd: int) -> int:
    """The descriptor that this VM means by 0, 1 or 2. Any other number is itself."""
    return vm.options.standard_streams[fd] if 0 <= fd <= 2 else fd


def socket_pair() -> tuple[int, int]:
    from socket import socketpair  # not on Hello World's path

    first, second = socketpair()
    return first.detach(), second.detach()


def must_wait(vm: Machine, fd: int) -> bool:
    return vm.state(Descriptors).can_block(fd) and os.get_blocking(fd)


def wait_until_ready(vm: Machine, fd: int, events: int) -> None:
    """Raises `InterruptedError` where a signal would cut C's blocking call short."""
    thread = vm.threads.current()
    while not thread.wait_for_descriptor(fd, events):
        pass


def read_into(vm: Machine, fd: int, buffers: list[memoryview]) -> int:
    """What `readv` does."""
    if must_wait(vm, fd):
        if (seconds := _terminal_timeout(vm, fd)) is None:
            wait_until_ready(vm, fd, POLLIN)
        elif not vm.threads.current().wait_for_descriptor(fd, POLLIN, seconds):
            return 0
    return os.readv(fd, buffers)


def _terminal_timeout(vm: Machine, fd: int) -> float | None:
    """Line editors set VMIN to 0, so that a read gives up after VTIME tenths of a second."""
    if vm.state(Descriptors).kind_of(fd) != S_IFCHR or not os.isatty(fd):
        return None
    from termios import ICANON, VMIN, VTIME, tcgetattr  # not on Hello World's path

    *_, modes, _, _, characters = tcgetattr(fd)
    return None if modes & ICANON or characters[VMIN] else characters[VTIME] / 10


def write_from(vm: Machine, fd: int, buffers: list[memoryview]) -> int:
    """What `writev` does: on a blocking descriptor it writes everything, unless it is interrupted."""
    if not must_wait(vm, fd):
        return os.writev(fd, buffers)
    kind, total, buffers = vm.state(Descriptors).kind_of(fd), 0, without_first(0, buffers)
    try:
        while buffers:
            written = _write_some(vm, fd, kind, buffers)
            total += written
            buffers = without_first(written, buffers)
    except InterruptedError:
        if not total:
            raise
    return total


def _write_some(vm: Machine, fd: int, kind: int, buffers: list[memoryview]) -> int:
    while kind == S_IFSOCK:
        try:
            return send_what_fits(fd, buffers)
        except BlockingIOError:
            wait_until_ready(vm, fd, POLLOUT)
    wait_until_ready(vm, fd, POLLOUT)
    return write_what_fits(fd, buffers, is_pipe=kind == S_IFIFO)
