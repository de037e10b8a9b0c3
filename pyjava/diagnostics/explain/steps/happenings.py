"""The VM's events as a recording words them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pyjava.diagnostics.explain.life import references
from pyjava.diagnostics.explain.life.steps import origin_of
from pyjava.diagnostics.explain.listing import short_constant
from pyjava.diagnostics.explain.names import loader_name
from pyjava.diagnostics.explain.steps.values import string_text, type_name
from pyjava.runtime_lib.java.lang.null_pointer_exception import extended_message
from pyjava.vm import events
from pyjava.vm.classes.members import Field, Method

if TYPE_CHECKING:
    from pyjava.diagnostics.explain.steps.frames import Happening
    from pyjava.diagnostics.explain.triggers import Triggers
    from pyjava.vm.heap.objects import JavaObject

_SHOWN_UNWINDINGS = 5  # in a row
_LONGEST_MESSAGE = 200


def happening(kind: str, text: str, **facts: Any) -> Happening:
    return {"kind": kind, "text": text, **facts}


def message_in(throwable: JavaObject) -> str:
    if throwable.detailMessage:
        return f": {string_text(throwable.detailMessage, _LONGEST_MESSAGE)}"
    klass = throwable.vm_class
    message = extended_message(klass.vm, throwable) if klass.name == "java/lang/NullPointerException" else None
    return f": {message}" if message else ""


def _because_of(failure: JavaObject) -> str:
    return type_name(failure.vm_class) + message_in(failure)


def add_for_a_class(happenings: list[Happening], event: events.ClassEvent, title: str, triggers: Triggers) -> None:
    klass, begun = event.klass, f"{title} is being initialised"
    match event:
        case events.ClassLoaded():
            text = f"{klass.java_name} is loaded by {loader_name(klass.loader)} from {origin_of(klass)}"
            happenings.append(happening("load", text))
        case events.ClassLinked():
            happenings.append(happening("link", f"{title} is linked"))
        case events.LinkingFailed():
            happenings.append(happening("failure", f"{title} cannot be linked, for {_because_of(event.failure)}"))
        case events.InitialisationStarted():
            happenings.append(happening("initialise", f"{begun}: {triggers.causes(event)[0]}"))
        case events.InitialisationEnded() if event.failure:
            happenings.append(happening("failure", f"{title} is erroneous, for {_because_of(event.failure)}"))
        case events.InitialisationEnded():
            is_at_once = bool(happenings) and happenings[-1]["text"].startswith(begun)  # and so told as one event
            why = happenings.pop()["text"].removeprefix(begun) if is_at_once else ""
            happenings.append(happening("initialised", f"{title} is initialised{why}"))


def of_a_reference(event: events.ReferenceResolved | events.CallSiteLinked) -> Happening:
    step = references.resolution(event) if isinstance(event, events.ReferenceResolved) else references.call_site(event)
    reference = f"{step['kind']} {short_constant(event.pool.file, event.index)} (constant {event.index})"
    if event.failure:
        return happening("failure", f"{reference} cannot be resolved, for {_because_of(event.failure)}")
    if isinstance(event, events.CallSiteLinked):
        linker = step["bootstrap_method"].split(".")[-2:]
        return happening("resolve", f"{reference} is linked by {'the VM, for ' * event.by_the_vm}{'.'.join(linker)}")
    entries, member = event.pool.entries, event.result
    if isinstance(member, Field | Method) and member.owner.pool.file.name != entries[entries[event.index][1]][1]:
        return happening("resolve", f"{reference} is resolved to that of {type_name(member.owner)}")
    return happening("resolve", f"{reference} is resolved")


def count_in(happenings: list[Happening], event: events.ClassEvent, is_the_programs: bool) -> None:
    """One event stands for all the loading and initialising that is not shown, until one that is shown."""
    if isinstance(event, events.ClassLoaded | events.InitialisationStarted):
        if not happenings or happenings[-1]["kind"] != "library":
            happenings.append(happening("library", "", loaded=0, initialised=0, are_of_the_library=True))
        tally = happenings[-1]
        tally["loaded" if isinstance(event, events.ClassLoaded) else "initialised"] += 1
        tally["are_of_the_library"] &= not is_the_programs
        counts = [f"{tally[each]:,} {each}" for each in ("loaded", "initialised") if tally[each]]
        tally["text"] = f"{'Library' if tally['are_of_the_library'] else 'Other'} classes: {', '.join(counts)}"


def add_unwinding(happenings: list[Happening], throwable: str, method: str) -> None:
    """A StackOverflowError leaves thousands of frames."""
    last = happenings[-_SHOWN_UNWINDINGS:]
    if len(last) < _SHOWN_UNWINDINGS or any(each["kind"] != "unwind" for each in last):
        happenings.append(happening("unwind", f"{throwable} leaves {method}", frames=1))
    else:
        last[-1]["frames"] += 1
        last[-1]["text"] = f"{throwable} leaves {last[-1]['frames']:,} more frames, of which the last is {method}"
