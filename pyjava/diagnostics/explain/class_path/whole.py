"""`--explain=class-path`: every reference of every class, with the likeliest faults first."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial
from typing import TYPE_CHECKING

from pyjava.diagnostics.explain.class_path.classes import (
    LIBRARY,
    MEMBER_TAGS,
    ClassPath,
    element_of,
)
from pyjava.diagnostics.explain.class_path.declarations import Declarations
from pyjava.diagnostics.explain.class_path.guards import Guards
from pyjava.diagnostics.explain.class_path.references import signature_of
from pyjava.diagnostics.explain.class_path.usage import application_classes, used_by
from pyjava.diagnostics.explain.class_path.whole_text import draw
from pyjava.diagnostics.explain.names import Names, dotted
from pyjava.diagnostics.explain.output import Answer, Output
from pyjava.vm.classfile import model
from pyjava.vm.classfile.bytecode import decode
from pyjava.vm.classfile.model import ClassFile, Code, unpack_attributes

if TYPE_CHECKING:
    from pyjava.diagnostics.explain.places import Place
    from pyjava.vm.image.home import JavaHome

_NAMES_A_CLASS = ("new", "anewarray", "multianewarray", "checkcast", "instanceof", "ldc")
_KINDS = ("unreadable", "duplicates", "missing_classes", "missing_members")

Problem = tuple[str, str, str]  # its kind, what is missing, and the class that it is about


def check(home: JavaHome, places: list[Place], names: Names, output: Output) -> int:
    """Only the classes that `names` match, if it is given, are checked."""
    class_path = ClassPath(home, places)
    findings = [_Findings(place, class_path, names) for place in places]
    reports = [each.report() for each in findings if any(each.found.values())]
    declarations = Declarations(class_path)
    roots = [name for each in findings for name in each.checked] if names else application_classes(class_path)
    used = set(map(dotted, used_by(class_path, declarations, roots)))
    conflicts = sorted([conflict for each in findings for conflict in each.conflicts(used)], key=_rank)
    absences = [absence for each in findings for absence in each.absences(used, declarations)]
    absences.sort(key=lambda each: not each["fault"])
    answer = {
        "fault": any(each["fault"] for each in (*conflicts, *absences, *reports)),
        "classes": sum(len(each.checked) for each in findings),
        "searched": len(places),
        "conflicts": conflicts,
        "absent_packages": absences,
        "places": reports,
    }
    output.write("class-path", answer, draw)
    return int(bool(reports))


def _rank(conflict: Answer) -> tuple[bool, ...]:
    return not conflict["fault"], not conflict["missing_members"], not _is_between_jars(conflict)


def _is_between_jars(conflict: Answer) -> bool:
    """Libraries test for the release of Java, and leave out parts of themselves."""
    return conflict["supplier"] not in (LIBRARY, conflict["user"])


class _Findings:
    """What is wrong with one place."""

    def __init__(self, place: Place, class_path: ClassPath, names: Names) -> None:
        self.place, self.class_path = place, class_path
        self.found: dict[str, dict[str, list[str]]] = {kind: defaultdict(list) for kind in _KINDS}
        self.subjects: dict[str, str] = {}  # the class that each missing thing is about
        self.checked = [name for name in place.readers if not names or names.match(name)]
        # A library may name what it can do without. The application's own code seldom does.
        self.is_own = place in class_path.own_places
        self._guarded = cache(partial(_guarded_members, class_path))
        if place.problem:
            self.found["unreadable"][place.problem] = []
        for name in self.checked:
            for kind, what, subject in self._problems_of(name):
                self.found[kind][what].append(dotted(name))
                self.subjects[what] = subject

    def _problems_of(self, name: str) -> Iterator[Problem]:
        supplier = self.class_path.suppliers[name]
        if supplier is not self.place:
            if supplier.read(name) != self.place.read(name):
                yield "duplicates", f"{supplier.name}, which comes first", name
        elif (file := self.class_path.file(name)) is None:
            yield "unreadable", "not a valid class file", name
        elif file.name != name:  # no loader would take it
            return
        elif (release := file.major_version - model.VERSION_OFFSET) > self.class_path.home.feature:
            yield "unreadable", f"compiled for Java {release}", name
        else:
            yield from dict.fromkeys(_unresolved(file, self.class_path))

    def _listed(self, kind: str) -> list[Answer]:
        return [{"what": what, "classes": users} for what, users in self.found[kind].items()]

    def report(self) -> Answer:
        listed = {kind: self._listed(kind) for kind in _KINDS}
        is_fault = bool(self.place.problem or (self.is_own and listed["unreadable"]))
        return {"place": self.place.name, "fault": is_fault, "classes": len(self.checked), **listed}

    def conflicts(self, used: set[str]) -> Iterator[Answer]:
        """What it misses in packages that are there, by their supplier."""
        by_holder: dict[str, Answer] = defaultdict(lambda: {"missing_members": [], "missing_classes": []})
        for kind in ("missing_members", "missing_classes"):
            for each in self._listed(kind):
                if holder := self.class_path.holder_of(self.subjects[each["what"]]):
                    by_holder[holder][kind].append(each)
        for holder, missing in by_holder.items():
            conflict = {"user": self.place.title, "supplier": holder, **missing}
            needed = set()
            if _is_between_jars(conflict):
                needed = {each["what"] for each in missing["missing_members"] if self._is_needed(each, used)}
                missing["missing_members"].sort(key=lambda each: each["what"] not in needed)
            yield {**conflict, "fault": self.is_own or bool(needed)}

    def _is_needed(self, member: Answer, used: set[str]) -> bool:
        return any(member["what"] not in self._guarded(each) for each in member["classes"] if each in used)

    def absences(self, used: set[str], declarations: Declarations) -> Iterator[Answer]:
        """What it misses in packages that are not there: those that it needs, and then the others."""
        users: dict[str, set[str]] = defaultdict(set)
        needed = set()
        for what, classes in self.found["missing_classes"].items():
            if not self.class_path.holder_of(name := self.subjects[what]):
                users[family := self.class_path.family_of(name)].update(classes)
                if self.is_own or (not used.isdisjoint(classes) and declarations.need_for(name, self.place)):
                    needed.add(family)
        ranked = sorted(users, key=lambda each: (-len(users[each]), each))
        for is_fault in (True, False):
            packages = [
                {"package": each, "classes": sorted(users[each])} for each in ranked if (each in needed) == is_fault
            ]
            if packages:
                yield {"user": self.place.title, "fault": is_fault, "packages": packages}


def _guarded_members(class_path: ClassPath, user: str) -> set[str]:
    """Those that a class uses only where it is ready for them not to link."""
    file = class_path.file(user.replace(".", "/"))
    return {signature_of(*each) for each in Guards(class_path).guarded_members(file)} if file else set()


def _unresolved(file: ClassFile, class_path: ClassPath) -> Iterator[Problem]:
    missing = {
        index: element_of(entry[1])
        for index, entry in enumerate(file.pool)
        if entry[0] == model.CLASS and class_path.lacks_class(element_of(entry[1]))
    }
    # The pool also names classes only to say that they are nested, or may be thrown.
    for index in sorted(missing and missing.keys() & _used(file)):
        yield "missing_classes", dotted(missing[index]), missing[index]
    for entry in file.pool:
        if entry[0] in MEMBER_TAGS and class_path.lacks_member(owner := file.pool[entry[1]][1], entry[2:]):
            subject = class_path.should_declare(owner, entry[2:], file.name)
            yield "missing_members", signature_of(owner, entry[2:]), subject


def _used(file: ClassFile) -> set[int]:
    supertypes = [(model.CLASS, each) for each in (file.super_name, *file.interface_names)]
    used = {index for index, entry in enumerate(file.pool) if entry in supertypes}
    used.update(entry[1] for entry in file.pool if entry[0] in MEMBER_TAGS)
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
