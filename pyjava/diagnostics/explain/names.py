"""How answers name things, and how users name classes."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING
from urllib.parse import unquote

from pyjava.vm.classfile.descriptors import source_name, source_signature
from pyjava.vm.classfile.model import ACC_ABSTRACT, ACC_PRIVATE, ACC_PROTECTED, ACC_PUBLIC, ACC_STATIC
from pyjava.vm.execution.bodies import JavaFrame
from pyjava.vm.heap.strings import text_of
from pyjava.vm.threads.frames import java_frames

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.loader import Loader
    from pyjava.vm.heap.objects import JavaObject

_MODIFIERS = {
    ACC_PUBLIC: "public", ACC_PROTECTED: "protected", ACC_PRIVATE: "private", ACC_STATIC: "static",
    ACC_ABSTRACT: "abstract",
}  # fmt: skip


class Names:
    """Class names, joined by commas. `*` stands for anything, and a name with no package matches in any package."""

    def __init__(self, text: str) -> None:
        self.text = text
        parts = [each.strip().replace("/", ".") for each in text.split(",")]
        patterns = [
            r"(.*\.)?" * ("." not in each) + ".*".join(map(re.escape, re.split(r"\*+", each))) for each in parts
        ]
        self._pattern = re.compile("|".join(patterns), re.DOTALL)

    def __bool__(self) -> bool:
        return bool(self.text)

    def match(self, name: str) -> bool:
        return self._pattern.fullmatch(dotted(name)) is not None


def dotted(name: str) -> str:
    return name.replace("/", ".")


def member_text(name: str, descriptor: str, flags: int = 0) -> str:
    declared = source_signature(name, descriptor) if descriptor[0] == "(" else f"{source_name(descriptor)} {name}"
    return " ".join([*(word for flag, word in _MODIFIERS.items() if flags & flag), declared])


def location_of_source(source: str | None) -> str:
    """The location of a class that has this source."""
    return location_of(source or "bytes given to the loader")


def location_of(url: str) -> str:
    """A URL of the class path as a path, in which `!` leads into an archive. Other URLs stay as they are."""
    path = re.sub(r"^(jar:)?(file|nested):(//(?=/))?", "", url)
    if path == url:
        return url
    return "!".join(filter(None, [part.rstrip("/") for part in re.split(r"/!|!/", unquote(path))]))


def short(location: str) -> str:
    """Relative to the working directory, where that is shorter."""
    folder = os.getcwd()
    return "." if location == folder else location.removeprefix(folder + os.sep)


def with_version(source: str, version: str | None) -> str:
    return f"{source} (version {version})" if version and version not in source else source


def source_of(klass: JavaClass) -> str:
    return short(location_of_source(klass.element.source))


def loader_name(loader: Loader) -> str:
    return loader.description.replace("'", "")


def is_of_the_library(klass: JavaClass) -> bool:
    return klass.loader.is_privileged


def message_of(throwable: JavaObject) -> str:
    detail = throwable.detailMessage
    return throwable.vm_class.java_name + (f": {text_of(detail)}" if detail else "")


def visible_frames(frames: Iterable[JavaFrame] | None = None) -> Iterator[JavaFrame]:
    return (frame for frame in (java_frames() if frames is None else frames) if not frame[0].is_hidden)


def innermost_and_own(frames: Iterable[JavaFrame]) -> list[JavaFrame]:
    """The innermost frame and, if that is the library's, the innermost of the user's own."""
    found: list[JavaFrame] = []
    for frame in frames:
        is_own = not is_of_the_library(frame[0].method.owner)
        if is_own or not found:
            found.append(frame)
        if is_own:
            break
    return found
