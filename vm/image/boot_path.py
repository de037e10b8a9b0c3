"""Directories and jars that the boot loader reads besides the image."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import TYPE_CHECKING, BinaryIO

if TYPE_CHECKING:
    from pyjava.vm.image.zip_archive import ZipEntry

_MAX_ENTRY_BYTES = 2**31 - 1  # what a Java array holds


class ClassPathEntry:
    """A directory or jar. As in HotSpot, one that is missing or unreadable simply holds nothing."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._file: BinaryIO | None = None
        self._entries: dict[str, ZipEntry] = {}
        if os.path.isfile(path):
            from pyjava.vm.image.zip_archive import archive_in_file

            with suppress(OSError, ValueError):
                self._file = open(path, "rb")  # noqa: SIM115 - until `close`
                self._jar = archive_in_file(self._file)
                self._entries = dict(self._jar.entries())

    def read(self, resource: str) -> bytes | None:
        """The contents of a resource, such as `com/example/Main.class`."""
        try:
            if entry := self._entries.get(resource):
                return self._jar.read(entry, _MAX_ENTRY_BYTES)
            with open(f"{self.path or os.curdir}/{resource}", "rb") as file:
                return file.read()
        except (OSError, ValueError):  # ValueError: a damaged entry, or a name that no file can have
            return None

    def close(self) -> None:
        if self._file:
            self._file.close()
