"""Giving each VM its own instance of a library, since a library's statics hold references that are one VM's.

The first VM to load a library has the file itself, for the life of the process. Any other loads a copy. The dynamic
linker matches dependencies by name, so a copy has another name, and needs this VM's copies by their new names.
"""

from __future__ import annotations

import os
import shutil
from _thread import RLock
from binascii import b2a_base64
from contextlib import suppress
from itertools import count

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
        self._folders: dict[str, str] = {}  # for copies, by the folder of their originals
        self._pid = os.getpid()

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
            claims = (_owners.setdefault(key, (self._serial, path)) for key in (path, elf.file, *names))
            is_free = not copies and all(owner == self._serial for owner, _ in claims)
            instance = path if is_free else self._copy(elf, next(iter(names), os.path.basename(path)), copies)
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
        """The name of this VM's copy of a dependency. One that is found in the system's folders is shared."""
        if name == _HOTSPOT:
            self.map_hotspot()
        if name == _HOTSPOT or (name not in _owners and is_open(name)) or not (found := self._find(name, dependent)):
            return None
        elf = Elf(os.path.realpath(found))
        instance = self._instance_of(elf, name) if elf.is_library else elf.path
        if instance != elf.path or os.path.dirname(found) == self._home_folder:  # the linker might not look there
            _open_instance(instance, elf)
        return None if instance == elf.path else os.path.basename(instance)

    def _find(self, name: str, dependent: Elf) -> str | None:
        folders = [*dependent.folders, *filter(None, os.environ.get("LD_LIBRARY_PATH", "").split(":"))]
        folders += [self._home_folder] * (name == "libjava.so")  # which under HotSpot is always loaded
        found = self._named.get(name) or next(filter(os.path.isfile, (os.path.join(at, name) for at in folders)), None)
        if not found and name in _owners and not os.path.isfile(found := _owners[name][1]):
            raise CannotOpen(f"it needs {name}, which another VM in this process has loaded, and whose file is gone")
        return found

    def _copy(self, elf: Elf, name: str, copies: dict[str, str]) -> str:
        """A mark replaces the first three letters of each name, so nothing moves in the file."""
        if find_symbol(EVERY_LIBRARY, "malloc") != find_symbol(open_library("libc.so.6"), "malloc"):
            raise CannotOpen(f"{_TAKEN}, and a copy would not use the malloc that this process has preloaded")
        mark = b2a_base64(next(_copy_numbers).to_bytes(3))[1:4].replace(b"/", b"_")
        marks = {elf.needed[needed]: os.fsencode(copy)[: len(mark)] for needed, copy in copies.items()}
        for offset, letters in (marks | dict.fromkeys(elf.soname.values(), mark)).items():
            elf.data[offset : offset + len(letters)] = letters
        elf.unshare_symbols()
        try:
            folder = self._folder_like(os.path.dirname(elf.path))
            with open(path := os.path.join(folder, os.fsdecode(mark + os.fsencode(name)[len(mark) :])), "xb") as file:
                file.write(elf.data)
        except OSError as error:
            raise CannotOpen(f"{_TAKEN}, and a copy cannot be made: {error}") from None
        return path

    def _folder_like(self, original: str) -> str:
        """It has links to the libraries beside the original, for which the copy may look beside itself."""
        from tempfile import mkdtemp  # which is slow to import

        if original not in self._folders:
            folder = self._folders[original] = mkdtemp(prefix="pyjava-libraries-")
            for name in (each for each in os.listdir(original) if ".so" in each):
                os.symlink(os.path.join(original, name), os.path.join(folder, name))
        return self._folders[original]

    def close(self) -> None:
        for folder in self._folders.values() if os.getpid() == self._pid else ():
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
