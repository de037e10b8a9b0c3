"""Making, removing and listing directories."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from pyjava.runtime_lib.descriptors import Descriptors, Handles, open_descriptor, release
from pyjava.runtime_lib.os_errors import unix_errors
from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.host.raw_memory import read_c_string

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine


natives = NativeClass("sun/nio/fs/UnixNativeDispatcher")


class Listing:
    """C's DIR, which owns the descriptor that it lists."""

    def __init__(self, fd: int) -> None:
        self.fd = fd
        self.entries = os.scandir(fd)

    def close(self) -> None:
        self.entries.close()


@natives.method("mkdir0(JI)V")
def make_directory(vm: Machine, path: int, mode: int) -> None:
    with unix_errors(vm):
        os.mkdir(read_c_string(path), mode)


@natives.method("rmdir0(J)V")
def remove_directory(vm: Machine, path: int) -> None:
    with unix_errors(vm):
        os.rmdir(read_c_string(path))


@natives.method("opendir0(J)J")
def open_listing(vm: Machine, path: int) -> int:
    with unix_errors(vm):
        fd = open_descriptor(vm, os.open, read_c_string(path), os.O_RDONLY | os.O_DIRECTORY)
        try:
            return _new_listing(vm, fd)
        except OSError:
            release(vm, fd)
            raise


@natives.method("fdopendir(I)J")
def list_descriptor(vm: Machine, fd: int) -> int:
    with unix_errors(vm):
        return _new_listing(vm, fd)


def _new_listing(vm: Machine, fd: int) -> int:
    return vm.state(Handles).add(vm.state(Descriptors).with_room(1, Listing, fd))  # `scandir` takes a copy


@natives.method("readdir(J)[B", "readdir0(J)[B")
def next_name(vm: Machine, handle: int) -> bytes | None:
    with unix_errors(vm):
        entry = next(vm.state(Handles)[handle].entries, None)
    return os.fsencode(entry.name) if entry else None


@natives.method("closedir(J)V")
def close_listing(vm: Machine, handle: int) -> None:
    listing = vm.state(Handles).pop(handle)
    listing.close()
    with unix_errors(vm):
        release(vm, listing.fd)
