"""A class's life as text: what went wrong, if anything did, and then each step."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from pyjava.diagnostics.explain.drawing import Part, columns, facts, folded, heading

if TYPE_CHECKING:
    from pyjava.diagnostics.explain.life.steps import Step
    from pyjava.diagnostics.explain.output import Answer

_LABELS = {
    "format": "verify 1: format", "structure": "verify 2: structure", "bytecode": "verify 3: bytecode",
    "references": "verify 4: references",
}  # fmt: skip
_STATES = {
    "loaded": "loaded, and never linked", "linked": "linked, and never initialised",
    "not defined": "its definition failed",
}  # fmt: skip
_SHOWN = 3


def draw(answer: Answer) -> Iterator[Part]:
    for absent in answer["never_loaded"]:
        yield from _absence(absent)
    for position, life in enumerate(answer["lives"]):
        yield from [folded("")] * bool(position or answer["never_loaded"])
        yield from _life(life)
    if answer["differences"]:
        yield facts([("unlike HotSpot", answer["differences"])])


def _absence(absent: Answer) -> Iterator[Part]:
    yield heading(f"No class that matches {absent['names']} was loaded", "bold red" if absent["failed"] else "bold")
    if not absent["requests"]:
        yield folded("  No loader was asked for one.")
    for each in absent["requests"]:
        yield facts(
            [
                ("asked for", each["class"]),
                ("because", each["because"]),
                ("not found by", ", then ".join(each["loaders_asked"])),
                ("error", each["error"]),
            ]
        )
    if absent["similar"]:
        yield facts([("similar names", absent["similar"])])


def _life(life: Answer) -> Iterator[Part]:
    state = _STATES.get(life["state"], life["state"])
    yield heading(f"{life['class']} in {life['defined_by']}: {state}", "bold red" if life["failed"] else "bold")
    faults = list(dict.fromkeys(_fault(each) for each in life["steps"] if "error" in each))
    early = [f"{_early_read(each)}, at {each['at'][0]}" for each in life["steps"] if "read_early" in each]
    yield facts([("failed", _first(faults)), ("read early", _first(early)), ("source", life["source"])])
    rows = []
    place: str | None = None
    for step in life["steps"]:
        lines = list(_lines(step, life))
        previous, place = place, step["at"][-1] if step["step"] == "resolution" and step["at"] else None
        if place:
            rows += [("", "", f"at {place}:")] * (place != previous)  # once for all that one line resolves
            lines = [f"  {each}" for each in lines]
        rows.append((step["section"], _LABELS.get(step["step"], step["step"]), "\n".join(lines)))
    yield columns(["section", "step", "what happened"], rows)
    if life["differences"]:
        yield facts([("unlike HotSpot", life["differences"])])


def _first(lines: list[str]) -> list[str]:
    return lines[:_SHOWN] + [f"and {len(lines) - _SHOWN} more"] * (len(lines) > _SHOWN)


def _fault(step: Step) -> str:
    return f"{step['step']}: {step['error']['message']}"


def _early_read(step: Step) -> str:
    return "{field} was still {value}, while its class was being initialised".format(**step["read_early"])


def _lines(step: Step, life: Answer) -> Iterator[str]:
    yield step["text"] + _target(step, life) + " (intrinsic)" * ("is_intrinsic" in step)
    details = [f"at {each}" for each in step.get("at", ()) if step["step"] != "resolution"]
    for label, value in [
        ("on thread", step.get("thread")),
        ("loaders asked:", ", then ".join(step.get("loaders_asked", ()))),
        ("superclass:", step.get("superclass")),
        ("interfaces:", ", ".join(step.get("interfaces", ()))),
        ("loaded for it:", ", ".join(step.get("loaded", ()))),
        ("looked at too:", ", ".join([each for each in step.get("consulted", ()) if each not in step["loaded"]])),
    ]:
        details += [f"{label} {value}"] * bool(value)
    if bootstrap := step.get("bootstrap_method"):
        details.append(f"by {'the VM, without running ' * (step['linked_by'] == 'the VM')}{bootstrap}")
    if "read_early" in step:
        details.append(f"read early: {_early_read(step)}")
    if "unlike_hotspot" in step:
        details.append(f"unlike HotSpot: {step['unlike_hotspot']}")
    if error := step.get("error"):
        times = f" ({step['times']} times)" * (step["times"] > 1)
        details += [f"FAILED{times}: {error['message']}", *(f"  {each}" for each in error["details"])]
        details += [f"caused by {each}" for each in error["causes"]]
        details += [f"thrown at {each}" for each in error["thrown_at"] if each not in step.get("at", ())]
    for each in step.get("statics", ()):
        kind = {True: " (ConstantValue)", False: " (default)", None: ""}[each.get("is_constant")]
        details.append(f"{each['type']} {each['name']} = {each['value']}{kind}")
    yield from (f"  {each}" for each in details)


def _target(step: Step, life: Answer) -> str:
    if "value" in step:
        return f" = {step['value']}"
    if not (target := step.get("resolved_to")):
        return ""
    if step["kind"] == "call site":
        return f" -> the hidden class {target['class']}"
    if step["kind"] != "class" and (target["class"], target["defined_by"]) == (life["class"], life["defined_by"]):
        return " -> its own"
    is_named = step["kind"] == "class" or f" {target['class']}." in step["reference"]
    declarer = "" if is_named else f"declared by {target['class']}, "
    is_plain = target["defined_by"] in (life["defined_by"], "bootstrap", "platform")
    return f" -> {declarer}in {target['source']}{'' if is_plain else ', of the loader ' + target['defined_by']}"
