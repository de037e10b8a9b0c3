"""Reading the class files of a class path: folders, jars, and folders and jars inside jars."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from pyjava.diagnostics.explain.names import location_of, short
from pyjava.vm.classfile.checks import parse_checked
from pyjava.vm.classfile.model import ClassFile, ClassFileError
from pyjava.vm.heap.strings import text_of
from pyjava.vm.image.manifest import MANIFEST_NAME, MAX_MANIFEST_BYTES, parse_main_section
from pyjava.vm.image.zip_archive import ZipArchive, archive_in_bytes, archive_in_file

if TYPE_CHECKING:
    from pyjava.vm.classes.loader import Loader

MAX_ENTRY_BYTES = 512 << 20
SERVICES = "META-INF/services/"
_ANY_VERSION = 0xFFFF
_VERSIONS = "META-INF/versions/"
_UNREADABLE = (KeyError, ValueError, OSError)
_MAVEN_PROPERTIES = re.compile(r"META-INF/maven/[^/]+/([^/]+)/pom\.properties")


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
        self.is_folder = os.path.isdir(location)  # on disk, or in an archive
        self._packed_in: tuple[Jar, str] | None = None  # with the prefix of its entries
        try:
            if self.is_folder:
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
        self.is_folder, self._packed_in = is_folder, (archive, prefix)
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

    @cached_property
    def resources(self) -> list[str]:
        """The paths of its files that are not classes."""
        if self._packed_in:
            archive, prefix = self._packed_in
            paths = [each.removeprefix(prefix) for each in archive.entries if each.startswith(prefix)]
        else:
            walk = os.walk(self.location)
            paths = sorted(os.path.relpath(f"{at}/{each}", self.location) for at, _, names in walk for each in names)
        return [each for each in paths if each and not each.endswith((".class", "/"))]

    def resource(self, path: str) -> bytes | None:
        try:
            if self._packed_in:
                return self._packed_in[0].read(self._packed_in[1] + path)
            file = Path(self.location, path)
            return file.read_bytes() if file.is_file() else None
        except _UNREADABLE:
            return None

    @cached_property
    def artifacts(self) -> dict[str, str]:
        """The version of each Maven artifact that has left its record here. A shaded jar has many."""
        found = {}
        for match in filter(None, map(_MAVEN_PROPERTIES.fullmatch, self.entries)):
            if version := re.search(rb"^version=(\S+)", self.resource(match[0]) or b"", re.MULTILINE):
                found[match[1]] = version[1].decode(errors="replace")
        return found

    @cached_property
    def version(self) -> str | None:
        """As the jar states it, in its manifest or in Maven's record, and else as its file's name suggests."""
        stated = list(self.artifacts.values()) if len(self.artifacts) == 1 else []
        named = re.search(r"-(\d[^/!]*)\.jar$", self.location)
        in_manifest = self.manifest.get("implementation-version") or self.manifest.get("bundle-version")
        if named and stated and not named[1].startswith(stated[0]):
            stated = [in_manifest or named[1]]  # the record is that of a library shaded into this one
        return next(filter(None, [*stated, in_manifest, named and named[1]]), None)

    @property
    def title(self) -> str:
        """A jar's own name, with its version unless the name has that. A folder's path."""
        if self.is_folder:
            return self.name
        name = re.split(r"[/!]", self.name)[-1]
        return f"{name} ({self.version})" if self.version and not re.search(r"-\d", name) else name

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
        listed = search_path.path  # an ArrayList. Calling Java code could change what the program loads.
        urls = [url_text(each) for each in listed.elementData.data[: listed.size] if each]
    urls += sorted({klass.source or "" for klass in list(loader.defined) if not klass.is_hidden})
    return [each for each in dict.fromkeys(map(location_of, urls)) if each.startswith("/")]


def url_text(url: Any) -> str:
    """A `java.net.URL`, without any host."""
    return f"{text_of(url.protocol)}:{text_of(url.file) if url.file else ''}"


def with_ancestors(loader: Loader) -> list[Loader]:
    """From the boot loader down to this one."""
    chain = [loader]
    while chain[-1].object is not None:
        chain.append(loader.vm.classes.loader_of(chain[-1].object.parent))
    return chain[::-1]
