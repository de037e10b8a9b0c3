"""Names that no class ever had: who asked for them, and what may have been meant."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from pyjava.diagnostics.explain.names import Names, dotted, message_of
from pyjava.vm import events

if TYPE_CHECKING:
    from pyjava.diagnostics.explain.output import Answer
    from pyjava.diagnostics.explain.requests import Requests

_SHOWN = 5


class Absences:
    def __init__(self, names: Names, requests: Requests) -> None:
        self._names, self._requests = names, requests
        self._loaded: set[str] = set()
        self._sought: dict[str, Answer] = {}  # the first request for each name that has had no class yet

    def note(self, event: events.Event) -> None:
        """After the requests have noted it."""
        if isinstance(event, events.ClassLoaded):
            self._loaded.add(event.klass.name)
            self._sought.pop(event.klass.name, None)
        elif isinstance(event, events.LoadStarted | events.LoaderAsked):
            if (name := event.name) not in self._loaded and self._names.match(name):
                if name not in self._sought:
                    because = self._requests.causes(name)
                    self._sought[name] = {"class": dotted(name), "because": because, "loaders_asked": [], "error": None}
                asked = self._sought[name]["loaders_asked"]
                asked += [each for each in self._requests.loaders_asked(name) if each not in asked]
        elif isinstance(event, events.LinkageFailed) and "missing" in event.subjects:
            sought = self._sought.get(event.subjects["missing"])
            if sought and event.throwable.vm_class.name == "java/lang/NoClassDefFoundError":
                sought["error"] = message_of(event.throwable)

    def among(self, names: Names, found: list[str]) -> list[Answer]:
        """A name that Java code only probed for is no failure. One that the VM needed is."""
        answers = []
        for pattern in [Names(each.strip()) for each in names.text.split(",")]:
            if not any(pattern.match(each) or pattern.match("+".join(each.rsplit("/", 1))) for each in found):
                sought = [each for each in list(self._sought.values()) if pattern.match(each["class"])]
                failed = any(each["error"] for each in sought)
                similar = self._similar_to(pattern.text)
                answers.append({"names": pattern.text, "failed": failed, "requests": sought, "similar": similar})
        return answers

    def _similar_to(self, name: str) -> list[str]:
        """Loaded classes of the same simple name, whatever their package, nesting and case."""
        wanted = _simple(name.removesuffix(".class").removesuffix(".java"))
        return sorted([dotted(each) for each in list(self._loaded) if _simple(each) == wanted])[:_SHOWN]


def _simple(name: str) -> str:
    return re.split(r"[./$]", name.partition("+0x")[0])[-1].lower()  # a hidden class's name ends in an address
