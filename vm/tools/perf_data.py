"""`/tmp/hsperfdata_<user>/<pid>`, by which `jps` and `jcmd` find a VM. It has the counters that never change.

Anyone can write to /tmp, so the folder must be the user's alone, and no link is followed. The file is locked for
as long as the VM lives, since a process of another container can share /tmp and have the same number.
"""

from __future__ import annotations

import ctypes
import os
import pwd
import sys
from struct import Struct
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

FOLDER = "/tmp"  # tools look here, whatever java.io.tmpdir is

# The magic number, byte order, version, readiness, bytes used, overflow, time of change, first entry, and entries.
_PROLOGUE = Struct("=4sBBB?iiqii")
# Its size, name's offset, value's length, type, whether it is supported, unit, variability, and value's offset.
_ENTRY = Struct("=iiic?BBi")
_MAGIC, _VERSION = b"\xca\xfe\xc0\xc0", (2, 0)
_TEXT_UNIT, _CONSTANT = 5, 1
_LONGEST_TEXT = 1024  # as in HotSpot
_ALIGNMENT = 8
_LOCK_AT_ONCE = 2 | 4  # LOCK_EX and LOCK_NB
_WRITABLE_BY_OTHERS = 0o022
_PLAIN_FILE = os.O_NOFOLLOW | os.O_NONBLOCK

_flock = ctypes.CDLL(None)["flock"]  # `fcntl` would be one more library to load at every start


def socket_path() -> str:
    """Of the attach listener."""
    return f"{FOLDER}/.java_pid{os.getpid()}"


def remove(path: str, folder: int | None = None) -> None:
    try:  # noqa: SIM105 (contextlib would slow the start)
        os.unlink(path, dir_fd=folder)
    except OSError:
        pass


class PerfData:
    def __init__(self, vm: Machine) -> None:
        self.vm = vm
        self._published: tuple[int, str, int] | None = None  # by which process, where, and the locked descriptor

    def publish(self, is_attachable: bool) -> None:
        """A program runs just as well unlisted, so a failure is silent."""
        if self.vm.options.flags.get("PerfDisableSharedMem"):
            return
        try:
            path = f"{FOLDER}/hsperfdata_{pwd.getpwuid(os.geteuid()).pw_name}"
            descriptor = create_file(path, encode(self._counters(is_attachable)))
        except (OSError, KeyError):
            return
        self._published = os.getpid(), f"{path}/{os.getpid()}", descriptor

    def close(self) -> None:
        if self._published:
            (process, path, descriptor), self._published = self._published, None
            if process == os.getpid():  # and not a forked child
                remove(path)
            os.close(descriptor)

    def _counters(self, is_attachable: bool) -> dict[str, str]:
        options = self.vm.options
        return {
            "sun.rt.javaCommand": options.properties.get("sun.java.command", ""),
            "java.rt.vmArgs": " ".join(options.arguments),
            "java.rt.vmFlags": "",
            "sun.rt.jvmCapabilities": str(int(is_attachable)).ljust(64, "0"),
            "java.property.java.vm.name": "pyjava",
            "java.property.java.home": self.vm.home.path,
            "java.property.java.class.path": options.properties.get("java.class.path", ""),
        }


def encode(counters: dict[str, str]) -> bytes:
    entries = b""
    for name, text in counters.items():
        label, value = f"{name}\0".encode(), text.encode(errors="replace")[:_LONGEST_TEXT] + b"\0"
        size = _ENTRY.size + len(label) + len(value)
        size += -size % _ALIGNMENT
        head = _ENTRY.pack(size, _ENTRY.size, len(value), b"B", True, _TEXT_UNIT, _CONSTANT, _ENTRY.size + len(label))
        entries += (head + label + value).ljust(size, b"\0")
    used = _PROLOGUE.size + len(entries)
    order = sys.byteorder == "little"
    prologue = _PROLOGUE.pack(_MAGIC, order, *_VERSION, True, used, 0, 0, _PROLOGUE.size, len(counters))
    return prologue + entries + bytes(-used % os.sysconf("SC_PAGE_SIZE"))  # readers refuse a part of a page


def create_file(path: str, content: bytes) -> int:
    """This process's file in that folder. Gives the descriptor that holds its lock."""
    if not os.path.lexists(path):
        try:  # noqa: SIM105
            os.mkdir(path, 0o755)
        except FileExistsError:  # another VM has just made it
            pass
    folder, name = os.open(path, os.O_DIRECTORY | os.O_NOFOLLOW), str(os.getpid())
    try:
        status = os.fstat(folder)
        if status.st_uid != os.geteuid() or status.st_mode & _WRITABLE_BY_OTHERS:
            raise PermissionError(path)
        _remove_stale_files(folder)
        descriptor = os.open(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600, dir_fd=folder)
        try:
            if _flock(descriptor, _LOCK_AT_ONCE) or os.write(descriptor, content) < len(content):
                raise OSError(name)
        except OSError:
            remove(name, folder)
            os.close(descriptor)
            raise
        return descriptor
    finally:
        os.close(folder)


def _remove_stale_files(folder: int) -> None:
    """Those of VMs that were killed: no process has the number, and none the lock."""
    for name in os.listdir(folder):
        if name.isdecimal() and (name == str(os.getpid()) or not _is_running(int(name))):
            try:
                descriptor = os.open(name, _PLAIN_FILE, dir_fd=folder)
            except OSError:
                continue
            if not _flock(descriptor, _LOCK_AT_ONCE):
                remove(name, folder)
            os.close(descriptor)


def _is_running(process: int) -> bool:
    try:
        os.getpgid(process)
    except (ProcessLookupError, OverflowError):
        return False
    return True
