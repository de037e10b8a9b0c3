"""From the named artifacts to all that they need at run time, with one version of each, in Maven's order.

jgo's own walk knows no ranges or relocations, and passes silently over a POM that it cannot read.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from jgo.maven import Dependency

from pyjava.fetching.errors import FetchError
from pyjava.fetching.maven.artifacts import Artifact, Key, Unfetched
from pyjava.fetching.maven.poms import Poms, artifact_of
from pyjava.fetching.maven.repository import Repository
from pyjava.fetching.maven.versions import as_range_if_floating, contains, is_range


@dataclass
class _Node:
    artifact: Artifact
    parent: "_Node | None" = None
    exclusions: frozenset[tuple[str, str]] = frozenset()
    children: "list[_Node]" = field(default_factory=list)

    def is_excluded(self) -> bool:
        exclusions = self.parent.exclusions if self.parent else frozenset()
        return any((g, a) in exclusions for g in (self.artifact.group, "*") for a in (self.artifact.name, "*"))

    def closes_a_cycle(self) -> bool:
        ancestor = self.parent
        while ancestor and ancestor.artifact.key != self.artifact.key:
            ancestor = ancestor.parent
        return ancestor is not None


class Graph:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._poms = Poms(repository)
        self._managed: dict[Key, Dependency] = {}
        self._ranges: defaultdict[Key, set[str]] = defaultdict(set)
        self._winners: dict[Key, _Node] = {}
        self._needed_by: dict[Artifact, Artifact] = {}

    def class_path(self, named: list[Artifact]) -> list[Artifact]:
        """The jars, fetched."""
        try:
            direct = self._direct_dependencies(named)
            while (roots := self._walk(direct)) is None:
                pass
            jars = [each.artifact for each in _in_preorder(roots) if self._has_jar(each)]
            self._repository.fetch_all(jars)
        except Unfetched as error:
            dependent = self._needed_by.get(error.artifact.pom)
            raise FetchError(f"{error}; {dependent} needs it" if dependent else str(error)) from None
        return jars

    def _direct_dependencies(self, named: list[Artifact]) -> list[Artifact]:
        """A named POM with no dependencies is a BOM, and is imported."""
        named = [replace(each, version=as_range_if_floating(each.version)) for each in named]
        for each in reversed([each for each in named if each.version]):
            pom = self._poms.effective(each)
            if pom.packaging == "pom" and not pom.needed_at_run_time and not each.classifier:
                managed = self._poms.effective(each, is_bom=True).dep_mgmt.values()
                self._managed |= {artifact_of(dependency).key: dependency for dependency in managed}
        for each in named:
            if not each.version and each.key not in self._managed:
                raise FetchError(f"{each} lacks a version: write group:artifact:version")
        versioned = (each if each.version else artifact_of(self._managed[each.key]) for each in named)
        return list({each.key: each for each in versioned}.values())

    def _walk(self, direct: list[Artifact]) -> list[_Node] | None:
        """Level by level, so that the nearest wins. None if a range rules out a winner: the next walk knows of it."""
        self._winners = {}
        roots: list[_Node] = []
        seen: list[Artifact] = []
        level = [_Node(each, None, self._managed_exclusions(each)) for each in direct]
        while level:
            seen += (each.artifact for each in level)
            if not all(self._note_range(each.artifact) for each in level):
                return None
            winners = self._choose(level)
            for each in winners:
                (each.parent.children if each.parent else roots).append(each)
            children = (child for each in winners for child in self._dependencies_of(each))
            level = [each for each in children if not (each.is_excluded() or each.closes_a_cycle())]
        for artifact in seen:
            if self._ranges[artifact.key] and artifact.key not in self._winners:
                raise Unfetched(artifact, f"no version lies in {' and in '.join(sorted(self._ranges[artifact.key]))}")
        return roots

    def _note_range(self, artifact: Artifact) -> bool:
        """False if it is new, and the version already chosen lies outside it."""
        if not is_range(artifact.version) or artifact.version in self._ranges[artifact.key]:
            return True
        self._ranges[artifact.key].add(artifact.version)
        winner = self._winners.get(artifact.key)
        return winner is None or contains(artifact.version, winner.artifact.version)

    def _choose(self, level: list[_Node]) -> list[_Node]:
        nearest: dict[Key, _Node] = {}
        for node in level:
            key = node.artifact.key
            if key not in self._winners and key not in nearest and (version := self._version_for(node.artifact)):
                node.artifact = replace(node.artifact, version=version)
                nearest[key] = node
                if node.parent:
                    self._needed_by[node.artifact.pom] = node.parent.artifact
        self._repository.fetch_all(each.artifact.pom for each in nearest.values())
        winners = []
        for key, node in nearest.items():
            # A relocated artifact competes under both of its names.
            node.artifact = self._relocated(node.artifact)
            names = (key, node.artifact.key)
            if not node.is_excluded() and all(self._winners.setdefault(each, node) is node for each in names):
                winners.append(node)
        return winners

    def _version_for(self, artifact: Artifact) -> str | None:
        """None if this candidate cannot satisfy every range."""
        ranges, version = self._ranges[artifact.key], artifact.version
        if is_range(version):
            return self._repository.newest(artifact, ranges)
        return version if all(contains(each, version) for each in ranges) else None

    def _relocated(self, artifact: Artifact) -> Artifact:
        trail = {artifact}
        while (moved := self._poms.effective(artifact).relocation_of(artifact)) != artifact:
            if moved in trail:
                raise Unfetched(artifact, "its POM relocates it in a circle")
            trail.add(artifact := moved)
        return artifact

    def _dependencies_of(self, node: _Node) -> Iterator[_Node]:
        for dependency in self._poms.effective(node.artifact).needed_at_run_time:
            artifact = artifact_of(dependency)
            managed = self._managed.get(artifact.key, dependency)
            if managed.scope in (None, "compile", "runtime"):
                exclusions = node.exclusions | _exclusions_of(dependency) | _exclusions_of(managed)
                yield _Node(replace(artifact, version=managed.version or artifact.version), node, exclusions)

    def _managed_exclusions(self, artifact: Artifact) -> frozenset[tuple[str, str]]:
        return _exclusions_of(self._managed[artifact.key]) if artifact.key in self._managed else frozenset()

    def _has_jar(self, node: _Node) -> bool:
        artifact = node.artifact
        if artifact.extension != "jar":
            return False
        # The user need not know that what they name is only a list of dependencies. A few such POMs have a jar too.
        may_lack_one = not node.parent and not artifact.classifier and self._poms.effective(artifact).packaging == "pom"
        return not may_lack_one or self._repository.exists(artifact)


def _exclusions_of(dependency: Dependency) -> frozenset[tuple[str, str]]:
    return frozenset((each.groupId, each.artifactId) for each in dependency.exclusions)


def _in_preorder(roots: list[_Node]) -> Iterator[_Node]:
    stack = roots[::-1]
    while stack:
        yield (node := stack.pop())
        stack += reversed(node.children)
