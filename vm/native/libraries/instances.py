"""Giving each VM its own instance of a library, since a library's statics hold references that are one VM's.

The first VM to load a library has the file itself, for the life of the process. Any other loads a copy. The dynamic
linker matches dependencies by name, so a copy has another soname, and needs this VM's copies by theirs.
"""

from __future__ import annotations

import os
import shutil
from _thread import RLock
from binascii import b2a_base64
from contextlib import suppress
from itertools import count
from weakref import finalize

from pyjava.vm.host.locks import hold_across_forks
from pyjava.vm.native.libraries.dynamic_linker import (
    EVERY_LIBRARY,
    CannotOpen,
    find_symbol,
    is_open,
    open_library,
    rebind,
)
from pyjava.vm.native.libraries.elf import Elf

_HOTSPOT = "libjvm.so"
_TAKEN = "another VM in this process has loaded it"

_lock = RLock()
hold_across_forks(_lock)
# By each thing by which the linker knows a library: the serial of the `Instances` that has it, and its path.
_owners: dict[object, tuple[int, str]] = {}
_serials, _copy_numbers = count(), count()
originals: dict[str, str] = {}  # by the path of their instance, the libraries that any VM has


class Instances:
    def __init__(self, java_home: str) -> None:
        self._home_folder = os.path.join(java_home, "lib")
        self._serial = next(_serials)
        self._instances: dict[object, str] = {}  # by path and file
        self._named: dict[str, str] = {}  # the real path of each library, by the name that others need it by
        self._marks: dict[str, bytes] = {}  # by the path of each copy, what its names start with
        folders: list[str] = []
        self._folders, self.remove_copies = folders, finalize(self, _remove, folders, os.getpid())

    def open(self, elf: Elf) -> int:
        with _lock:
            instance = self._instance_of(elf, None) if elf.is_library else elf.path
        try:
            return _open_instance(instance, elf)
        except CannotOpen:
            self._give_up(elf)
            raise

    def map_hotspot(self, mode: int = os.RTLD_LOCAL) -> None:
        """Libraries need it and do not say where it is. No HotSpot is ever started."""
        with suppress(CannotOpen):  # the library's own failure then names it
            open_library(os.path.join(self._home_folder, "server", _HOTSPOT), mode)

    def _instance_of(self, elf: Elf, alias: str | None) -> str:
        """The file that this VM is to open."""
        path, names = elf.path, list(filter(None, (alias, *elf.soname)))
        if instance := self._instances.get((path, elf.file)):
            return instance
        if elf.file not in _owners and is_open(path) and not (elf.mentions("Java_") or elf.mentions("JNI_OnLoad")):
            return path  # the process's own, such as the C library
        self._instances[path, elf.file] = path  # for dependencies that need it in turn
        try:
            copies = {name: copy for name in elf.needed if (copy := self._copy_needed_as(name, elf))}
            keys = (path, elf.file, *names, *elf.unique_symbols())
            if copies or any(_owners[key][0] != self._serial for key in keys if key in _owners):
                instance = self._copy(elf, copies)
            else:
                instance = path
                _owners.update({key: (self._serial, path) for key in keys if key not in _owners})
        except BaseException:
            self._give_up(elf)
            raise
        self._instances[path, elf.file], originals[instance] = instance, path
        self._named.update({name: self._named.get(name, path) for name in names})
        return instance

    def _give_up(self, elf: Elf) -> None:
        with _lock:
            self._instances.pop((elf.path, elf.file), None)
            for key in [key for key, claim in _owners.items() if claim == (self._serial, elf.path)]:
                del _owners[key]

    def _copy_needed_as(self, name: str, dependent: Elf) -> str | None:
        """This VM's copy of a dependency. One that is found in the system's folders is shared."""
        if name == _HOTSPOT:
            self.map_hotspot()
        if name == _HOTSPOT or (name not in _owners and is_open(name)) or not (found := self._find(name, dependent)):
            return None
        elf = Elf(os.path.realpath(found))
        instance = self._instance_of(elf, name) if elf.is_library else elf.path
        if instance != elf.path or os.path.dirname(found) == self._home_folder:  # the linker might not look there
            _open_instance(instance, elf)
        return None if instance == elf.path else instance

    def _find(self, name: str, dependent: Elf) -> str | None:
        folders = [*dependent.folders, *filter(None, os.environ.get("LD_LIBRARY_PATH", "").split(":"))]
        folders += [self._home_folder] * (name == "libjava.so")  # which under HotSpot is always loaded
        found = self._named.get(name) or next(filter(os.path.isfile, (os.path.join(at, name) for at in folders)), None)
        if not found and name in _owners and not os.path.isfile(found := _owners[name][1]):
            raise CannotOpen(f"it needs {name}, which another VM in this process has loaded, and whose file is gone")
        return found

    def _copy(self, elf: Elf, copies: dict[str, str]) -> str:
        """A mark replaces the first three letters of each name, so nothing moves in the file."""
        if find_symbol(EVERY_LIBRARY, "malloc") != find_symbol(open_library("libc.so.6"), "malloc"):
            raise CannotOpen(f"{_TAKEN}, and a copy would not use the malloc that this process has preloaded")
        mark = b2a_base64(next(_copy_numbers).to_bytes(3))[1:4].replace(b"/", b"_")
        marks = {elf.needed[name]: self._marks[copy] for name, copy in copies.items()}
        for offset, letters in (marks | dict.fromkeys(elf.soname.values(), mark)).items():
            elf.data[offset : offset + len(letters)] = letters
        elf.unshare_symbols()
        # A dependency with no soname is found by the name of its file.
        links = {os.path.basename(elf.text_at(elf.needed[name])): copy for name, copy in copies.items()}
        try:
            path = self._place_for(elf.path, links)
            with open(path, "xb") as file:
                file.write(elf.data)
        except OSError as error:
            raise CannotOpen(f"{_TAKEN}, and a copy cannot be made: {error}") from None
        self._marks[path] = mark
        return path

    def _place_for(self, original: str, links: dict[str, str]) -> str:
        """A library may read its own name, and look for others beside itself."""
        from tempfile import mkdtemp  # which is slow to import

        self._folders.append(folder := mkdtemp(prefix="pyjava-"))
        home, own_name = os.path.split(original)
        neighbours = {name: os.path.join(home, name) for name in os.listdir(home) if ".so" in name and name != own_name}
        for name, target in (neighbours | links).items():
            os.symlink(target, os.path.join(folder, name))
        return os.path.join(folder, own_name)


def _remove(folders: list[str], maker: int) -> None:
    """At the VM's end or Python's, but not at a forked child's."""
    for folder in folders if os.getpid() == maker else ():
        shutil.rmtree(folder, ignore_errors=True)


def _open_instance(path: str, original: Elf) -> int:
    """A copy prefers its own symbols and its dependencies', since the original's may have been made global."""
    if path == original.path:
        return open_library(path)
    try:
        handle = open_library(path, os.RTLD_DEEPBIND)
    except CannotOpen as error:
        raise CannotOpen(f"{_TAKEN}, and a copy did not load: {error}") from None
    for name in ("environ", "__environ"):  # of which an executable has the live one, and the C library a dead one
        rebind(handle, original.places_of_import(name), find_symbol(EVERY_LIBRARY, name))
    return handle
