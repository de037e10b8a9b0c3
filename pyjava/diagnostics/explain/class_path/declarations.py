"""What jars say of themselves: the packages that are optional, the artifacts that they need, and their providers."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING
from xml.etree import ElementTree

from pyjava.diagnostics.explain.class_path.classes import ClassPath, package_of
from pyjava.diagnostics.explain.names import dotted
from pyjava.diagnostics.explain.places import SERVICES

if TYPE_CHECKING:
    from pyjava.diagnostics.explain.places import Place


class Declarations:
    def __init__(self, class_path: ClassPath) -> None:
        self._class_path = class_path
        self._needs = cache(_needs_of)
        self._artifacts = {artifact for each in class_path.places for artifact in each.artifacts}
        self._lists = [
            (path, each) for each in class_path.places for path in each.resources if path.startswith("META-INF/")
        ]
        self.services = {
            path.removeprefix(SERVICES).replace(".", "/") for path, _ in self._lists if path.startswith(SERVICES)
        }

    def providers_of(self, service: str) -> list[str]:
        return self.classes_listed(re.escape(SERVICES + dotted(service)))

    def classes_listed(self, pattern: str) -> list[str]:
        """Those that are named in the files under META-INF whose paths match."""
        texts = [place.resource(path) or b"" for path, place in self._lists if re.fullmatch(pattern, path)]
        words = re.findall(r"[\w.$]+", re.sub("#.*", "", b"\n".join(texts).decode(errors="replace")))
        return [name for each in words if (name := each.replace(".", "/")) in self._class_path.suppliers]

    def optional_packages(self) -> Iterator[str]:
        """By OSGi's header. Its other imports tell nothing, since tools list whatever the code names."""
        for place in self._class_path.places:
            for clause in re.findall(r'(?:[^,"]|"[^"]*")+', place.manifest.get("import-package", "")):
                if re.search(r'resolution:="?optional', clause):
                    yield clause.partition(";")[0].strip().replace(".", "/")

    def need_for(self, name: str, place: Place) -> str | None:
        """An absent dependency of this jar whose name is spelt out in the class's package."""
        parts = {each.removesuffix("s") for each in package_of(name).split("/")}
        for artifact in self._needs(place):
            words = {each.removesuffix("s") for each in re.split(r"[-.]", artifact) if each != "api"}
            if words and words <= parts and artifact not in self._artifacts:
                return artifact
        return None


def _needs_of(place: Place) -> list[str]:
    """The artifacts that a jar's own POM needs at run time. A shaded jar's POMs may name what was left out of it."""
    poms = [each for each in place.resources if re.fullmatch(r"META-INF/maven/.*/pom\.xml", each)]
    own = [each for each in poms if place.title.startswith(each.split("/")[-2] + "-")]
    try:
        project = ElementTree.fromstring(place.resource(max(own, key=len, default="")) or b"")
    except (ElementTree.ParseError, LookupError, ValueError):
        return []
    return [
        each.findtext("{*}artifactId", "").strip()
        for each in project.iterfind("{*}dependencies/{*}dependency")
        if each.findtext("{*}scope", "compile").strip() == "compile"
        and each.findtext("{*}optional", "false").strip() == "false"
    ]
