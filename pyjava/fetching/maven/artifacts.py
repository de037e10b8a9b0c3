"""The name of a file in a Maven repository. Every path and URL is made from one, so names are checked here."""

import re
from dataclasses import dataclass, replace

from pyjava.fetching.errors import FetchError

_GROUP = re.compile(r"[\w-]+(\.[\w-]+)*", re.ASCII)
_NAME = re.compile(r"[\w+~-][\w.+~-]*", re.ASCII)
# The types of dependency whose file is a jar, each with the classifier that it implies.
_JAR_TYPES = {"jar": "", "bundle": "", "ejb": "", "maven-plugin": "", "ejb-client": "client", "test-jar": "tests"}

Key = tuple[str, str, str, str]


@dataclass(frozen=True)
class Artifact:
    group: str
    name: str
    version: str
    classifier: str = ""
    extension: str = "jar"

    @staticmethod
    def of_type(group: str, name: str, version: str, classifier: str = "", kind: str = "") -> "Artifact":
        if (implied := _JAR_TYPES.get(kind or "jar")) is None:
            return Artifact(group, name, version, classifier, kind)
        return Artifact(group, name, version, classifier or implied)

    @staticmethod
    def parse(coordinates: str) -> "Artifact":
        parts = coordinates.strip().split(":")
        if not (2 <= len(parts) <= 5 and _GROUP.fullmatch(parts[0]) and _NAME.fullmatch(parts[1])):
            raise FetchError(f"{coordinates!r} is not of the form group:artifact:version[:classifier[:type]]")
        return Artifact.of_type(*parts, *[""] * (5 - len(parts)))

    def __str__(self) -> str:
        kind = "" if self.extension in ("jar", "pom") else self.extension
        text = f"{self.group}:{self.name}:{self.version}:{self.classifier}:{kind}".rstrip(":")
        return text if text.isprintable() else repr(text)

    @property
    def key(self) -> Key:
        """A class path has one version for each key."""
        return self.group, self.name, self.classifier, self.extension

    @property
    def pom(self) -> "Artifact":
        return replace(self, classifier="", extension="pom")

    @property
    def folder_of_versions(self) -> str:
        if not _GROUP.fullmatch(self.group):
            raise self._invalid(self.group)
        return f"{self.group.replace('.', '/')}/{self._checked(self.name)}"

    @property
    def folder(self) -> str:
        return f"{self.folder_of_versions}/{self._checked(self.version)}"

    @property
    def file_name(self) -> str:
        classifier = f"-{self.classifier}" if self.classifier else ""
        return self._checked(f"{self.name}-{self.version}{classifier}.{self.extension}")

    def _checked(self, part: str) -> str:
        if not _NAME.fullmatch(part):
            raise self._invalid(part)
        return part

    def _invalid(self, part: str) -> "Unfetched":
        return Unfetched(self, f"{part!r} is not a valid name in a repository")


class Unfetched(FetchError):
    def __init__(self, artifact: Artifact, reason: str, is_absent: bool = False) -> None:
        super().__init__(f"cannot fetch {artifact}: {reason}")
        self.artifact = artifact
        self.is_absent = is_absent  # every remote has answered that it has no such file
