"""All the places that any loader or layer has, at the time of an answer."""

from __future__ import annotations

from functools import cache, cached_property
from typing import TYPE_CHECKING

from pyjava.diagnostics.explain.class_path.classes import ClassPath
from pyjava.diagnostics.explain.linkage.module_options import module_name, module_path
from pyjava.diagnostics.explain.linkage.searches import Searcher
from pyjava.diagnostics.explain.names import dotted
from pyjava.diagnostics.explain.places import SERVICES, Place, Places
from pyjava.diagnostics.explain.services.files import direct_subtypes, provides_of
from pyjava.diagnostics.explain.services.look_ups import INSTANTIATED, NOT_REACHED, LookUp
from pyjava.diagnostics.explain.services.modules import named_modules, place_of, provided_by
from pyjava.vm.classes.java_class import BEING_INITIALISED
from pyjava.vm.classfile.model import ACC_ABSTRACT, ACC_INTERFACE, ACC_PUBLIC

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine


class Survey:
    def __init__(self, vm: Machine, look_ups: list[LookUp]) -> None:
        self._vm, self._look_ups = vm, look_ups
        self.finder = Places(vm.home.feature)
        self.services = {each.service for each in look_ups}
        self.reached = {
            (one.service, each.location)
            for one in look_ups
            for each in one.providers.values()
            if each.state != NOT_REACHED
        }
        with vm.classes.lock:
            live = sorted(vm.classes.loaders, key=lambda each: each.serial)
        searchers = [*map(Searcher, live), *(each for look_up in look_ups for each in look_up.loaders)]
        self._paths: dict[str, list[Place]] = {}  # by the name of their loader
        for searcher in searchers:
            if searcher.name not in self._paths:
                self._paths[searcher.name] = searcher.places(self.finder)
        self.owners = {place: name for name, path in reversed(self._paths.items()) for place in path}
        modules = [each for each in named_modules(vm) if place_of(each).startswith("/")]
        self.modules = {self.finder.at(place_of(each)): (str(each.name), provided_by(each)) for each in modules}
        resolved = {each.name for each in named_modules(vm)}
        on_path = {each: module_name(each) for each in module_path(vm, self.finder) if each not in self.owners}
        self.unresolved = {place: name for place, name in on_path.items() if name and name not in resolved}
        on_paths = [place for path in self._paths.values() for place in path]
        self.places = list(dict.fromkeys([*on_paths, *self.modules, *self.unresolved]))
        self.provides_of = cache(provides_of)

    def searched_by(self, look_up: LookUp) -> list[Place]:
        """For provider files."""
        return list(dict.fromkeys(place for each in look_up.loaders for place in self._paths[each.name]))

    @cached_property
    def classes(self) -> ClassPath:
        return ClassPath(self._vm.home, self.places)

    @cached_property
    def files(self) -> list[tuple[Place, str]]:
        """Every resource that may be meant as a provider file."""
        ends = {each.rpartition(".")[2].casefold() for each in self.services}
        return [
            (place, path)
            for place in self.places
            for path in place.resources
            if path.startswith(SERVICES) or path.rpartition(".")[2].rpartition("/")[2].casefold() in ends
        ]

    def has_class(self, name: str) -> bool:
        return not self.classes.lacks_class(name.replace(".", "/"))

    def implements(self, name: str, service: str) -> bool:
        return service.replace(".", "/") in self.classes.ancestry(name.replace(".", "/"))

    def possible_providers(self, service: str) -> list[str]:
        """The public classes that implement it, and have a public constructor with no parameters."""
        found = [service.replace(".", "/")]
        if self.classes.is_of_the_library(found[0]):
            found += [
                each
                for each in self._subtypes
                if self.classes.is_of_the_library(each) and self.implements(each, service)
            ]
        seen = set(found)
        for name in found:
            found += (new := [each for each in self._subtypes.get(name, ()) if each not in seen])
            seen.update(new)
        return sorted(dotted(each) for each in seen - {found[0]} if self._can_be_made(each))

    def _can_be_made(self, name: str) -> bool:
        outline = None if self.classes.is_of_the_library(name) else self.classes.outline(name)
        if not outline or outline.flags & (ACC_PUBLIC | ACC_ABSTRACT | ACC_INTERFACE) != ACC_PUBLIC:
            return False
        return bool(outline.members.get(("<init>", "()V"), 0) & ACC_PUBLIC)

    @cached_property
    def _subtypes(self) -> dict[str, list[str]]:
        return direct_subtypes(self.places)

    @cached_property
    def in_use(self) -> set[str]:
        """The concrete classes that the program has initialised, with their supertypes."""
        used = [each for each in self._vm.classes.loaded() if each.state >= BEING_INITIALISED and not each.is_abstract]
        served = {
            one.service for one in self._look_ups for each in list(one.providers.values()) if each.state == INSTANTIATED
        }
        return served | {each.java_name for each in set().union(*(klass.supertypes for klass in used))}
