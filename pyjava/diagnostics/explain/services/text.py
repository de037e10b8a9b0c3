"""The text form: what is notable in full, and the rest in a line each or less."""

from __future__ import annotations

from collections.abc import Iterator
from os.path import basename

from pyjava.diagnostics.explain.drawing import Part, columns, facts, folded, heading
from pyjava.diagnostics.explain.names import with_version
from pyjava.diagnostics.explain.output import Answer
from pyjava.diagnostics.explain.places import SERVICES
from pyjava.diagnostics.explain.services.look_ups import FAILED, IGNORED, INSTANTIATED
from pyjava.diagnostics.explain.wording import counted, first_lines

_MOST_IN_FULL, _MOST_NAMES = 4, 6  # the JSON form has all
_LIBRARY = "jrt:/"


def draw(answer: Answer) -> Iterator[Part]:
    look_ups, is_named = answer["look_ups"], bool(answer["names"])
    yield _summary(answer)
    routine = [each for each in look_ups if not is_named and _is_routine(each)]
    others = [each for each in look_ups if each not in routine]
    in_full = [each for each in others if is_named or len(others) <= _MOST_IN_FULL or _is_notable(each)]
    for look_up in in_full:
        yield folded("")
        yield heading(f"{look_up['service']}: {_outcome(look_up)}", "bold red" if look_up["fault"] else "bold")
        yield _facts(look_up)
    yield from _briefly([each for each in others if each not in in_full], routine)
    for each in answer["never_looked_up"]:
        yield folded("")
        yield heading(f"{each['service']}: never looked up with a ServiceLoader")
        yield facts([("declared", f"{_some(each['classes'])} in {each['source']}")])


def _briefly(others: list[Answer], routine: list[Answer]) -> Iterator[Part]:
    """A row for each service, however many places have asked for it."""
    rows: dict[str, dict[str, str]] = {}
    for look_up in others:
        row = rows.setdefault(look_up["service"], {})
        states = [(each["class"], each["state"]) for each in look_up["providers"]]
        for name, state in (
            *states,
            *((name, "undeclared") for each in look_up["near_misses"] for name in each["classes"]),
        ):
            if row.get(name) != INSTANTIATED:
                row[name] = state
    if others or routine:
        yield folded("")
    if cells := [
        (service, [f"{name} ({state})" for name, state in row.items()]) for service, row in rows.items() if row
    ]:
        yield columns(["service", "providers"], [(service, _some(lines, "\n")) for service, lines in cells])
    if empty := sorted(service for service, row in rows.items() if not row):
        yield folded("No provider was found for: ", ", ".join(empty))
    if services := sorted({each["service"] for each in routine}):
        yield folded("The class library found its own providers, or none, for: ", ", ".join(services))
    if others or routine:
        yield folded("To see a look-up in full, name its service: --explain=services:NAME")


def _summary(answer: Answer) -> Part:
    look_ups = answer["look_ups"]
    if not look_ups:
        return heading("No ServiceLoader was made" + f" for {answer['names']}" * bool(answer["names"]))
    count = len({each["service"] for each in look_ups})
    faulty = len({each["service"] for each in look_ups if each["fault"]})
    services = "1 service was" if count == 1 else f"{count} services were"
    return heading(f"{services} looked up, {f'{faulty} with a fault' if faulty else 'with no fault'}")


def _is_notable(look_up: Answer) -> bool:
    return look_up["fault"] or any(each["kind"] != "undeclared" for each in look_up["near_misses"])


def _is_routine(look_up: Answer) -> bool:
    is_own = all(each["source"].startswith(_LIBRARY) for each in look_up["providers"])
    return bool(look_up["by_the_library"] and is_own and not look_up["fault"] and not look_up["near_misses"])


def _outcome(look_up: Answer) -> str:
    states = [each["state"] for each in look_up["providers"] if each["state"] != IGNORED]
    if look_up["errors"] or any(each["errors"] for each in look_up["files"]):
        return "the look-up failed"
    if not look_up["iterated"]:
        return "its ServiceLoader was never iterated"
    if not states:
        return "no provider was found"
    failed = f", {states.count(FAILED)} failed" * (FAILED in states)
    return counted(len(states), "provider") + failed


def _facts(look_up: Answer) -> Part:
    askers = [f"{each['at']} in {each['source']}" for each in look_up["asked_at"]]
    loader = look_up["loader"] and look_up["loader"] + ", the thread's context loader" * look_up["is_context_loader"]
    modules = [each["name"] for each in look_up["modules"] if not each["source"].startswith(_LIBRARY)]
    modules += ["those of the class library"] * (len(modules) < len(look_up["modules"]))
    files = [line for each in look_up["files"] for line in _file(each, look_up["service"])]
    return facts([
        *(("near miss", _near_miss(each)) for each in look_up["near_misses"]),
        ("error", look_up["errors"]),
        ("providers", [line for each in look_up["providers"] for line in _provider(each)]),
        ("asked at", askers[:1]),
        ("for", askers[1:]),
        ("times", str(look_up["times"]) * (look_up["times"] > 1)),
        ("loader", loader),
        ("layer", look_up["layer"]),
        ("modules", _some(modules)),
        ("class path", _some([basename(each) if each.endswith(".jar") else each for each in look_up["places"]])),
        ("files", files or f"no {SERVICES}{look_up['service']}" * bool(loader)),
    ])  # fmt: skip


def _near_miss(miss: Answer) -> list[str]:
    return [f"{_some(miss['classes'])} in {with_version(miss['source'], miss['version'])}", f"  {miss['reason']}"]


def _provider(provider: Answer) -> list[str]:
    source = provider["source"]
    if provider["module"]:
        source = f"the module {provider['module']}" + f" ({source})" * (not source.startswith(_LIBRARY))
    return [
        f"{provider['class']}: {provider['state']}, declared by {source}",
        *(f"  {each}" for each in provider["reasons"]),
    ]


def _file(file: Answer, service: str) -> list[str]:
    return [
        f"{SERVICES}{service} in {file['source']}" + ", not reached" * (not file["read"]),
        *(f"  {each}" for each in file["errors"]),
    ]


def _some(names: list[str], separator: str = ", ") -> str:
    return separator.join(first_lines(names, _MOST_NAMES))
