"""What the class path can tell of a class that is there, but is not the one that was expected."""

from __future__ import annotations

from collections.abc import Iterable
from difflib import SequenceMatcher
from typing import TYPE_CHECKING, Any

from pyjava.diagnostics.explain.names import dotted, loader_name, location_of, member_text, short, source_of
from pyjava.diagnostics.explain.output import Answer
from pyjava.diagnostics.explain.places import Place, Places, with_ancestors
from pyjava.vm.classfile.model import (
    ACC_ABSTRACT,
    ACC_FINAL,
    ACC_INTERFACE,
    ACC_PRIVATE,
    ACC_PROTECTED,
    ACC_PUBLIC,
    ACC_STATIC,
    VERSION_OFFSET,
    ClassFile,
)

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.loader import Loader

_SHOWN = 4
_SIMILAR = 0.6
_ACCESS = (ACC_PRIVATE, 0, ACC_PROTECTED, ACC_PUBLIC)  # from narrow to wide


def home_of(klass: JavaClass) -> str:
    return f"{klass.java_name} of the loader {loader_name(klass.loader)}, from {source_of(klass)}"


def all_places(places: Places, loaders: list[Loader]) -> list[Place]:
    chain = dict.fromkeys(each for loader in loaders for each in with_ancestors(loader))
    return list(dict.fromkeys(place for loader in chain for place in places.of_loader(loader)))


def for_mismatch(places: Places, error: str, subjects: dict[str, Any], loaders: list[Loader]) -> Answer:
    """`loaders` are those of the code on the stack, in which other copies are looked for too."""
    error = error.partition(":")[0]
    klass, unimplemented = subjects["supplier"].element, subjects.get("unimplemented")
    member = (unimplemented.name, unimplemented.descriptor) if unimplemented else subjects.get("member")
    copies = [
        _copy(place, _fits(file, klass, error, member))
        for place in all_places(places, [klass.loader, *loaders])
        if klass.name in place.readers and place.name != source_of(klass) and (file := place.parsed(klass.name))
    ]
    return {
        "supplier": klass.java_name,
        "supplier_source": source_of(klass),
        "supplier_version": _version_of(places, klass),
        "declared_in": unimplemented and f"{unimplemented.owner.java_name}, from {source_of(unimplemented.owner)}",
        "nearest_members": _nearest_members(klass, *member) if member else [],
        "shadowed_copies": copies,
    }


def for_reflection(klass: JavaClass, method_name: str) -> Answer:
    nearest = _nearest_members(klass, method_name, "()V")
    return {"supplier": klass.java_name, "supplier_source": source_of(klass), "nearest_members": nearest}


def for_rivals(places: Places, rivals: Iterable[tuple[Loader, JavaClass]]) -> Answer:
    """One name, and the class that it denotes in each of two loaders."""
    definitions = [
        {
            "class": klass.java_name,
            "seen_by": loader_name(loader),
            "defined_by": loader_name(klass.loader),
            "source": source_of(klass),
            "version": _version_of(places, klass),
        }
        for loader, klass in rivals
    ]
    return {"definitions": definitions}


def _version_of(places: Places, klass: JavaClass) -> str | None:
    location = location_of(klass.source or "")
    return places.at(location).version if location.startswith("/") else None


def _copy(place: Place, fits: bool) -> Answer:
    return {"source": place.name, "verdict": "would have fitted" if fits else "would not fit"}


def _flags_of(file: ClassFile, member: tuple[str, str] | None) -> int | None:
    if member is None:
        return file.flags
    return next((info[0] for info in (*file.fields, *file.methods) if info[1:3] == member), None)


def _fits(copy: ClassFile, loaded: JavaClass, error: str, member: tuple[str, str] | None) -> bool:
    """Whether the copy differs from the loaded class in the way that matters for this error."""
    flags, own = _flags_of(copy, member), _flags_of(loaded.pool.file, member) or 0
    if flags is None:
        return False
    if error.endswith("IllegalAccessError"):
        access = ACC_PUBLIC | ACC_PROTECTED | ACC_PRIVATE
        return _ACCESS.index(flags & access) > _ACCESS.index(own & access)
    if error.endswith(("AbstractMethodError", "InstantiationError")):
        return not flags & ACC_ABSTRACT
    if error.endswith("IncompatibleClassChangeError"):
        changed = (copy.flags ^ loaded.flags) & ACC_INTERFACE or (flags ^ own) & (ACC_STATIC if member else ACC_FINAL)
        return bool(changed) or (not member and copy.interface_names != loaded.pool.file.interface_names)
    return True


def _nearest_members(klass: JavaClass, name: str, descriptor: str) -> list[str]:
    owners = [klass] if name == "<init>" else [*klass.superclasses(), *klass.superinterfaces()]
    members = [each for owner in owners for each in (owner.methods if descriptor[0] == "(" else owner.fields).values()]
    scored = [(likeness(name, each.name), likeness(descriptor, each.descriptor), each) for each in members]
    nearest = sorted([each for each in scored if each[0] >= _SIMILAR], key=lambda each: (-each[0], -each[1]))
    return list(dict.fromkeys(member_text(each.name, each.descriptor, each.flags) for _, _, each in nearest))[:_SHOWN]


def likeness(first: str, second: str, least: float = 0.0) -> float:
    matcher = SequenceMatcher(None, first[:200].lower(), second[:200].lower())
    return matcher.ratio() if matcher.real_quick_ratio() >= least and matcher.quick_ratio() >= least else 0.0


def for_unreadable_class(places: Places, name: str | None, loader: Loader, data: bytes) -> Answer:
    """Its format or its version was refused."""
    holders = [each for each in all_places(places, [loader]) if name in each.readers]
    supplier = next((each for each in holders if name and each.read(name) == data), None)
    release, newest = int.from_bytes(data[6:8]) - VERSION_OFFSET, loader.vm.release
    files = [(place, place.parsed(name)) for place in holders if place is not supplier and name]
    copies = [_copy(place, bool(file and file.major_version <= newest.max_class_version)) for place, file in files]
    is_too_new = data.startswith(b"\xca\xfe\xba\xbe") and release > newest.feature
    return {
        "supplier": name and dotted(name),
        "supplier_source": supplier and supplier.name,
        "versions": is_too_new and f"compiled for Java {release}, and the class library is Java {newest.feature}",
        "shadowed_copies": copies,
    }


def for_misnamed_class(found: str, source: str | None) -> Answer:
    return {"supplier": dotted(found), "supplier_source": source and short(location_of(source))}


def for_circular_class(places: Places, name: str, loader: Loader) -> Answer:
    holder = next((each for each in all_places(places, [loader]) if name in each.readers), None)
    return {"supplier": dotted(name), "supplier_source": holder and holder.name}
