"""Reading the class files of a class path: folders, jars, and folders and jars inside jars."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from pyjava.diagnostics.explain.names import location_of, short
from pyjava.vm.classfile.checks import parse_checked
from pyjava.vm.classfile.model import ClassFile, ClassFileError
from pyjava.vm.heap.objects import Thrown
from pyjava.vm.heap.strings import text_of
from pyjava.vm.image.manifest import MANIFEST_NAME, MAX_MANIFEST_BYTES, parse_main_section
from pyjava.vm.image.zip_archive import ZipArchive, archive_in_bytes, archive_in_file

if TYPE_CHECKING:
    from pyjava.vm.classes.loader import Loader

MAX_ENTRY_BYTES = 512 << 20
_ANY_VERSION = 0xFFFF
_VERSIONS = "META-INF/versions/"
_UNREADABLE = (KeyError, ValueError, OSError)


class Jar:
    def __init__(self, archive: ZipArchive) -> None:
        self._archive = archive
        self.entries = dict(archive.entries())

    def read(self, name: str) -> bytes:
        if self.entries[name].size > MAX_ENTRY_BYTES:
            raise OSError(0, f"{name} is larger than {MAX_ENTRY_BYTES >> 20} MB")
        return self._archive.read(self.entries[name], MAX_ENTRY_BYTES)


class Place:
    """One entry of a class path. One that cannot be read is empty, and has a `problem`."""

    def __init__(self, location: str, release: int, open_archive: Callable[[str], Jar]) -> None:
        self.location = location
        self.name = short(location)
        self.problem: str | None = None
        self.manifest: dict[str, str] = {}
        self.entries: list[str] = []  # of a whole archive
        self.readers: dict[str, Callable[[], bytes]] = {}  # by class name
        try:
            if os.path.isdir(location):
                files = sorted(Path(location).rglob("*.class"))
                self.readers = {str(each.relative_to(location))[: -len(".class")]: each.read_bytes for each in files}
            else:
                self._list_archive(open_archive, release)
        except _UNREADABLE as error:
            self.problem = getattr(error, "strerror", None) or "not a readable jar"
        self.readers.pop("module-info", None)

    def _list_archive(self, open_archive: Callable[[str], Jar], release: int) -> None:
        outer, _, inner = self.location.rpartition("!")
        is_folder = bool(outer) and not os.path.exists(self.location) and inner not in open_archive(outer).entries
        archive, prefix = (open_archive(outer), inner + "/") if is_folder else (open_archive(self.location), "")
        self.entries = [] if is_folder else list(archive.entries)
        if MANIFEST_NAME in self.entries:
            with suppress(ValueError):
                self.manifest = parse_main_section(archive.read(MANIFEST_NAME)[:MAX_MANIFEST_BYTES])
        has_versions = self.manifest.get("multi-release", "").lower() == "true"
        for root in (prefix, *(f"{_VERSIONS}{each}/" for each in range(9, release + 1) if has_versions)):
            for entry in archive.entries:
                name = entry.removeprefix(root).removesuffix(".class")
                if entry == f"{root}{name}.class" and not name.startswith("META-INF/"):
                    self.readers[name] = partial(archive.read, entry)

    def read(self, name: str) -> bytes:
        try:
            return self.readers[name]()
        except _UNREADABLE:
            return b""

    def parsed(self, name: str) -> ClassFile | None:
        try:
            return parse_checked(self.read(name), None, _ANY_VERSION, True)
        except ClassFileError:
            return None


class Places:
    def __init__(self, release: int) -> None:
        self.release = release
        self._places: dict[str, Place] = {}
        self._archives: dict[str, Jar] = {}

    def at(self, location: str) -> Place:
        if location not in self._places:
            self._places[location] = Place(location, self.release, self._archive)
        return self._places[location]

    def _archive(self, location: str) -> Jar:
        if location not in self._archives:
            outer, _, inner = location.rpartition("!")
            if outer and not os.path.exists(location):
                archive = archive_in_bytes(self._archive(outer).read(inner))
            else:
                archive = archive_in_file(open(location, "rb"))  # noqa: SIM115 - it closes when the archive goes
            self._archives[location] = Jar(archive)
        return self._archives[location]

    def along(self, locations: Iterable[str]) -> list[Place]:
        """These places in the order of search, with those that their manifests add."""
        found: dict[str, Place] = {}
        pending = list(locations)[::-1]
        while pending:
            place = self.at(pending.pop())
            if place.location not in found:
                found[place.location] = place
                added = place.manifest.get("class-path", "").split() if "!" not in place.location else []
                folder = os.path.dirname(place.location)
                paths = [os.path.normpath(os.path.join(folder, unquote(location_of(each)))) for each in added]
                pending += [each for each in reversed(paths) if os.path.exists(each)]
        return list(found.values())

    def of_class_path(self, class_path: str) -> list[Place]:
        return self.along([os.path.abspath(each) for each in class_path.split(":")])

    def with_contents(self, jar: Place) -> list[Place]:
        """An application's jar, followed by the folders named `classes` and the jars that are packed in it."""
        folders = dict.fromkeys(
            each.partition("/classes/")[0] + "/classes" for each in jar.entries if "/classes/" in each
        )
        inside = [*folders, *(each for each in jar.entries if each.endswith(".jar"))]
        packed = [self.at(f"{jar.location}!{each}") for each in inside]
        jar.readers = {name: read for name, read in jar.readers.items() if not name.startswith(tuple(folders))}
        return [jar, *packed]

    def of_loader(self, loader: Loader) -> list[Place]:
        """Where a loader looks. For one that does not tell, that is wherever its classes have come from."""
        return self.along(locations_of(loader))


def locations_of(loader: Loader) -> list[str]:
    if loader.object is None:
        return [os.path.abspath(each) for each in loader.vm.options.boot_class_path]
    search_path: Any = getattr(loader.object, "ucp", None)
    urls = []
    if search_path is not None and search_path.vm_class.name == "jdk/internal/loader/URLClassPath":
        with suppress(Thrown):
            listed = loader.vm.calls.virtual(search_path, "getURLs()[Ljava/net/URL;").data
            urls = [text_of(loader.vm.calls.virtual(url, "toString()Ljava/lang/String;")) for url in listed]
    urls += sorted({klass.source or "" for klass in list(loader.defined) if not klass.is_hidden})
    return [each for each in dict.fromkeys(map(location_of, urls)) if each.startswith("/")]


def with_ancestors(loader: Loader) -> list[Loader]:
    """From the boot loader down to this one."""
    chain = [loader]
    while chain[-1].object is not None:
        chain.append(loader.vm.classes.loader_of(chain[-1].object.parent))
    return chain[::-1]
