"""Giving each VM its own instance of a library, since a library's statics hold references that are one VM's.

The first VM to ask for a library loads the file itself, and keeps it for the life of the process. Any other loads a
copy. The dynamic linker matches dependencies by name, so a copy has another name, as have the copies that it needs.
"""

from __future__ import annotations

import os
import shutil
import tempfile
from base64 import urlsafe_b64encode
from itertools import count

from pyjava.vm.native.libraries.dynamic_linker import (
    EVERY_LIBRARY,
    CannotOpen,
    find_symbol,
    is_open,
    open_library,
    rebind,
)
from pyjava.vm.native.libraries.elf import Elf

HOTSPOT = "libjvm.so"
_TAKEN = "another VM in this process has loaded it"

# By each thing by which the linker knows a library: the serial of the `Instances` that has it, and its path.
_owners: dict[object, tuple[int, str]] = {}
_serials, _copy_numbers = count(), count()
originals: dict[str, str] = {}  # by the path of their instance, the libraries that any VM has


class Instances:
    def __init__(self) -> None:
        self._serial = next(_serials)
        self._instances: dict[object, str] = {}  # by file
        self._named: dict[str, str] = {}  # the real path of each library, by the name that others need it by
        self._folders: dict[str, str] = {}  # for copies, by the folder of their originals
        self._pid = os.getpid()

    def instance_of(self, elf: Elf, alias: str | None = None) -> str:
        """The file that this VM is to open."""
        path, status = elf.path, os.stat(elf.path)
        file, names = (status.st_dev, status.st_ino), list(filter(None, (alias, *elf.soname)))
        if instance := self._instances.get((path, file)):
            return instance
        if file not in _owners and is_open(path) and not (elf.mentions("Java_") or elf.mentions("JNI_OnLoad")):
            return path  # the process's own, such as the C library
        self._instances[path, file] = path  # for dependencies that need it in turn
        try:
            copies = {name: copy for name in elf.needed if (copy := self._copy_needed_as(name, elf))}
            claims = (_owners.setdefault(key, (self._serial, path)) for key in (path, file, *names))
            is_free = not copies and all(owner == self._serial for owner, _ in claims)
            instance = self._instances[path, file] = path if is_free else self._copy(elf, copies)
        except BaseException:
            del self._instances[path, file]
            raise
        self._named.update({name: self._named.get(name, path) for name in names})
        originals[instance] = path
        return instance

    def _copy_needed_as(self, name: str, dependent: Elf) -> str | None:
        """The name of this VM's copy of a dependency. One that is found in the system's folders is shared."""
        if name == HOTSPOT or (name not in _owners and is_open(name)):
            return None
        folders = (*dependent.folders, *filter(None, os.environ.get("LD_LIBRARY_PATH", "").split(":")))
        found = self._named.get(name) or next(filter(os.path.isfile, (os.path.join(at, name) for at in folders)), None)
        if not found:
            if name not in _owners:
                return None
            if not os.path.isfile(found := _owners[name][1]):
                raise CannotOpen(
                    f"it needs {name}, which another VM in this process has loaded, and whose file is gone"
                )
        elf = Elf(os.path.realpath(found))
        if (instance := self.instance_of(elf, name)) == elf.path:
            return None
        open_copy(instance, elf)
        return os.path.basename(instance)

    def _copy(self, elf: Elf, copies: dict[str, str]) -> str:
        """A new name replaces the first letters of the old, so nothing moves in the file."""
        mark = urlsafe_b64encode(next(_copy_numbers).to_bytes(3))[1:]
        name = os.fsencode(next(iter(elf.soname), os.path.basename(elf.path)))
        if find_symbol(EVERY_LIBRARY, "malloc") != find_symbol(open_library("libc.so.6"), "malloc"):
            raise CannotOpen(f"{_TAKEN}, and a copy would not use the malloc that this process has preloaded")
        try:
            for offset in elf.soname.values():
                elf.data[offset : offset + len(mark)] = mark
            for needed, copy in copies.items():
                elf.data[elf.needed[needed] : elf.needed[needed] + len(mark)] = os.fsencode(copy)[: len(mark)]
            elf.unshare_symbols()
            path = os.path.join(self._folder_like(os.path.dirname(elf.path)), os.fsdecode(mark + name[len(mark) :]))
            with open(path, "xb") as file:
                file.write(elf.data)
        except OSError as error:
            raise CannotOpen(f"{_TAKEN}, and a copy cannot be made: {error}") from None
        return path

    def _folder_like(self, original: str) -> str:
        """It has links to the original's neighbours, for which a library may look beside itself."""
        if original not in self._folders:
            folder = self._folders[original] = tempfile.mkdtemp(prefix="pyjava-libraries-")
            for name in os.listdir(original):
                os.symlink(os.path.join(original, name), os.path.join(folder, name))
        return self._folders[original]

    def close(self) -> None:
        for folder in self._folders.values() if os.getpid() == self._pid else ():
            shutil.rmtree(folder, ignore_errors=True)


def open_copy(path: str, original: Elf) -> int:
    """It prefers its own symbols and its dependencies', since the original's may have been made global."""
    try:
        handle = open_library(path, os.RTLD_DEEPBIND)
    except CannotOpen as error:
        raise CannotOpen(f"{_TAKEN}, and a copy did not load: {error}") from None
    for name in ("environ", "__environ"):  # of which an executable has the live one, and the C library a dead one
        rebind(handle, original.places_of_import(name), find_symbol(EVERY_LIBRARY, name))
    return handle
