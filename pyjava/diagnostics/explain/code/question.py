"""Which classes to show: those that a program loads, or else those in the files."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.diagnostics.explain.class_path import read_from_library
from pyjava.diagnostics.explain.code.description import describe
from pyjava.diagnostics.explain.code.text import draw
from pyjava.diagnostics.explain.names import Names, source_of
from pyjava.diagnostics.explain.sources import IN_THE_LIBRARY, Sources
from pyjava.vm import events

if TYPE_CHECKING:
    from pyjava.diagnostics.explain.output import Output
    from pyjava.diagnostics.explain.places import Place
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.image.home import JavaHome
    from pyjava.vm.machine import Machine


class Disassembly:
    """Shows each class as it is defined, so after any agent has changed it."""

    def __init__(self, vm: Machine, names: Names, output: Output) -> None:
        self.vm = vm
        self.names = names
        self.output = output
        self.sources = Sources(vm.home, output.source_path)
        self.has_shown_any = False

    def __call__(self, event: events.Event) -> None:
        if isinstance(event, events.ClassLoaded):
            self.show_if_named(event.klass)
        elif isinstance(event, events.VmHalting) and not self.has_shown_any:
            _report_no_match(self.names, self.output)

    def show_if_named(self, klass: JavaClass) -> None:
        if self.names.match(klass.name):
            self.has_shown_any = True
            with self.vm.stack.extended():
                answer = describe(klass.pool.file, source_of(klass), self.sources.of_class(klass))
                self.output.write("code", answer, draw)


def show_from_files(home: JavaHome, places: list[Place], names: Names, output: Output) -> int:
    found = [
        (place.parsed(name), place.name, place.location)
        for place in places
        for name in place.readers
        if names.match(name)
    ] or [
        (read_from_library(home, each.replace(".", "/")), "the class library", IN_THE_LIBRARY)
        for each in names.text.split(",")
    ]
    sources = Sources(home, output.source_path)
    for file, origin, location in found:
        if file:
            output.write("code", describe(file, origin, sources.of_file(file, location)), draw)
    if any(file for file, _, _ in found):
        return 0
    _report_no_match(names, output)
    return 1


def _report_no_match(names: Names, output: Output) -> None:
    output.write("code", {"class": None, "names": names.text}, draw)
