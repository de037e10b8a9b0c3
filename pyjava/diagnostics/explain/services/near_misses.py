"""What a look-up did not find, though it may have been meant to."""

from __future__ import annotations

from collections.abc import Iterator
from difflib import SequenceMatcher
from enum import IntEnum
from itertools import takewhile
from typing import TYPE_CHECKING, NamedTuple

from pyjava.diagnostics.explain.names import dotted
from pyjava.diagnostics.explain.places import SERVICES
from pyjava.diagnostics.explain.services.files import listed_in
from pyjava.diagnostics.explain.services.look_ups import LookUp

if TYPE_CHECKING:
    from pyjava.diagnostics.explain.places import Place
    from pyjava.diagnostics.explain.services.survey import Survey

_ALIKE = 0.9  # as difflib measures it


class Weight(IntEnum):
    """When a near miss is a fault."""

    NEVER = 0
    IF_CALLER_FAILED = 1  # as for the next, and the program failed in the caller's package
    IF_UNSERVED = 2  # the look-up found nothing, and the program got no implementation in any other way
    IF_NONE_FOUND = 3
    ALWAYS = 4


def least_weight_of_a_fault(survey: Survey, look_up: LookUp, has_caller_failed: bool) -> Weight:
    """The class library asks for much that it can do without."""
    if look_up.found:
        return Weight.ALWAYS
    if look_up.service in survey.in_use or (look_up.is_librarys and not has_caller_failed):
        return Weight.IF_NONE_FOUND
    return Weight.IF_CALLER_FAILED if has_caller_failed else Weight.IF_UNSERVED


class NearMiss(NamedTuple):
    kind: str
    weight: Weight
    place: Place
    classes: list[str]
    reason: str


class NearMisses:
    """Those of one look-up. Every class is read if `is_thorough`, or if it is the program's and found nothing."""

    def __init__(self, survey: Survey, look_up: LookUp, is_thorough: bool) -> None:
        self._survey, self._look_up, self._is_thorough = survey, look_up, is_thorough
        self._service, self._path = look_up.service, SERVICES + look_up.service
        self._searched = survey.searched_by(look_up)
        self._found = look_up.found
        self._is_deep = is_thorough or not (self._found or look_up.is_librarys)

    def all(self) -> list[NearMiss]:
        misses = [*self._declared_in_vain(), *self._under_other_names(), *self._probed_for()]
        misses = [each for each in misses if not self._found.issuperset(each.classes)]
        if not self._is_thorough:
            misses = [each for each in misses if not self._is_for_another_look_up(each)]
        if self._is_deep:
            declared = self._found.union(*(each.classes for each in misses))
            misses += [*self._undeclared(declared), *([] if self._found else self._of_renamed_twins(declared))]
        return sorted(misses, key=lambda each: -each.weight)

    def _is_for_another_look_up(self, miss: NearMiss) -> bool:
        """As each plug-in's providers are."""
        return miss.kind == "out_of_sight" and (self._service, miss.place.location) in self._survey.reached

    def _declared_in_vain(self) -> Iterator[NearMiss]:
        """For this very service."""
        survey, look_up = self._survey, self._look_up
        for place in survey.places:
            listed = listed_in(place, self._path)
            if place in survey.modules:
                name, provided = survey.modules[place]
                if classes := provided.get(self._service):
                    if look_up.modules.get(name) != place.location:
                        reason = (
                            f"the module {name} provides it, in a layer or loader that this look-up does not search"
                        )
                        yield NearMiss("out_of_sight", Weight.IF_UNSERVED, place, classes, reason)
                elif own := [each for each in listed if each.replace(".", "/") in place.readers]:
                    reason = f"the module {name} has {self._path}, but its module-info lacks `provides {self._service}`"
                    weight = Weight.ALWAYS if name in look_up.modules else Weight.NEVER
                    yield NearMiss("no_provides", weight, place, own, reason)
            elif place in survey.unresolved:
                declared = survey.provides_of(place)
                name, classes = (
                    survey.unresolved[place],
                    listed if declared is None else declared.get(self._service, []),
                )
                reason = f"the module {name} provides it, but is not in the module graph: --add-modules {name}"
                yield NearMiss("module_not_resolved", Weight.IF_UNSERVED, place, classes, reason)
            elif not listed:
                classes = (survey.provides_of(place) or {}).get(self._service, [])
                reason = f"its module-info provides it, but on a class path only {self._path} counts"
                yield NearMiss("provides_on_class_path", Weight.IF_UNSERVED, place, classes, reason)
            elif place.location not in look_up.files and (reason := self._why_unread(place)):
                yield NearMiss("out_of_sight", Weight.IF_UNSERVED, place, listed, reason)

    def _why_unread(self, place: Place) -> str:
        owner = self._survey.owners[place]
        if self._look_up.layer:
            return f"it declares a provider on the class path of the loader {owner}, and a layer has only modules"
        if place not in self._searched:
            return f"it declares a provider to the loader {owner}, which this look-up does not ask"
        if self._look_up.has_read_all_files:
            return f"it declares a provider, but the loader {self._look_up.loaders[-1].name} did not give that file"
        return ""

    def _under_other_names(self) -> Iterator[NearMiss]:
        survey = self._survey
        declarers = {place for place, path in survey.files if path == self._path}
        for place, path in survey.files:
            folder, _, name = path.rpartition("/")
            if folder + "/" != SERVICES:
                yield from self._misplaced(place, path)
            elif name not in survey.services:
                yield from self._misnamed(place, name, place in declarers)
        for place, (module, provided) in survey.modules.items():
            for name in provided.keys() - survey.services if self._service not in provided else ():
                if (place, SERVICES + name) not in survey.files:
                    yield from self._of_other_service(place, name, provided[name], f"the module {module} provides")

    def _misplaced(self, place: Place, path: str) -> Iterator[NearMiss]:
        """An application's jar may have whole class paths inside, for loaders of its own."""
        is_nested = path.endswith("/" + self._path)
        if dotted(path).casefold().endswith(f".{self._service}".casefold()) or path == self._service:
            classes = self._implementing(listed_in(place, path))
            inner = {f"{place.location}{mark}{path.removesuffix('/' + self._path)}" for mark in "!/"}
            if not any(each.location in inner for each in self._survey.places):
                weight = Weight.IF_UNSERVED if is_nested else Weight.ALWAYS
                yield NearMiss("misplaced_file", weight, place, classes, f"it has {path}, which should be {self._path}")

    def _misnamed(self, place: Place, name: str, declares_it_too: bool) -> Iterator[NearMiss]:
        path = SERVICES + name
        is_provider = self._survey.classes.suppliers.get(name.replace(".", "/")) and self._survey.implements(
            name, self._service
        )
        if is_provider or (_is_alike(name, self._service) and not self._survey.has_class(name)):
            classes = self._implementing(listed_in(place, path))
            if classes and (name in classes or not is_provider):
                reason = f"it has {path}, which should be named {self._service}"
                # Some libraries read files of such names by themselves.
                may_be_meant = is_provider or name.startswith(self._service + ".")
                yield NearMiss(
                    "misnamed_file", Weight.IF_UNSERVED if may_be_meant else Weight.ALWAYS, place, classes, reason
                )
                return
        if not declares_it_too:
            yield from self._of_other_service(place, name, listed_in(place, path), "it declares a provider of")

    def _of_other_service(self, place: Place, other: str, classes: list[str], says: str) -> Iterator[NearMiss]:
        if _is_renamed(other, self._service):
            # Shading adds to a package's name, and a shaded copy may well live beside the original.
            is_copy = other.count(".") != self._service.count(".") and self._survey.has_class(other)
            reason = f"{says} {other}, but the look-up is for {self._service}"
            if not is_copy or not self._found:
                yield NearMiss(
                    "renamed_package", Weight.NEVER if is_copy else Weight.IF_UNSERVED, place, classes, reason
                )
        elif _simple(other) == _simple(self._service) and not self._found and self._is_deep:
            reason = f"{says} {other}, which has the same simple name"
            yield NearMiss("same_simple_name", Weight.NEVER, place, classes, reason)

    def _probed_for(self) -> Iterator[NearMiss]:
        """Before ServiceLoader, a library would have other jars supply a class of a fixed name in its namespace."""
        for asker in self._look_up.askers[:1]:
            for name in asker.probes:
                if name.startswith(asker.package + "/") and dotted(name) not in self._survey.in_use:
                    for place in self._searched:
                        is_other = place.location != asker.location and place.location not in self._look_up.files
                        if is_other and name in place.readers:
                            reason = (
                                f"it has no {self._path}, but supplies a class that the caller's code names in its own "
                                "namespace. It seems to be made for a release that did not use ServiceLoader"
                            )
                            yield NearMiss("older_mechanism", Weight.IF_NONE_FOUND, place, [dotted(name)], reason)

    def _undeclared(self, declared: set[str]) -> Iterator[NearMiss]:
        """A library's own implementations are mostly for direct use, as are those that the program has used."""
        for place, classes in self._implementations(self._service, declared | self._survey.in_use).items():
            is_library = place.version and len(place.artifacts) <= 1  # and no application that was shaded into one jar
            is_built_in = is_library and place.location == self._look_up.service_location
            if self._is_thorough or not is_built_in:
                reason = "it implements the service, but nothing declares that"
                yield NearMiss(
                    "undeclared", Weight.NEVER if is_built_in else Weight.IF_CALLER_FAILED, place, classes, reason
                )

    def _of_renamed_twins(self, declared: set[str]) -> Iterator[NearMiss]:
        """The implementation that an API falls back on needs no file."""
        survey, ending = self._survey, "/" + _simple(self._service)
        for twin in [dotted(each) for each in survey.classes.suppliers if each.endswith(ending)]:
            if twin not in survey.services and _is_renamed(twin, self._service):
                for place, classes in self._implementations(twin, declared).items():
                    yield from self._of_other_service(place, twin, classes, "it implements")

    def _implementations(self, service: str, left_out: set[str]) -> dict[Place, list[str]]:
        by_place: dict[Place, list[str]] = {}
        for name in self._survey.possible_providers(service):
            if name not in left_out:
                by_place.setdefault(self._survey.classes.suppliers[name.replace(".", "/")], []).append(name)
        return by_place

    def _implementing(self, names: list[str]) -> list[str]:
        return [each for each in names if self._survey.implements(each, self._service)]


def _simple(name: str) -> str:
    return name.rpartition(".")[2]


def _is_renamed(name: str, service: str) -> bool:
    """The packages end alike, and one simple name begins the other, as when a `Thing` has become a `ThingFactory`."""
    (*ours, simple), (*theirs, other) = service.split("."), name.split(".")
    shared = sum(takewhile(bool, map(str.__eq__, reversed(ours), reversed(theirs))))
    ends_alike = ours != theirs and shared >= max(1, min(len(ours) - 1, len(theirs) - 1, 2))
    return ends_alike and (simple.startswith(other) or other.startswith(simple))


def _is_alike(name: str, service: str) -> bool:
    """By case, spelling, an added extension, or a package that is missing or wrong."""
    name, service = (each.replace("$", ".").strip().casefold() for each in (name, service))
    if name.startswith(service) or _simple(name) == _simple(service):
        return True
    matcher = SequenceMatcher(None, name, service)
    return matcher.quick_ratio() >= _ALIKE and matcher.ratio() >= _ALIKE
