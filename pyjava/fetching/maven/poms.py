"""Effective POMs. jgo's `Model` assembles each from its parents and applies dependencyManagement.

It is given the dependencies with their profiles applied and their properties replaced. Its own replacement leaves out
scopes, exclusions and `${project.parent.version}`, and takes a property that is reached twice for a cycle.
"""

import re
from collections import ChainMap
from collections.abc import Iterator
from dataclasses import replace
from xml.etree.ElementTree import Element

from jgo.maven import POM, Dependency, MavenContext, Model

from pyjava.fetching.maven.artifacts import Artifact, Key, Unfetched
from pyjava.fetching.maven.documents import Document
from pyjava.fetching.maven.profiles import SYSTEM_PROPERTIES, active_profiles, text_of
from pyjava.fetching.maven.repository import Repository
from pyjava.fetching.maven.versions import as_range_if_floating, is_range

_COORDINATE_TAGS = ("groupId", "artifactId", "version")
_REFERENCE = re.compile(r"\$\{([^${}]+)\}")
_LONGEST_VALUE = 1000


class _Source:
    """One POM file, with its active profiles folded in."""

    def __init__(self, document: Document, parent: "_Source | None") -> None:
        self.document = document
        self.root = root = document.root
        self.lineage: list[_Source] = [self, *(parent.lineage if parent else ())]
        sections = [root, *active_profiles(root)]
        self.properties = {each.tag: text_of(each, ".") for part in sections for each in part.iterfind("properties/*")}
        self.declared = _last_of_each(sections, "dependencies/dependency")
        self.managed = _last_of_each(sections, "dependencyManagement/dependencies/dependency")
        for profiles in root.findall("profiles"):  # or jgo would apply them again
            root.remove(profiles)


def _last_of_each(sections: list[Element], path: str) -> list[Element]:
    def key(each: Element) -> tuple[str, ...]:
        return *(text_of(each, tag) for tag in ("groupId", "artifactId", "classifier")), text_of(each, "type") or "jar"

    return list({key(each): each for section in sections for each in section.iterfind(path)}.values())


class EffectivePom(Model):
    def __init__(self, source: _Source, poms: "Poms", with_all_management: bool) -> None:
        self._source = source
        self._poms = poms
        self._properties = ChainMap(*(each.properties for each in source.lineage), SYSTEM_PROPERTIES)
        self._values: dict[str, str] = {}
        # A parent often manages hundreds of artifacts, of which a child declares a few.
        declared = (text_of(each, "artifactId") for pom in source.lineage for each in pom.declared)
        self._names = None if with_all_management else set(map(self._expand, declared))
        super().__init__(source.document, poms)

    @property
    def packaging(self) -> str:
        return self._expand(text_of(self._source.root, "packaging"))

    @property
    def needed_at_run_time(self) -> list[Dependency]:
        return [each for each in self.deps.values() if each.scope in ("compile", "runtime") and not each.optional]

    def relocation_of(self, artifact: Artifact) -> Artifact:
        path = "distributionManagement/relocation"
        group, name, version = (self._expand(text_of(self._source.root, f"{path}/{tag}")) for tag in _COORDINATE_TAGS)
        return replace(
            artifact, group=group or artifact.group, name=name or artifact.name, version=version or artifact.version
        )

    def _merge(self, pom: POM) -> None:
        source = next(each for each in self._source.lineage if each.document is pom)
        self._merge_deps(map(self._dependency, source.declared))
        self._merge_deps(map(self._dependency, filter(self._matters, source.managed)), managed=True)

    def _import_boms(self, candidates: dict[Key, Dependency]) -> None:
        for key, each in candidates.items():
            if each.scope == "import" and each.type == "pom":
                del self.dep_mgmt[key]
                self.dep_mgmt = self._poms.effective(artifact_of(each), is_bom=True).dep_mgmt | self.dep_mgmt
        # Left without a scope, a jar whose classifier is `tests` would get the scope `test` from jgo.
        for key, each in self.deps.items():
            each.scope = each.scope or self.dep_mgmt.get(key, each).scope or "compile"

    def _matters(self, managed: Element) -> bool:
        if self._names is None or text_of(managed, "type") == "pom":
            return True
        return self._expand(text_of(managed, "artifactId")) in self._names

    def _dependency(self, element: Element) -> Dependency:
        if not (text_of(element, "groupId") and text_of(element, "artifactId")):
            raise ValueError("a dependency lacks its groupId or artifactId")
        dependency = self.context.parse_dependency_element(self._expanded(element))
        dependency.set_version(as_range_if_floating(dependency.artifact.component.version))
        return dependency

    def _expanded(self, element: Element) -> Element:
        copy = Element(element.tag)
        copy.text = self._expand(element.text or "")
        copy.extend(list(map(self._expanded, filter(_is_complete, element))))
        return copy

    def _expand(self, text: str) -> str:
        if "${" in text and len(text := _REFERENCE.sub(self._value_of, text)) > _LONGEST_VALUE:
            raise ValueError(f"a property has more than {_LONGEST_VALUE} characters")
        return text

    def _value_of(self, reference: re.Match[str]) -> str:
        if (name := reference[1]) not in self._values:
            self._values[name] = reference[0]  # what is unknown, or defined by itself, stays as it is
            if (value := next(self._definitions(name), None)) is not None:
                self._values[name] = self._expand(value)
        return self._values[name]

    def _definitions(self, name: str) -> Iterator[str]:
        """In Maven's order: `project.version` is an element first, and `version` is a property first."""
        path = re.sub(r"^(project|pom)\.", "", name)
        if path != name:
            yield from self._elements_at(path)
        if name in self._properties:
            yield self._properties[name]
        yield from self._elements_at(name)

    def _elements_at(self, name: str) -> Iterator[str]:
        if re.fullmatch(r"[A-Za-z]+(\.[A-Za-z]+)*", name):
            yield from filter(None, (text_of(each.root, name.replace(".", "/")) for each in self._source.lineage))


def _is_complete(element: Element) -> bool:
    """An exclusion that lacks a part matches nothing in Maven, and is an error to jgo."""
    return element.tag != "exclusion" or bool(text_of(element, "groupId") and text_of(element, "artifactId"))


class Poms(MavenContext):
    """Reads each POM once. jgo asks this for parents, and never reaches the network itself."""

    def __init__(self, repository: Repository) -> None:
        super().__init__(offline=True)
        self._repository = repository
        self._sources: dict[Artifact, _Source] = {}
        self._parents: dict[POM, POM] = {}
        self._effective: dict[tuple[Artifact, bool], EffectivePom] = {}

    def pom_parent(self, pom: POM) -> POM | None:
        return self._parents.get(pom)

    def effective(self, artifact: Artifact, is_bom: bool = False) -> EffectivePom:
        if (key := (artifact.pom, is_bom)) not in self._effective:
            try:
                self._effective[key] = EffectivePom(self._source(artifact.pom), self, is_bom)
            except (ValueError, AssertionError) as error:
                raise Unfetched(artifact, f"its POM is invalid: {' '.join(str(error).split())}") from None
            except RecursionError:
                raise Unfetched(artifact, "its POM's parents, imports or properties go on without end") from None
        return self._effective[key]

    def _source(self, pom: Artifact) -> _Source:
        if is_range(pom.version):
            if not (version := self._repository.newest(pom, [pom.version])):
                raise Unfetched(pom, f"no version lies in {pom.version}")
            pom = replace(pom, version=version)
        if pom not in self._sources:
            document = self._repository.document(self._repository.fetch(pom), "project")
            parent = None
            if (named := document.root.find("parent")) is not None:
                parent = self._source(Artifact(*(text_of(named, tag) for tag in _COORDINATE_TAGS)).pom)
                self._parents[document] = parent.document
            self._sources[pom] = _Source(document, parent)
        return self._sources[pom]


def artifact_of(dependency: Dependency) -> Artifact:
    parts = dependency.groupId, dependency.artifactId, dependency.version, dependency.classifier, dependency.type
    return Artifact.of_type(*parts)
