"""Why was this class loaded, and why initialised?"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from pyjava.diagnostics.explain.differences import differences_in_loading, differences_of, is_made_by_the_vm
from pyjava.diagnostics.explain.drawing import Part, facts, heading
from pyjava.diagnostics.explain.names import Names, loader_name, source_of
from pyjava.diagnostics.explain.output import Answer, Output
from pyjava.diagnostics.explain.requests import Requests
from pyjava.diagnostics.explain.triggers import Triggers
from pyjava.vm import events

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.machine import Machine


class History:
    def __init__(self, vm: Machine, names: Names, output: Output) -> None:
        self.names = names
        self.output = output
        self.requests = Requests()
        self.triggers = Triggers()
        self.answers: list[Answer] = []
        self.by_class: WeakKeyDictionary[JavaClass, Answer] = WeakKeyDictionary()
        self.own_call_sites = 0

    def __call__(self, event: events.Event) -> None:
        self.requests.note(event)
        self.triggers.note(event)
        if isinstance(event, events.ClassLoaded):
            if self.names.match(event.klass.name):
                self._note_loading(event.klass)
            self.requests.finish(event.klass.name)
        elif isinstance(event, events.InitialisationStarted):
            if answer := self.by_class.get(event.klass):
                answer["trigger"], answer["initialised_because"] = event.trigger, self.triggers.causes(event)
        elif isinstance(event, events.CallSiteLinked):
            self.own_call_sites += event.by_the_vm
        elif isinstance(event, events.VmHalting):
            self._write(self.names, list(self.answers), self.output)

    def report(self, names: Names, output: Output) -> None:
        """On some of the classes that were followed."""
        self._write(names, [each for each in list(self.answers) if names.match(each["class"])], output)

    def _write(self, names: Names, classes: list[Answer], output: Output) -> None:
        differences = differences_in_loading(names, [each["class"] for each in classes], self.own_call_sites)
        output.write("class", {"names": names.text, "classes": classes, "differences": differences}, _draw)

    def _note_loading(self, klass: JavaClass) -> None:
        answer = self.by_class[klass] = {
            "class": klass.java_name,
            "loaded_because": causes_of_loading(self.requests, klass),
            "loaders_asked": self.requests.loaders_asked(klass.name),
            "defined_by": loader_name(klass.loader),
            "source": source_of(klass),
            "trigger": None,
            "initialised_because": [],
            "differences": differences_of(klass),
        }
        self.answers.append(answer)


def causes_of_loading(requests: Requests, klass: JavaClass) -> list[str]:
    causes = requests.causes(klass.name)
    return ["the VM made it, to link a call site", *causes[1:]] if is_made_by_the_vm(klass) else causes


def _draw(answer: Answer) -> Iterator[Part]:
    if not answer["classes"]:
        yield heading(f"No class that matches {answer['names']} was loaded")
    for each in answer["classes"]:
        yield heading(each["class"])
        yield facts(
            [
                ("loaded because", each["loaded_because"]),
                ("loaders asked", ", then ".join(each["loaders_asked"])),
                ("defined by", each["defined_by"]),
                ("source", each["source"]),
                ("initialised", each["initialised_because"] or "never"),
                ("unlike HotSpot", each["differences"]),
            ]
        )
    if answer["differences"]:
        yield facts([("unlike HotSpot", answer["differences"])])
