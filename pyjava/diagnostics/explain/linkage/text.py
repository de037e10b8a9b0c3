"""The text form of the answers."""

from __future__ import annotations

from collections.abc import Iterator

from pyjava.diagnostics.explain.drawing import Part, facts, folded, heading
from pyjava.diagnostics.explain.names import with_version
from pyjava.diagnostics.explain.output import Answer
from pyjava.diagnostics.explain.wording import first_lines

_LABELS = {
    "options": "run with", "remedy": "note", "reasons": "suspected for", "caller": "needed at", "caller_source": "in",
    "needed": "needed", "supplier": "class", "supplier_source": "came from", "declared_in": "declared in",
    "nearest_members": "it has", "shadowed_copies": "other copies", "definitions": "the two classes",
    "rest_of_package": "its package", "loaded": "but there is", "library_file": "looked for", "symbols": "looked for",
    "near_misses": "near misses", "versions": "versions", "actual": "the object's", "expected": "the cast's",
    "first_failure": "first failure", "wrapped_in": "wrapped in", "caught_by": "caught by", "looked_in": "looked in",
    "details": "details",
}  # fmt: skip
_OUTCOMES = {"possible cause": ("Possible cause: ", "bold yellow"), "caught": ("Caught: ", "bold")}
_MOST_PLACES, _MOST_NAMES = 12, 5  # the JSON form has all


def draw(answer: Answer) -> Iterator[Part]:
    if answer["error"] is None:
        yield from _draw_summary(answer)
        return
    yield _title(answer)
    shown = answer | {key: list(map(line, answer.get(key, ()))) for key, line in _LINES.items()}
    shown["options"] = " ".join(answer.get("options", ()))
    if "supplier_version" in answer:
        shown["supplier_source"] = with_version(answer["supplier_source"], answer["supplier_version"])
    yield facts((label, shown.get(key)) for key, label in _LABELS.items())


def draw_briefly(answer: Answer) -> Iterator[Part]:
    """One of many."""
    yield _title(answer)
    yield facts([("caught by", [_handler(each) for each in answer.get("caught_by", ())][-1:])])


def _title(answer: Answer) -> Part:
    prefix, style = _OUTCOMES.get(answer["outcome"], ("", "bold red"))
    return heading(prefix + answer["error"], style)


def _draw_summary(answer: Answer) -> Iterator[Part]:
    probes = answer.get("probes", [])
    if "loaded" in answer:
        yield heading(f"No failure to link concerns a class that matches {answer['names']}")
    else:
        yield heading("No failure to link went uncaught")
    rows = [
        ("loaded", first_lines(answer["loaded"] or ["no such class"], _MOST_NAMES) if "loaded" in answer else []),
        ("the library probed for", first_lines(answer.get("library_probes", []), _MOST_NAMES)),
        ("caught, latest first", first_lines(probes[::-1], _MOST_NAMES)),
    ]
    if any(lines for _, lines in rows):
        yield facts(rows)
    if probes:
        yield folded(
            "Programs often provoke such failures on purpose. To see one, name its class: --explain=linkage:NAME"
        )


def _handler(handler: Answer) -> str:
    doubt = ", which may throw it on" if handler["may_throw_it_on"] else ""
    return f"{handler['at']} in {handler['source']}{doubt}"


def _definition(each: Answer) -> str:
    definer = f", defined by {each['defined_by']}," * (each["defined_by"] != each["seen_by"])
    return f"{each['seen_by']} has {each['class']}{definer} from {with_version(each['source'], each['version'])}"


def _package(each: Answer) -> str:
    classes = "1 other class" if each["classes"] == 1 else f"{each['classes']} other classes"
    return f"{with_version(each['source'], each['version'])} has {classes} of it, but not this one"


_LINES = {
    "shadowed_copies": lambda each: f"{each['source']} ({each['verdict']})",
    "looked_in": lambda each: f"{each['loader']}: {', '.join(first_lines(each['places'], _MOST_PLACES))}",
    "caught_by": _handler,
    "definitions": _definition,
    "rest_of_package": _package,
}
