"""What the class path can tell about one failure to link."""

from __future__ import annotations

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import TYPE_CHECKING, Any

from pyjava.diagnostics.explain.names import dotted, loader_name, member_text, source_of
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
    ClassFile,
)
from pyjava.vm.threads.frames import java_frames

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.loader import Loader

_SHOWN = 4
_SIMILAR = 0.6
_VERY_SIMILAR = 0.85
_FIRST_RELEASE_VERSION = 44  # a class file's major version is its release plus this
_ACCESS = (ACC_PRIVATE, 0, ACC_PROTECTED, ACC_PUBLIC)  # from narrow to wide


def home_of(klass: JavaClass) -> str:
    return f"{klass.java_name} of the loader {loader_name(klass.loader)}, from {source_of(klass)}"


def _all_places(places: Places, loaders: list[Loader]) -> list[Place]:
    chain = dict.fromkeys(each for loader in loaders for each in with_ancestors(loader))
    return list(dict.fromkeys(place for loader in chain for place in places.of_loader(loader)))


def _loaders_on_stack() -> list[Loader]:
    return list(dict.fromkeys(body.method.owner.loader for body, _ in java_frames()))


def for_mismatch(places: Places, error: str, subjects: dict[str, Any]) -> Answer:
    """The class is there, but not as its user expects."""
    klass, unimplemented = subjects["supplier"].element, subjects.get("unimplemented")
    member = (unimplemented.name, unimplemented.descriptor) if unimplemented else subjects.get("member")
    copies = [
        _copy(place, _fits(file, klass, error, member))
        for place in _all_places(places, [klass.loader, *_loaders_on_stack()])
        if klass.name in place.readers and place.name != source_of(klass) and (file := place.parsed(klass.name))
    ]
    return {
        "supplier": klass.java_name,
        "supplier_source": source_of(klass),
        "declared_in": unimplemented and f"{unimplemented.owner.java_name}, from {source_of(unimplemented.owner)}",
        "nearest_members": _nearest_members(klass, *member) if member else [],
        "shadowed_copies": copies,
    }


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
    scored = [(_likeness(name, each.name), _likeness(descriptor, each.descriptor), each) for each in members]
    nearest = sorted([each for each in scored if each[0] >= _SIMILAR], key=lambda each: (-each[0], -each[1]))
    return list(dict.fromkeys(member_text(each.name, each.descriptor, each.flags) for _, _, each in nearest))[:_SHOWN]


def _likeness(first: str, second: str, least: float = 0.0) -> float:
    matcher = SequenceMatcher(None, first[:200].lower(), second[:200].lower())
    return matcher.ratio() if matcher.real_quick_ratio() >= least and matcher.quick_ratio() >= least else 0.0


def for_missing_class(places: Places, name: str, loaders: list[Loader]) -> Answer:
    chain = dict.fromkeys(each for loader in loaders for each in with_ancestors(loader))
    looked = [{"loader": loader_name(each), "places": list(_describe_places(places, each))} for each in chain]
    searched = _all_places(places, loaders)
    unseen = [each for each in _all_places(places, list(loaders[0].vm.classes.loaders)) if each not in searched]
    return {
        "looked_in": looked,
        "near_misses": [
            *(f"it is in {each.name}, which none of these loaders searches" for each in unseen if name in each.readers),
            *_near_misses(name, searched),
        ][:_SHOWN],
    }


def _describe_places(places: Places, loader: Loader) -> Iterator[str]:
    own = places.of_loader(loader)
    if loader.is_privileged:
        yield "modules of the class library"
    elif not own:
        yield "places of its own choosing"
    yield from (f"{each.name} ({each.problem})" if each.problem else each.name for each in own)


def _near_misses(name: str, searched: list[Place]) -> list[str]:
    """Classes of the same simple name elsewhere, and of a similar one in the same package."""
    package, _, simple = name.rpartition("/")
    scored = []
    for place in searched:
        for other in place.readers:
            other_package, _, other_simple = other.rpartition("/")
            if other_simple.lower() == simple.lower():
                scored.append((1 + _likeness(name, other), other, place.name))
            elif (
                other_package == package
                and (likeness := _likeness(simple, other_simple, _VERY_SIMILAR)) >= _VERY_SIMILAR
            ):
                scored.append((likeness, other, place.name))
    return [f"{dotted(other)} in {place}" for _, other, place in sorted(scored, reverse=True) if other != name]


def for_unreadable_class(places: Places, name: str | None, loader: Loader, data: bytes) -> Answer:
    """Its format or its version was refused."""
    holders = [each for each in _all_places(places, [loader]) if name in each.readers]
    supplier = next((each for each in holders if name and each.read(name) == data), None)
    release, newest = int.from_bytes(data[6:8]) - _FIRST_RELEASE_VERSION, loader.vm.release
    files = [(place, place.parsed(name)) for place in holders if place is not supplier and name]
    copies = [_copy(place, bool(file and file.major_version <= newest.max_class_version)) for place, file in files]
    is_too_new = data.startswith(b"\xca\xfe\xba\xbe") and release > newest.feature
    return {
        "supplier": name and dotted(name),
        "supplier_source": supplier and supplier.name,
        "versions": is_too_new and f"compiled for Java {release}, and the class library is Java {newest.feature}",
        "shadowed_copies": copies,
    }
