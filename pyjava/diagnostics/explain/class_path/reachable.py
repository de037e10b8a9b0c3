"""`--explain=reachable`: the references that the main class can reach and that would not link, and which are faults."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from pyjava.diagnostics.errors import DiagnosticsError
from pyjava.diagnostics.explain.class_path.classes import ClassPath, Member
from pyjava.diagnostics.explain.class_path.guards import Doubt, MethodCode
from pyjava.diagnostics.explain.class_path.reach import Reach, Step
from pyjava.diagnostics.explain.class_path.verdicts import KINDS, OPTIONAL, Judge, Verdict
from pyjava.diagnostics.explain.drawing import Part, facts, heading
from pyjava.diagnostics.explain.names import Names, dotted
from pyjava.diagnostics.explain.output import Answer, Output
from pyjava.diagnostics.explain.wording import counted, first_lines, first_of, outermost
from pyjava.diagnostics.terminal import plain
from pyjava.vm.classfile.bytecode import line_at

if TYPE_CHECKING:
    from pyjava.diagnostics.explain.places import Place
    from pyjava.vm.image.home import JavaHome

_MAINS = (("main", "([Ljava/lang/String;)V"), ("main", "()V"))
_CHAINS, _ENDS_OF_A_CHAIN, _SHOWN = 3, 5, 8  # the JSON form has all


def check_reachable(home: JavaHome, places: list[Place], names: Names, output: Output) -> int:
    """`names` is the main class. Without it, the manifest of the first place has that."""
    class_path = ClassPath(home, places)
    mains = dict(_main_of(class_path, each) for each in _main_names(places, names))
    reach = Reach(class_path)
    for name, main in mains.items():
        reach.enter(name, main)
    application = list(mains)[-1]
    package = application[: application.rfind("/") + 1]
    for name in class_path.suppliers[application].readers:
        if name.startswith(package):
            reach.enter_if_annotated(name)
    reach.explore()
    verdicts = Judge(reach, application).verdicts()
    found = {kind: [_describe(class_path, each) for each in verdicts if each.kind == kind] for kind in KINDS}
    answer = {
        "fault": bool(found["faults"]),
        "main_classes": [dotted(each) for each in mains],
        "methods": len(reach.methods),
        "classes": len({owner for owner, _ in reach.methods}),
        **found,
        "unreadable": [{"place": each.name, "problem": each.problem} for each in places if each.problem],
    }
    output.write("reachable", answer, _draw)
    return int(bool(found["faults"]))


def _main_names(places: list[Place], names: Names) -> list[str]:
    if names:
        return [each.strip() for each in names.text.split(",")]
    if found := list(filter(None, map(places[0].manifest.get, ("main-class", "start-class")))):
        return found
    raise DiagnosticsError(f"{plain(places[0].name)}: {places[0].problem or 'its manifest names no Main-Class'}")


def _main_of(class_path: ClassPath, given: str) -> tuple[str, Member]:
    name = given.replace(".", "/")
    matches = [name] if name in class_path.suppliers else list(filter(Names(given).match, class_path.suppliers))
    if not matches:
        raise DiagnosticsError(f"the main class '{plain(given)}' is not on the class path")
    for each in matches:
        for main in _MAINS:
            if not class_path.lacks_member(each, main):
                return each, main
    raise DiagnosticsError(f"{plain(dotted(matches[0]))} has no main method")


def _describe(class_path: ClassPath, verdict: Verdict) -> Answer:
    failure, step = verdict.failure, verdict.step
    holder, user = class_path.holder_of(failure.subject), failure.user or step.owner
    steps = [] if verdict.kind == OPTIONAL else list(step.back())[::-1]
    return {
        "error": failure.error,
        "what": failure.what,
        "problem": failure.problem,
        "supplier": holder,
        "absent_package": None if holder else class_path.family_of(failure.subject),
        "user": dotted(user),
        "user_source": class_path.holder_of(user),
        "reason": verdict.reason,
        "guessed": step.doubt >= Doubt.GUESS,
        "chain": [line for each in steps if (line := _line(class_path, each))],
    }


def _line(class_path: ClassPath, step: Step) -> str:
    if not step.member or not (file := class_path.file(step.owner)):
        return step.note and f"({step.note})"
    line = line_at(MethodCode(file, step.member).code, step.offset)
    place = file.attributes.get("SourceFile", "Unknown Source") + f":{line}" * (line >= 0)
    return f"{dotted(step.owner)}.{step.member[0]}({place})" + f", which {step.note}" * bool(step.note)


def _draw(answer: Answer) -> Iterator[Part]:
    faults = answer["faults"]
    verdict = counted(len(faults), "fault") if faults else "No fault found"
    reached = f"{counted(answer['methods'], 'method')} that {answer['main_classes'][-1]} can reach"
    yield heading(f"{verdict} in the {reached}", "bold red" if faults else "bold green")
    causes = _by_cause(faults)
    for cause in causes[:_CHAINS]:
        yield from _draw_cause(*cause)
    if others := [f"{each['what']} {each['problem']}, for {each['user']}" for each, *_ in causes[_CHAINS:]]:
        yield heading("Other faults", "bold red")
        yield facts([("", first_lines(others, _SHOWN))])
    doubtful = [cause[0] for cause in _by_cause(answer["doubtful"])]
    likelier = [
        f"{_missing(each)}, for {each['user']} in {each['user_source']}" for each in doubtful if not each["guessed"]
    ]
    guessed = outermost(_missing(each) for each in doubtful if each["guessed"])
    named = set(map(_missing, [*faults, *doubtful]))
    optional = outermost(name for name in map(_missing, answer["optional"]) if name not in named)
    rows: dict[str, str | list[str]] = {
        "may be needed": first_lines(likelier, _SHOWN),
        "less likely": first_of(guessed, _SHOWN),
        "seems optional": first_of(optional, _SHOWN),
        "unreadable": [f"{each['place']}: {each['problem']}" for each in answer["unreadable"]],
    }
    if any(rows.values()):
        yield heading("Would not link, but not judged a fault")
        yield facts(rows.items())


def _missing(failure: Answer) -> str:
    return str(failure["absent_package"] or failure["what"])


def _by_cause(failures: list[Answer]) -> list[list[Answer]]:
    """One absent library, or one jar of the wrong version, breaks many references."""
    causes = defaultdict(list)
    for each in failures:
        causes[each["absent_package"] or (each["user_source"], each["supplier"])].append(each)
    return list(causes.values())


def _draw_cause(failure: Answer, *others: Answer) -> Iterator[Part]:
    chain = failure["chain"]
    if len(chain) > 2 * _ENDS_OF_A_CHAIN + 1:
        left_out = f"({len(chain) - 2 * _ENDS_OF_A_CHAIN} more steps)"
        chain = [*chain[:_ENDS_OF_A_CHAIN], left_out, *chain[-_ENDS_OF_A_CHAIN:]]
    supplier = failure["supplier"] or "nothing on the class path has its package"
    yield heading(f"{failure['error']}: {failure['what']} {failure['problem']}", "bold red")
    rows = {"needed by": failure["user_source"], "supplier": supplier, "why": failure["reason"], "reached by": chain}
    yield facts(
        [*rows.items(), ("also", first_lines([f"{each['what']} {each['problem']}" for each in others], _CHAINS))]
    )
