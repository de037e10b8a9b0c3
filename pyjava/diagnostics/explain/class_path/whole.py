"""`--explain=class-path`: every reference of every class, with the likeliest faults first."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from pyjava.diagnostics.explain.class_path.classes import FIRST_RELEASE_VERSION, LIBRARY, ClassPath, element_of
from pyjava.diagnostics.explain.class_path.wording import counted, first_of
from pyjava.diagnostics.explain.drawing import Part, facts, folded, heading
from pyjava.diagnostics.explain.names import Names, dotted, member_text
from pyjava.diagnostics.explain.output import Answer, Output
from pyjava.vm.classfile import model
from pyjava.vm.classfile.bytecode import decode
from pyjava.vm.classfile.model import ClassFile, Code, unpack_attributes

if TYPE_CHECKING:
    from pyjava.diagnostics.explain.places import Place
    from pyjava.vm.image.home import JavaHome

_MEMBER_TAGS = (model.FIELDREF, model.METHODREF, model.INTERFACE_METHODREF)
_NAMES_A_CLASS = ("new", "anewarray", "multianewarray", "checkcast", "instanceof", "ldc")
_KINDS = ("unreadable", "duplicates", "missing_classes", "missing_members")
_SHOWN, _SHOWN_PLACES = 5, 12  # the JSON form has all

Problem = tuple[str, str, str]  # its kind, what is missing, and the class that it is about


def check(home: JavaHome, places: list[Place], names: Names, output: Output) -> int:
    """Only the classes that `names` match, if it is given, are checked."""
    class_path = ClassPath(home, places)
    findings = [_Findings(place, class_path, names) for place in places]
    reports = [each.report() for each in findings if any(each.found.values())]
    conflicts = sorted([conflict for each in findings for conflict in each.conflicts()], key=_rank)
    absences = sorted(filter(None, [each.absences() for each in findings]), key=lambda each: not each["fault"])
    answer = {
        "fault": any(each["fault"] for each in (*conflicts, *absences, *reports)),
        "classes": sum(len(each.checked) for each in findings),
        "searched": len(places),
        "conflicts": conflicts,
        "absent_packages": absences,
        "places": reports,
    }
    output.write("class-path", answer, _draw)
    return int(bool(reports))


def _rank(conflict: Answer) -> tuple[bool, bool]:
    return not conflict["fault"], not conflict["missing_members"]


class _Findings:
    """What is wrong with one place."""

    def __init__(self, place: Place, class_path: ClassPath, names: Names) -> None:
        self.place, self.class_path = place, class_path
        self.found: dict[str, dict[str, list[str]]] = {kind: defaultdict(list) for kind in _KINDS}
        self.subjects: dict[str, str] = {}  # the class that each missing thing is about
        self.checked = [name for name in place.readers if not names or names.match(name)]
        # A library may name what it can do without. The application's own code seldom does.
        self.is_own = place.is_folder or (place is class_path.places[0] and not place.version)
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
        elif (release := file.major_version - FIRST_RELEASE_VERSION) > self.class_path.home.feature:
            yield "unreadable", f"compiled for Java {release}", name
        elif file.name == name:
            yield from dict.fromkeys(_unresolved(file, self.class_path))

    def _listed(self, kind: str) -> list[Answer]:
        return [{"what": what, "classes": users} for what, users in self.found[kind].items()]

    def report(self) -> Answer:
        listed = {kind: self._listed(kind) for kind in _KINDS}
        is_fault = bool(self.place.problem or (self.is_own and listed["unreadable"]))
        return {"place": self.place.name, "fault": is_fault, "classes": len(self.checked), **listed}

    def conflicts(self) -> Iterator[Answer]:
        """What it misses in packages that are there, by their supplier."""
        by_holder: dict[str, Answer] = defaultdict(lambda: {"missing_members": [], "missing_classes": []})
        for kind in ("missing_members", "missing_classes"):
            for each in self._listed(kind):
                if holder := self.class_path.holder_of(self.subjects[each["what"]]):
                    by_holder[holder][kind].append(each)
        for holder, missing in by_holder.items():
            # Libraries test for the release of Java, and leave out parts of themselves.
            is_fault = self.is_own or (holder not in (LIBRARY, self.place.title) and bool(missing["missing_members"]))
            yield {"user": self.place.title, "supplier": holder, "fault": is_fault, **missing}

    def absences(self) -> Answer | None:
        users: dict[str, set[str]] = defaultdict(set)
        for what, classes in self.found["missing_classes"].items():
            if not self.class_path.holder_of(self.subjects[what]):
                users[self.class_path.family_of(self.subjects[what])].update(classes)
        ranked = sorted(users, key=lambda each: (-len(users[each]), each))
        packages = [{"package": each, "classes": sorted(users[each])} for each in ranked]
        return {"user": self.place.title, "fault": self.is_own, "packages": packages} if packages else None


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
        if entry[0] in _MEMBER_TAGS and class_path.lacks_member(owner := file.pool[entry[1]][1], entry[2:]):
            yield "missing_members", member_text(f"{dotted(owner)}.{entry[2]}", entry[3]), owner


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


def _draw(answer: Answer) -> Iterator[Part]:
    conflicts, absences, places = answer["conflicts"], answer["absent_packages"], answer["places"]
    for each in conflicts:
        if each["fault"]:
            yield heading(f"{each['user']} needs what {each['supplier']} does not have", "bold red")
            kinds = {"missing member": each["missing_members"], "missing class": each["missing_classes"]}
            yield facts((label, _lines(problems)) for label, problems in kinds.items())
    for each in absences:
        if each["fault"]:
            yield heading(f"{each['user']} needs packages that are absent", "bold red")
            yield facts([("absent", _lines([{"what": one["package"], **one} for one in each["packages"]]))])
    for label, kind in (("Unreadable", "unreadable"), ("Classes that differ from an earlier copy", "duplicates")):
        yield from _section(label, [(each["place"], _lines(each[kind])) for each in places if each[kind]])
    yield from _section(
        "Missing from packages that are there, which is a fault if that code runs",
        [(each["user"], [_summary(each)]) for each in conflicts if not each["fault"]],
    )
    yield from _section(
        "Absent packages, which libraries name for their optional features",
        [
            (each["user"], [first_of([one["package"] for one in each["packages"]], _SHOWN)])
            for each in absences
            if not each["fault"]
        ],
    )
    verdict = f"{len(places)} with problems" if places else "no problem"
    summary = f"Classes checked: {answer['classes']}. Places: {answer['searched']}, {verdict}."
    is_clean = not places
    yield heading(summary, "bold red" if answer["fault"] else "bold green" if is_clean else "bold")
    if conflicts or absences:
        yield folded("--explain=reachable judges only what the main class can reach.")


def _section(title: str, rows: list[tuple[str, list[str]]]) -> Iterator[Part]:
    if rows:
        yield heading(title)
        yield from (folded((f"  {place}: ", "cyan"), line) for place, lines in rows[:_SHOWN_PLACES] for line in lines)
    if len(rows) > _SHOWN_PLACES:
        yield folded(f"  and {counted(len(rows) - _SHOWN_PLACES, 'more place')}")


def _summary(conflict: Answer) -> str:
    missing = [each["what"] for each in (*conflict["missing_members"], *conflict["missing_classes"])]
    return f"{first_of(missing, 1)}, not in {'itself' if conflict['supplier'] == conflict['user'] else conflict['supplier']}"


def _lines(problems: list[Answer]) -> list[str]:
    lines = [each["what"] + (f", in {first_of(each['classes'], 1)}" if each["classes"] else "") for each in problems]
    return lines if len(lines) <= _SHOWN + 1 else [*lines[:_SHOWN], f"and {len(lines) - _SHOWN} more"]
