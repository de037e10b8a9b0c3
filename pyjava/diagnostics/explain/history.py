"""Why was this class loaded, and why initialised?"""

from __future__ import annotations

from _thread import get_ident
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from rich.console import RenderableType

from pyjava.diagnostics.explain.names import Names, innermost_and_own, loader_name, source_of, visible_frames
from pyjava.diagnostics.explain.output import Answer, Output, facts, heading
from pyjava.diagnostics.explain.requests import Requests
from pyjava.vm import events
from pyjava.vm.threads.frames import describe_frame

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.machine import Machine

# The triggers of JVMS 5.5.
_TRIGGERS = {
    "new": "an instance was created (new)",
    "getstatic": "a static field was read (getstatic)",
    "putstatic": "a static field was written (putstatic)",
    "invokestatic": "a static method was called (invokestatic)",
    "reflection": "reflection or a method handle used it",
    "native code": "native code used it through JNI",
    "subclass": "its subclass {} was being initialised",
    "implementing class": "it has default methods, and {}, which implements it, was being initialised",
    "call site": "a call site was linked",
    "the VM": "the VM or the launcher used it",
}


class History:
    def __init__(self, vm: Machine, names: Names, output: Output) -> None:
        self.names = names
        self.output = output
        self.requests = Requests()
        self.answers: list[Answer] = []
        self.by_class: WeakKeyDictionary[JavaClass, Answer] = WeakKeyDictionary()
        self.initialising: dict[int, list[str]] = defaultdict(list)  # by thread

    def __call__(self, event: events.Event) -> None:
        self.requests.note(event)
        if isinstance(event, events.ClassLoaded):
            if self.names.match(event.klass.name):
                self._note_loading(event.klass)
            self.requests.finish(event.klass.name)
        elif isinstance(event, events.InitialisationStarted):
            outer = self.initialising[get_ident()]
            if answer := self.by_class.get(event.klass):
                answer["trigger"] = event.trigger
                frames = [f"at {describe_frame(each)}" for each in innermost_and_own(visible_frames())]
                answer["initialised_because"] = [_TRIGGERS[event.trigger].format(*outer[-1:]), *frames]
            outer.append(event.klass.java_name)
        elif isinstance(event, events.InitialisationEnded):
            self.initialising[get_ident()].pop()
        elif isinstance(event, events.VmHalting):
            self._write(self.names, list(self.answers), self.output)

    def report(self, names: Names, output: Output) -> None:
        """On some of the classes that were followed."""
        self._write(names, [each for each in list(self.answers) if names.match(each["class"])], output)

    def _write(self, names: Names, classes: list[Answer], output: Output) -> None:
        output.write("class", {"names": names.text, "classes": classes}, _draw)

    def _note_loading(self, klass: JavaClass) -> None:
        answer = self.by_class[klass] = {
            "class": klass.java_name,
            "loaded_because": self.requests.causes(klass.name),
            "loaders_asked": self.requests.loaders_asked(klass.name),
            "defined_by": loader_name(klass.loader),
            "source": source_of(klass),
            "trigger": None,
            "initialised_because": [],
        }
        self.answers.append(answer)


def _draw(answer: Answer) -> Iterator[RenderableType]:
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
            ]
        )
