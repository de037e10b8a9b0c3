"""The VM's events as plain data, which outlasts the VM and keeps no class alive."""

from __future__ import annotations

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from pyjava.api.restrictions import Refusal
from pyjava.vm import events
from pyjava.vm.heap.strings import text_of


@dataclass(frozen=True)
class Event:
    """`name` is what it happened to: a phase, class, method, file, host or program. docs/python-api.md lists them."""

    kind: str
    name: str
    details: Mapping[str, Any] = field(default_factory=dict)


def _about_class(event: Any, **more: Any) -> tuple[str, dict[str, Any]]:
    klass = event.klass
    return klass.java_name, {"loader": klass.loader.description.strip("'"), "source": klass.source, **more}


def _about_throwable(event: Any) -> tuple[str, dict[str, Any]]:
    message = event.throwable.detailMessage
    return event.throwable.vm_class.java_name, {"message": message and text_of(message)}


_KINDS: dict[type, tuple[str, Callable[[Any], tuple[str, dict[str, Any]]]]] = {
    events.PhaseEntered: ("phase-entered", lambda event: (event.name, {})),
    events.PhaseLeft: ("phase-left", lambda event: (event.name, {})),
    events.ClassLoaded: ("class-loaded", _about_class),
    events.ClassLinked: ("class-linked", _about_class),
    events.InitialisationStarted: ("class-initialising", lambda event: _about_class(event, trigger=event.trigger)),
    events.InitialisationEnded: ("class-initialised", lambda event: _about_class(event, failed=bool(event.failure))),
    events.ClassUnloaded: ("class-unloaded", lambda event: (event.name, {})),
    events.LinkageFailed: ("linkage-failed", _about_throwable),
    events.ExceptionUncaught: ("exception-uncaught", _about_throwable),
    events.MethodCompiled: (
        "method-compiled",
        lambda event: (event.method.source_signature, {"refusal": event.refusal}),
    ),
    Refusal: ("refused", lambda event: (event.subject, {"action": event.action})),
}


def listener_for(function: Callable[[Event], object], kinds: tuple[str, ...]) -> Callable[[events.Event], None]:
    known = [kind for kind, _ in _KINDS.values()]
    if unknown := [kind for kind in kinds if kind not in known]:
        raise ValueError(f"there is no event {unknown[0]!r}, only {', '.join(known)}")
    wanted = {source: entry for source, entry in _KINDS.items() if entry[0] in (kinds or known)}

    def listen(event: events.Event) -> None:
        if entry := wanted.get(type(event)):
            try:
                function(Event(entry[0], *entry[1](event)))
            except Exception:  # a class that is half loaded cannot take it
                logging.getLogger("pyjava").exception("a listener failed at a %s event", entry[0])

    return listen
