"""Directories and jars that the boot loader reads besides the image."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from zipfile import ZipFile


class ClassPathEntry:
    """A directory or jar. As in HotSpot, one that is missing or unreadable simply holds nothing."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._jar = _open_jar(path) if os.path.isfile(path) else None

    def read(self, resource: str) -> bytes | None:
        """The contents of a resource, such as `com/example/Main.class`."""
        if self._jar is not None:
            return _read_from_jar(self._jar, resource)
        try:
            with open(f"{self.path or os.curdir}/{resource}", "rb") as file:
                return file.read()
        except (OSError, ValueError):  # ValueError: a class name need not be a possible file name
            return None

    def close(self) -> None:
        if self._jar is not None:
            self._jar.close()


def _open_jar(path: str) -> ZipFile | None:
    import zipfile

    try:
        return zipfile.ZipFile(path, metadata_encoding="utf-8")
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile):
        return None


def _read_from_jar(jar: ZipFile, resource: str) -> bytes | None:
    import zipfile
    import zlib

    try:
        return jar.read(resource)
    except (KeyError, OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error):
        return None
