"""The classes of a class path and of the library, and how references among them would resolve (JVMS 5.4.3)."""

from __future__ import annotations

from functools import cache, lru_cache
from sys import intern
from typing import TYPE_CHECKING, NamedTuple

from pyjava.vm.classfile.model import (
    ACC_INTERFACE,
    CLASS,
    FIELDREF,
    INTERFACE_METHODREF,
    METHODREF,
    VERSION_OFFSET,
    ClassFile,
)
from pyjava.vm.classfile.parser import parse_class
from pyjava.vm.well_known import SIGNATURE_POLYMORPHIC_CLASSES

if TYPE_CHECKING:
    from pyjava.diagnostics.explain.places import Place
    from pyjava.vm.image.home import JavaHome

LIBRARY = "the class library"
MEMBER_TAGS = (FIELDREF, METHODREF, INTERFACE_METHODREF)
_KEPT_FILES = 2048  # whole, since a hundred jars of them would take gigabytes

Member = tuple[str, str]  # a name and a descriptor


class Outline(NamedTuple):
    """What other classes can depend on, and which it depends on."""

    name: str
    flags: int
    release: int
    supertypes: tuple[str, ...]  # the direct ones, the superclass first
    members: dict[Member, int]  # with their flags
    mentions: tuple[str, ...]  # the classes whose code it may lead to


def read_from_library(home: JavaHome, name: str) -> ClassFile | None:
    module = home.image.module_of(package_of(name))
    data = home.image.read(module, f"{name}.class") if module else None
    return parse_class(data) if data else None


def package_of(name: str) -> str:
    return name.rpartition("/")[0]


def vendor_of(name: str) -> tuple[str, ...]:
    return tuple(package_of(name).split("/")[:2])


def element_of(name: str) -> str:
    """Nothing, for an array of primitives."""
    return name.lstrip("[")[1:-1] if name[:1] == "[" else name


class ClassPath:
    def __init__(self, home: JavaHome, places: list[Place]) -> None:
        self.home, self.places = home, places
        self.suppliers = {name: place for place in reversed(places) for name in place.readers}
        self.own_places = {each for each in places if each.is_folder or (each is places[0] and _is_plain(each))}
        self._packages = {package_of(name): place for name, place in self.suppliers.items()}
        self._prefixes = {each[:at] for each in self._packages for at, mark in enumerate(each + "/") if mark == "/"}
        self._outlines: dict[str, Outline | None] = {}
        self.file = lru_cache(_KEPT_FILES)(self._read)
        self.ancestry = cache(self._ancestry)

    def _read(self, name: str) -> ClassFile | None:
        supplier = self.suppliers.get(name)
        file = read_from_library(self.home, name) or (supplier.parsed(name) if supplier else None)
        if name not in self._outlines:
            self._outlines[name] = file and _outline_of(file)
        return file

    def outline(self, name: str) -> Outline | None:
        if name not in self._outlines:
            self.file(name)
        return self._outlines[name]

    def is_of_the_library(self, name: str) -> bool:
        return self.home.image.module_of(package_of(name)) is not None

    def lacks_class(self, name: str) -> bool:
        return bool(name) and name not in self.suppliers and self.outline(name) is None

    def _ancestry(self, name: str) -> tuple[str, ...]:
        """A class, its superclasses and then its interfaces, with those that are missing."""
        found = {"java/lang/Object" if name[0] == "[" else name: None}
        current = name
        while (outline := self.outline(current)) and outline.supertypes and outline.supertypes[0] not in found:
            found[current := outline.supertypes[0]] = None
        ancestry = list(found)
        for each in ancestry:
            outline = self.outline(each)
            ancestry += [other for other in (outline.supertypes if outline else ()) if other not in ancestry]
        return tuple(ancestry)

    def declarations(self, name: str, member: Member) -> list[tuple[str, int]]:
        """The types that declare a member for a class, nearest first, each with its flags."""
        owners = (name,) if member[0] == "<init>" else self.ancestry(name)
        return [
            (each, found.members[member])
            for each in owners
            if (found := self.outline(each)) and member in found.members
        ]

    def lacks_member(self, name: str, member: Member) -> bool:
        """False also where a missing supertype leaves it open."""
        outline = self.outline(name)
        if (outline and member in outline.members) or name in SIGNATURE_POLYMORPHIC_CLASSES:
            return False
        owners = (name,) if member[0] == "<init>" else self.ancestry(name)
        return all(map(self.outline, owners)) and not self.declarations(name, member)

    def should_declare(self, name: str, member: Member, user: str) -> str:
        """The class that lacks a member: the one named or, if the user's jar has that, its supertype in another."""
        place = self.suppliers.get(user)
        owners = () if member[0] == "<init>" or self.suppliers.get(name) is not place else self.ancestry(name)
        return next((each for each in owners if self.suppliers.get(each, place) is not place), name)

    def is_interface(self, name: str) -> bool:
        outline = self.outline(name)
        return bool(outline and outline.flags & ACC_INTERFACE)

    def holder_of(self, name: str) -> str | None:
        """What supplies a class or, if that is missing, the rest of its package."""
        if self.is_of_the_library(name) or name[0] == "[":
            return LIBRARY
        place = self.suppliers.get(name) or (self._packages.get(package_of(name)) if "/" in name else None)
        return place.title if place else None

    def family_of(self, name: str) -> str:
        """For a class of an absent package, the start of its name that is likely to stand for one library."""
        parts = package_of(name).split("/")
        length = 3 if len(parts[0]) <= 3 else 2  # after a domain such as `org`
        while length < len(parts) and (parts[length - 1] == "commons" or "/".join(parts[:length]) in self._prefixes):
            length += 1
        return ".".join(parts[:length]) or name


def _is_plain(jar: Place) -> bool:
    """Whether it looks like an application's own: not a released library, and with none shaded into it."""
    return not (jar.version or jar.artifacts) and len(set(map(vendor_of, jar.readers))) <= 1


def _outline_of(file: ClassFile) -> Outline:
    members = {(intern(name), intern(kind)): flags for flags, name, kind, _ in (*file.fields, *file.methods)}
    supertypes = tuple(filter(None, (file.super_name, *file.interface_names)))
    # The pool lists nested classes whether or not they are used.
    owners = {file.pool[entry[1]][1] for entry in file.pool if entry[0] in MEMBER_TAGS}
    outer = {entry[1] for entry in file.pool if entry[0] == CLASS and "$" not in entry[1]}
    mentions = tuple(map(intern, {*supertypes, *owners, *outer}))
    return Outline(file.name, file.flags, file.major_version - VERSION_OFFSET, supertypes, members, mentions)
