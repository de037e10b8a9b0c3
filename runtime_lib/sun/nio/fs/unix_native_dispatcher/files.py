"""Opening, reading, linking and removing files. A path arrives as the address of a C string."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from pyjava.runtime_lib.descriptors import Handles, open_descriptor, read_into, release, write_from
from pyjava.runtime_lib.os_errors import to_system, unix_errors
from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.host.raw_memory import read_c_string, view

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine


natives = NativeClass("sun/nio/fs/UnixNativeDispatcher")

_AT_REMOVEDIR = 0x200


@natives.method("init()I")
def capabilities(vm: Machine) -> int:
    """Linux has all that the library asks about. The flags' values differ between releases."""
    fields = vm.classes.boot_class("sun/nio/fs/UnixNativeDispatcher").fields.values()
    return sum(field.value for field in fields if field.name.startswith("SUPPORTS_"))


@natives.method("strerror(I)[B")
def describe_error(vm: Machine, number: int) -> bytes:
    return to_system(os.strerror(number))


@natives.method("getcwd()[B")
def working_directory(vm: Machine) -> bytes:
    with unix_errors(vm):
        return os.getcwdb()


@natives.method("dup(I)I")
def duplicate(vm: Machine, fd: int) -> int:
    with unix_errors(vm):
        return open_descriptor(vm, os.dup, fd)


@natives.method("open0(JII)I")
def open_file(vm: Machine, path: int, flags: int, mode: int) -> int:
    with unix_errors(vm):
        return open_descriptor(vm, os.open, read_c_string(path), flags, mode)


@natives.method("openat0(IJII)I")
def open_in_directory(vm: Machine, directory: int, path: int, flags: int, mode: int) -> int:
    with unix_errors(vm):
        return open_descriptor(vm, lambda: os.open(read_c_string(path), flags, mode, dir_fd=directory))


@natives.method("close0(I)V")
def close(vm: Machine, fd: int) -> None:
    with unix_errors(vm):
        release(vm, fd)


@natives.method("read(IJI)I", "read0(IJI)I")
def read(vm: Machine, fd: int, address: int, length: int) -> int:
    with unix_errors(vm):
        return read_into(vm, fd, [view(address, length)])


@natives.method("write(IJI)I", "write0(IJI)I")
def write(vm: Machine, fd: int, address: int, length: int) -> int:
    with unix_errors(vm):
        return write_from(vm, fd, [view(address, length)])


@natives.method("link0(JJ)V")
def link(vm: Machine, existing: int, new: int) -> None:
    with unix_errors(vm):
        os.link(read_c_string(existing), read_c_string(new), follow_symlinks=False)


@natives.method("symlink0(JJ)V")
def symbolic_link(vm: Machine, target: int, path: int) -> None:
    with unix_errors(vm):
        os.symlink(read_c_string(target), read_c_string(path))


@natives.method("readlink0(J)[B")
def read_link(vm: Machine, path: int) -> bytes:
    with unix_errors(vm):
        return os.readlink(read_c_string(path))


@natives.method("realpath0(J)[B")
def real_path(vm: Machine, address: int) -> bytes:
    path = read_c_string(address)
    with unix_errors(vm):
        os.stat(path)  # fails as C's `realpath` would
        return os.path.realpath(path)


@natives.method("unlink0(J)V")
def unlink(vm: Machine, path: int) -> None:
    with unix_errors(vm):
        os.unlink(read_c_string(path))


@natives.method("unlinkat0(IJI)V")
def unlink_in_directory(vm: Machine, directory: int, path: int, flags: int) -> None:
    with unix_errors(vm):
        (os.rmdir if flags & _AT_REMOVEDIR else os.unlink)(read_c_string(path), dir_fd=directory)


@natives.method("mknod0(JIJ)V")
def make_node(vm: Machine, path: int, mode: int, device: int) -> None:
    with unix_errors(vm):
        os.mknod(read_c_string(path), mode, device)


@natives.method("rename0(JJ)V")
def rename(vm: Machine, source: int, target: int) -> None:
    with unix_errors(vm):
        os.rename(read_c_string(source), read_c_string(target))


@natives.method("renameat0(IJIJ)V")
def rename_in_directories(vm: Machine, source_directory: int, source: int, target_directory: int, target: int) -> None:
    with unix_errors(vm):
        os.rename(
            read_c_string(source), read_c_string(target), src_dir_fd=source_directory, dst_dir_fd=target_directory
        )


@natives.method("rewind(J)V")
def rewind(vm: Machine, stream: int) -> None:
    with unix_errors(vm):
        vm.state(Handles)[stream].seek(0)


@natives.method("getlinelen(J)I")
def next_line_length(vm: Machine, stream: int) -> int:
    with unix_errors(vm):
        return len(vm.state(Handles)[stream].readline()) or -1
