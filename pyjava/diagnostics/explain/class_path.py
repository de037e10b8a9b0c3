"""Will this class path link? Answered from the files alone, as if one loader searched them in order."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from rich.console import RenderableType

from pyjava.diagnostics.explain.names import Names, dotted, member_text
from pyjava.diagnostics.explain.output import Answer, Output, facts, heading
from pyjava.diagnostics.explain.places import Place
from pyjava.vm.classfile import model
from pyjava.vm.classfile.bytecode import decode
from pyjava.vm.classfile.model import ClassFile, Code, unpack_attributes
from pyjava.vm.classfile.parser import parse_class
from pyjava.vm.well_known import SIGNATURE_POLYMORPHIC_CLASSES

if TYPE_CHECKING:
    from pyjava.vm.image.home import JavaHome

_MEMBER_TAGS = (model.FIELDREF, model.METHODREF, model.INTERFACE_METHODREF)
_NAMES_A_CLASS = ("new", "anewarray", "multianewarray", "checkcast", "instanceof", "ldc")
_KINDS = {
    "unreadable": "unreadable", "duplicates": "differs from", "missing_classes": "missing class",
    "missing_members": "missing member",
}  # fmt: skip
_SHOWN = 8  # of each kind in each place; the JSON form has all


def read_from_library(home: JavaHome, name: str) -> ClassFile | None:
    module = home.image.module_of(name.rpartition("/")[0])
    data = home.image.read(module, f"{name}.class") if module else None
    return parse_class(data) if data else None


class ClassPath:
    def __init__(self, home: JavaHome, places: list[Place]) -> None:
        self.home = home
        self.suppliers = {name: place for place in reversed(places) for name in place.readers}
        self.file = cache(self._read)
        self.members = cache(self._members)

    def _read(self, name: str) -> ClassFile | None:
        supplier = self.suppliers.get(name)
        return read_from_library(self.home, name) or (supplier.parsed(name) if supplier else None)

    def _members(self, name: str) -> set[tuple[str, str]]:
        file = self.file(name)
        return {info[1:3] for info in (*file.fields, *file.methods)} if file else set()

    def lacks_class(self, name: str) -> bool:
        return bool(name) and name not in self.suppliers and self.file(name) is None

    def lacks_member(self, name: str, member: tuple[str, str]) -> bool:
        """False also where a missing supertype leaves it open."""
        pending, seen = ["java/lang/Object" if name[0] == "[" else name], set()
        while pending:
            seen.add(current := pending.pop())
            file = self.file(current)
            if file is None or member in self.members(current) or current in SIGNATURE_POLYMORPHIC_CLASSES:
                return False
            if member[0] != "<init>":
                pending += [each for each in (file.super_name, *file.interface_names) if each and each not in seen]
        return True

    def problems_of(self, file: ClassFile) -> Iterator[tuple[str, str]]:
        """The kind of each problem, and what is missing."""
        missing = {
            index: _element(entry[1])
            for index, entry in enumerate(file.pool)
            if entry[0] == model.CLASS and self.lacks_class(_element(entry[1]))
        }
        # The pool also names classes only to say that they are nested, or may be thrown.
        yield from (
            ("missing_classes", dotted(missing[each])) for each in sorted(missing and missing.keys() & _used(file))
        )
        for entry in file.pool:
            if entry[0] in _MEMBER_TAGS and self.lacks_member(owner := file.pool[entry[1]][1], entry[2:]):
                yield "missing_members", member_text(f"{dotted(owner)}.{entry[2]}", entry[3])


def _element(name: str) -> str:
    """Nothing, for an array of primitives."""
    return name.lstrip("[")[1:-1] if name[0] == "[" else name


def _used(file: ClassFile) -> set[int]:
    supertypes = [(model.CLASS, each) for each in (file.super_name, *file.interface_names)]
    used = {index for index, entry in enumerate(file.pool) if entry in supertypes}
    used.update(entry[1] for entry in file.pool if entry[0] in _MEMBER_TAGS)
    for info in file.methods:
        if parts := unpack_attributes(info[3]).get("Code"):
            code = Code(*parts)
            used.update(handler[3] for handler in code.handlers)
            try:
                operands = [operand for _, opcode, operand in decode(code.bytecode) if opcode.family in _NAMES_A_CLASS]
            except Exception:  # bad code is the verifier's to report
                continue
            used.update(each if isinstance(each, int) else each[0] for each in operands)
    return used


def check(home: JavaHome, places: list[Place], names: Names, output: Output) -> int:
    """Only the classes that `names` match, if it is given, are checked."""
    class_path = ClassPath(home, places)
    reports = [_report_on(place, class_path, names) for place in places]
    faulty = [each for each in reports if any(each[kind] for kind in _KINDS)]
    answer = {"classes": sum(each["classes"] for each in reports), "searched": len(places), "places": faulty}
    output.write("class-path", answer, _draw)
    return int(bool(faulty))


def _report_on(place: Place, class_path: ClassPath, names: Names) -> Answer:
    found: dict[str, dict[str, list[str]]] = {kind: defaultdict(list) for kind in _KINDS}
    if place.problem:
        found["unreadable"][place.problem] = []
    checked = [name for name in place.readers if not names or names.match(name)]
    for name in checked:
        supplier = class_path.suppliers[name]
        if supplier is not place:
            if supplier.read(name) != place.read(name):
                found["duplicates"][f"{supplier.name}, which comes first"].append(dotted(name))
        elif (file := class_path.file(name)) is None:
            found["unreadable"]["not a valid class file"].append(dotted(name))
        elif file.major_version > class_path.home.feature + 44:
            found["unreadable"][f"compiled for Java {file.major_version - 44}"].append(dotted(name))
        elif file.name == name:
            for kind, what in dict.fromkeys(class_path.problems_of(file)):
                found[kind][what].append(dotted(name))
    listed = {kind: [{"what": what, "classes": users} for what, users in each.items()] for kind, each in found.items()}
    return {"place": place.name, "classes": len(checked), **listed}


def _draw(answer: Answer) -> Iterator[RenderableType]:
    def lines(problems: list[Answer]) -> Iterator[str]:
        for each in problems[:_SHOWN]:
            users = each["classes"]
            yield each["what"]
            if users:
                yield f"  in {users[0]}" + f" and {len(users) - 1} more" * (len(users) > 1)
        if len(problems) > _SHOWN:
            yield f"and {len(problems) - _SHOWN} more"

    for place in answer["places"]:
        yield heading(place["place"])
        yield facts((label, list(lines(place[kind]))) for kind, label in _KINDS.items())
    verdict = f"{len(answer['places'])} with problems" if answer["places"] else "no problem"
    summary = f"Classes checked: {answer['classes']}. Places: {answer['searched']}, {verdict}."
    yield heading(summary, "bold red" if answer["places"] else "bold green")
