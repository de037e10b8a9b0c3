"""The text of `--explain=class-path`: faults in full, and all else in a line for each jar."""

from __future__ import annotations

from collections.abc import Iterator

from pyjava.diagnostics.explain.drawing import Part, facts, folded, heading
from pyjava.diagnostics.explain.output import Answer
from pyjava.diagnostics.explain.wording import first_lines, first_of, outermost

_SHOWN, _SHOWN_LINES = 5, 12  # the JSON form has all


def draw(answer: Answer) -> Iterator[Part]:
    conflicts, absences, places = answer["conflicts"], answer["absent_packages"], answer["places"]
    for each in conflicts:
        if each["fault"]:
            yield heading(f"{each['user']} needs what {_supplier_in(each)} does not have", "bold red")
            kinds = {"missing member": each["missing_members"], "missing class": each["missing_classes"]}
            yield facts((label, _lines(problems)) for label, problems in kinds.items())
    for each in absences:
        if each["fault"]:
            yield heading(f"{each['user']} needs packages that are absent", "bold red")
            yield facts([("absent", _lines([{"what": one["package"], **one} for one in each["packages"]]))])
    unreadable, duplicates = (
        [f"{each['place']}: {line}" for each in places for line in _lines(each[kind])]
        for kind in ("unreadable", "duplicates")
    )
    sections = {
        "Unreadable": unreadable,
        "Missing from packages that are there, which is a fault if that code runs": [
            _summary(each) for each in conflicts if not each["fault"]
        ],
        "Classes that differ from an earlier copy": duplicates,
        "Absent packages, which may be optional": [
            f"{each['user']}: {first_of(outermost(one['package'] for one in each['packages']), _SHOWN)}"
            for each in absences
            if not each["fault"]
        ],
    }
    for title, lines in sections.items():
        if lines:
            yield heading(title)
            yield from (folded(f"  {line}") for line in first_lines(lines, _SHOWN_LINES))
    verdict = f"{len(places)} with problems" if places else "no problem"
    summary = f"Classes checked: {answer['classes']}. Places: {answer['searched']}, {verdict}."
    if places and not answer["fault"]:
        yield heading(f"{summary} None is judged a fault.")
    else:
        yield heading(summary, "bold red" if places else "bold green")
    if conflicts or absences:
        yield folded("--explain=reachable judges only what the main class can reach.")


def _supplier_in(conflict: Answer) -> str:
    return "it" if conflict["supplier"] == conflict["user"] else str(conflict["supplier"])


def _summary(conflict: Answer) -> str:
    missing = [each["what"] for each in (*conflict["missing_members"], *conflict["missing_classes"])]
    return f"{conflict['user']} names what {_supplier_in(conflict)} lacks: {first_of(missing, 1)}"


def _lines(problems: list[Answer]) -> list[str]:
    lines = [each["what"] + (f", in {first_of(each['classes'], 1)}" if each["classes"] else "") for each in problems]
    return first_lines(lines, _SHOWN)
