"""Finding the source file of a class, from its SourceFile attribute (JVMS 4.7.10) and its package."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from struct import iter_unpack
from typing import TYPE_CHECKING, NamedTuple

from pyjava.diagnostics.explain.names import location_of_source, short
from pyjava.diagnostics.explain.places import Jar
from pyjava.vm.classfile.model import ClassFile, Code, unpack_attributes
from pyjava.vm.image.zip_archive import archive_in_file

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.image.home import JavaHome

MAX_SOURCE_BYTES = 2 << 20
IN_THE_LIBRARY = "jrt:"  # how the location of one of the library's classes starts

_SUFFIXES = (".java", ".kt", ".scala", ".groovy", ".clj", ".j")  # so that a class cannot have just any file shown
_LAYOUTS = ("", "src", *(f"src/{part}/{each}" for part in ("main", "test") for each in ("java", "kotlin", "scala")))
_DEEPEST_OUTPUT = 4  # folders below a project's own, as Gradle's build/classes/java/main is
_PACKAGE = re.compile(r"^ *package\s+([^\s;]+)", re.MULTILINE)
_TAB_WIDTH = 4


class Source(NamedTuple):
    path: str  # in which `!` leads into an archive
    lines: list[str]  # with tabs expanded

    def line(self, number: int) -> str | None:
        """Numbers start at 1."""
        return self.lines[number - 1] if 0 < number <= len(self.lines) else None


class Sources:
    """`source_path` has folders and archives, joined by colons, that are searched first. No Java code runs."""

    def __init__(self, home: JavaHome, source_path: str = "") -> None:
        self._home = home
        self._given = [os.path.abspath(each) for each in source_path.split(":") if each]
        self._working_folder = Path.cwd()
        self._archives: dict[str, Jar | None] = {}
        self._read: dict[tuple[str, str], Source | None] = {}

    def of_class(self, klass: JavaClass) -> Source | None:
        return self.of_file(klass.pool.file, location_of_source(klass.source))

    def of_file(self, file: ClassFile, location: str) -> Source | None:
        """The first candidate that `file` may have been compiled from. `location` is where the class came from."""
        name, package = file.attributes.get("SourceFile"), file.name.rpartition("/")[0]
        if not name or "/" in name or (package and {"", ".."} & set(package.split("/"))):
            return None
        for root, path in self._candidates(location, package, name):
            if (root, path) not in self._read:
                self._read[root, path] = self._source_in(root, path)
            source = self._read[root, path]
            if source and ("/" in path or _package_of(source) == package) and _fits(source, file):
                return source
        return None

    def _candidates(self, location: str, package: str, name: str) -> Iterator[tuple[str, str]]:
        """Roots, each with a path in it. A small program's files are often not in their package's folder."""
        paths = dict.fromkeys([os.path.join(package, name), name] if name.endswith(_SUFFIXES) else [])
        yield from ((root, path) for root in self._given for path in paths)
        if location.startswith(IN_THE_LIBRARY):
            module = self._home.image.module_of(package)
            yield from ((f"{self._home.path}/lib/src.zip", f"{module}/{path}") for path in paths)
            return
        if os.path.isfile(location) and os.path.basename(location) == name:  # launched from source, perhaps by #!
            yield os.path.split(location)
        yield from ((root, path) for root in self._roots(location) for path in paths)

    def _roots(self, location: str) -> Iterator[str]:
        projects, layouts = [], [*_LAYOUTS]
        if os.path.isabs(location):
            on_disk = location if os.path.exists(location) else location.partition("!")[0]
            yield from (on_disk, on_disk.removesuffix(".jar") + "-sources.jar")
            projects = [Path(on_disk), *Path(on_disk).parents[:_DEEPEST_OUTPUT]]
            layouts.append("src/" + Path(on_disk).name.removesuffix(".jar"))  # a module's folder has its name
        for project in dict.fromkeys([*projects, self._working_folder]):
            yield from (str(project / layout) for layout in layouts)

    def _source_in(self, root: str, path: str) -> Source | None:
        with suppress(OSError, ValueError, KeyError):
            if os.path.isdir(root):
                file = Path(root, path)
                if file.is_file() and file.stat().st_size <= MAX_SOURCE_BYTES:
                    return _decoded(str(file), file.read_bytes())
            elif (archive := self._archive(root)) and archive.entries[path].size <= MAX_SOURCE_BYTES:
                return _decoded(f"{root}!{path}", archive.read(path))
        return None

    def _archive(self, path: str) -> Jar | None:
        if path not in self._archives and os.path.isfile(path):
            self._archives[path] = None  # if it turns out not to be one
            self._archives[path] = Jar(archive_in_file(open(path, "rb")))  # noqa: SIM115 - it closes when the Jar goes
        return self._archives.get(path)


def _decoded(path: str, content: bytes) -> Source:
    """Unlike text, bytes split only where Java's lines end (JLS 3.4)."""
    lines = [each.decode("utf-8-sig", "replace").expandtabs(_TAB_WIDTH) for each in content.splitlines()]
    return Source(short(path), lines)


def _package_of(source: Source) -> str:
    declared = _PACKAGE.search("\n".join(source.lines))
    return declared[1].replace(".", "/") if declared else ""


def _fits(source: Source, file: ClassFile) -> bool:
    """A class file has no digest of its source. But once lines have moved, its tables name some that hold no code."""
    if "SourceDebugExtension" in file.attributes:  # code that was inlined from other files has lines past the end
        return True
    for *_, packed in file.methods:
        parts = unpack_attributes(packed).get("Code")
        for _, number in iter_unpack(">HH", Code(*parts).line_numbers if parts else b""):
            text = (source.line(number) or "").lstrip()
            if number > 1 and (not text or text.startswith("//")):  # compilers put code of their own on line 0 or 1
                return False
    return True
