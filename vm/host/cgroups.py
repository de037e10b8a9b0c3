"""What the process's control groups allow it of memory, processors and threads, in either version of cgroups(7)."""

from __future__ import annotations

import os
from time import monotonic

OWN_PROCESS = b"/proc/self"
_QUOTA_LIFETIME = 0.02  # seconds; a container may be resized while it runs
_MOUNT_ESCAPES = ((b"\\040", b" "), (b"\\011", b"\t"), (b"\\012", b"\n"), (b"\\134", b"\\"))


class Container:
    """A group's limits bind the groups inside it, so the least one on the way to the root counts. None is no limit."""

    def __init__(self, is_supported: bool) -> None:
        groups, mounts = (_read(OWN_PROCESS, name) if is_supported else b"" for name in (b"cgroup", b"mountinfo"))
        self._mounts = [_Mount(line) for line in mounts.split(b"\n") if b" - cgroup" in line]
        self._groups = [line.split(b":", 2)[1:] for line in groups.split(b"\n") if line.count(b":") >= 2]
        self._processor_folders = self._folders_of(b"cpu")
        self._quota: int | None = None
        self._quota_expires = 0.0

    def memory_limit(self) -> int | None:
        folders = self._folders_of(b"memory")
        words = [
            _read(folder, name).strip() for folder in folders for name in (b"memory.max", b"memory.limit_in_bytes")
        ]
        if folders:  # version 1 also tells of the groups above those that are mounted
            words += _read(folders[0], b"memory.stat").partition(b"hierarchical_memory_limit ")[2].split()[:1]
        return min([int(word) for word in words if word.isdigit() and int(word)], default=None)

    def processor_quota(self) -> int | None:
        """In processors, rounded up."""
        if monotonic() >= self._quota_expires:
            self._quota = min(filter(None, map(_quota_in, self._processor_folders)), default=None)
            self._quota_expires = monotonic() + _QUOTA_LIFETIME
        return self._quota

    def task_limit(self) -> int | None:
        """Of threads and processes together."""
        words = [_read(folder, b"pids.max").strip() for folder in self._folders_of(b"pids")]
        return min([int(word) for word in words if word.isdigit()], default=None)

    def is_read_only(self) -> bool:
        """As container engines mount the groups, and hosts do not."""
        return bool(self._mounts) and all(mount.is_read_only for mount in self._mounts)

    def _folders_of(self, controller: bytes) -> list[bytes]:
        """The folder of the process's own group, and those above it. Version 2 has what version 1 has not taken."""
        paths = {name: path for names, path in self._groups for name in names.split(b",")}
        name = controller if controller in paths else b""
        candidates = [mount.folders_of(paths[name]) for mount in self._mounts if name in paths and name in mount.names]
        return max(candidates, key=len, default=[])


class _Mount:
    """A line of mountinfo, in proc(5)."""

    def __init__(self, line: bytes) -> None:
        own, _, file_system = line.partition(b" - ")
        root, point, options = own.split(b" ")[3:6]
        self._root, self._point = _unescaped(root).rstrip(b"/"), _unescaped(point)
        self.is_read_only = b"ro" in options.split(b",")
        self.names = [b""] if file_system.startswith(b"cgroup2 ") else file_system.rpartition(b" ")[2].split(b",")

    def folders_of(self, group: bytes) -> list[bytes]:
        """A container may see only its own group, under a path that is the host's."""
        steps = [step for step in group.removeprefix(self._root).split(b"/") if step]
        if b".." in steps or not (group + b"/").startswith(self._root + b"/"):
            steps = []
        return [os.path.join(self._point, *steps[:depth]) for depth in range(len(steps), -1, -1)]


def _quota_in(folder: bytes) -> int | None:
    words = _read(folder, b"cpu.max").split() or [
        _read(folder, name).strip() for name in (b"cpu.cfs_quota_us", b"cpu.cfs_period_us")
    ]
    numbers = [int(word) for word in words if word.isdigit()]  # no limit is "max" or -1
    return -(-numbers[0] // numbers[1]) if len(numbers) == 2 and numbers[1] else None


def _unescaped(path: bytes) -> bytes:
    for escape, character in _MOUNT_ESCAPES:
        path = path.replace(escape, character)
    return path


def _read(folder: bytes, name: bytes) -> bytes:
    try:
        with open(os.path.join(folder, name), "rb", buffering=0) as file:
            return file.read()
    except OSError:
        return b""
