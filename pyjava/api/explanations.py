"""The questions of `--explain`, as methods."""

from __future__ import annotations

import json
import os
import warnings
import weakref
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pyjava.api.errors import VMClosed, VMError
from pyjava.api.gate import Gate
from pyjava.diagnostics.errors import DiagnosticsError
from pyjava.diagnostics.explain import class_path, code
from pyjava.diagnostics.explain.answers import Answer, Answers, Collector, Recording
from pyjava.diagnostics.explain.catalogue import STEP_LIMIT
from pyjava.diagnostics.explain.heap import Heap
from pyjava.diagnostics.explain.history import History
from pyjava.diagnostics.explain.life import Life
from pyjava.diagnostics.explain.linkage import Linkage
from pyjava.diagnostics.explain.loaders import Loaders
from pyjava.diagnostics.explain.memory import Areas
from pyjava.diagnostics.explain.names import Names
from pyjava.diagnostics.explain.places import Place, Places
from pyjava.diagnostics.explain.profile import Profile
from pyjava.diagnostics.explain.services import Services
from pyjava.diagnostics.explain.startup import Timeline
from pyjava.diagnostics.explain.threads import StuckThreads
from pyjava.vm.events import Event, ExceptionUncaught, VmHalting
from pyjava.vm.image.home import find_java_home

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine


class Explanations:
    """Each method gives the data of `--explain-format=json`, and prints or displays as the text.

    `names` are classes, joined by commas. `*` is a wildcard, and a package may be left out.
    """

    def __init__(self, vm: Machine, started: Callable[[], Machine], records: bool) -> None:
        self._started, self._options, self._vm = started, vm.options, weakref.ref(vm)
        self._failures, self._look_ups = Collector(), Collector()
        self._records = records
        self._linkage: Linkage | None = None
        self._services: Services | None = None
        if records:
            self._timeline, self._history = Timeline(vm, Names(""), Collector()), History(vm, Names("*"), Collector())
            self._linkage = Linkage(vm, Names(""), self._failures)
            self._services = Services(vm, Names(""), self._look_ups)
            vm.events.listeners = [*vm.events.listeners, self._record]
            vm.state(Gate).escape_watchers.append(self._explain_escaped)

    def _record(self, event: Event) -> None:
        is_halting = isinstance(event, VmHalting)
        if not is_halting:
            self._timeline(event)
            self._history(event)
        if self._linkage and (not is_halting or "sun.java.command" in self._options.properties):
            self._linkage(event)
        if self._services:
            self._services(event)

    def _explain_escaped(self, throwable: JavaObject, _: BaseException) -> None:
        if self._linkage:
            self._linkage(ExceptionUncaught(throwable))

    def _release(self) -> None:
        """What was recorded outlasts the VM, and must not keep it."""
        if self._linkage:
            self._linkage.report_probes(Names(""), self._failures)
        self._linkage = self._services = None

    def _open(self) -> Machine:
        """The VM, which need not have started."""
        vm = self._vm()
        return vm if vm and not vm.threads.has_ended else self._started()

    def _check_recorded(self, method: str) -> None:
        if not self._records:
            raise VMError(f"explain.{method} needs a record from the start: create the VM with explain=True")
        if self._linkage and not self._linkage.vm.threads.has_ended:
            self._started()

    def startup(self) -> Answer:
        """What happened before the first call, and where did the time go?"""
        self._check_recorded("startup")
        self._timeline.report(output := Collector())
        return output.answers[0]

    def class_(self, names: str) -> Answer:
        """Why was each of these classes loaded, and why initialised?"""
        self._check_recorded("class_")
        self._history.report(Names(names), output := Collector())
        return output.answers[0]

    def linkage(self, names: str = "") -> Answers:
        """Why did linking fail? A class that Java code probed for, and did without, is explained if it is named."""
        self._check_recorded("linkage")
        probed = Collector()
        if names and not self._linkage:
            raise VMClosed("the Java VM is closed, so only the failures that were recorded can be explained")
        if self._linkage:
            self._linkage.report_probes(Names(names), probed)
        failures = [each for each in self._failures.answers if each["error"]]
        return Answers([*failures, *probed.answers], "No failure to link has been recorded")

    def services(self, names: str = "") -> Answer:
        """What did each `ServiceLoader` search, find and nearly find?"""
        self._check_recorded("services")
        if self._services:
            self._services.report(Names(names), output := Collector())
            return output.answers[0]
        if names or not self._look_ups.answers:
            raise VMClosed("the Java VM is closed, so only the look-ups that were recorded can be explained")
        return self._look_ups.answers[-1]

    def class_path(self, names: str = "") -> Answer:
        """Will the class path link? This runs no Java code."""
        home = find_java_home(self._options.java_home)
        class_path.check(home, self._places(home.feature), Names(names), output := Collector())
        return output.answers[0]

    def reachable(self, main_class: str) -> Answer:
        """Will all that this main class can reach link? This runs no Java code."""
        if not main_class:
            raise ValueError("explain.reachable needs the name of a main class")
        home = find_java_home(self._options.java_home)
        try:
            class_path.check_reachable(home, self._places(home.feature), Names(main_class), output := Collector())
        except DiagnosticsError as error:
            raise ValueError(str(error)) from None
        return output.answers[0]

    def heap(self, names: str = "") -> Answer:
        """What fills the heap, what holds it, and what holds the instances of the classes that are named?"""
        Heap(self._started(), Names(names), output := Collector()).report()
        return output.answers[0]

    def memory(self, names: str = "") -> Answer:
        """How full is each run-time area, and how is an instance of each named class laid out?"""
        Areas(self._started(), Names(names), output := Collector()).report()
        return output.answers[0]

    @contextmanager
    def life(self, names: str) -> Iterator[Answer]:
        """Follow the classes of these names that a `with` block loads. The answer is filled in as the block ends."""
        vm, wanted, answer = self._open(), Names(names), Answer()
        if earlier := sorted(each.java_name for each in vm.classes.loaded() if wanted.match(each.name)):
            warnings.warn(f"{earlier[0]} is loaded already, so its life cannot be followed", stacklevel=3)
        events, life = vm.events, Life(vm, wanted, Collector())
        events.listeners = [*events.listeners, life]
        try:
            yield answer
        finally:
            events.listeners = [each for each in events.listeners if each is not life]
            life.report(wanted, output := Collector())
            answer.take(output.answers[0])
            absent = answer["never_loaded"]
            absent[:] = [each for each in absent if not any(map(Names(each["names"]).match, earlier))]

    @contextmanager
    def steps(
        self, names: str, limit: int = STEP_LIMIT, source_path: str | os.PathLike[str] = ""
    ) -> Iterator[Recording]:
        """Record each instruction of these methods, such as `Main.*`, during a `with` block, up to `limit` of them."""
        from pyjava.diagnostics.explain.steps import Steps  # a VM that is not stepped through needs none of this

        if limit < 1:
            raise ValueError("the limit must be at least one step")
        vm, answer, output = self._started(), Recording(), Collector(os.fspath(source_path), limit)
        try:
            steps = Steps(vm, Names(names), output)
        except DiagnosticsError as error:
            raise ValueError(str(error)) from None
        vm.events.listeners = [*vm.events.listeners, steps]
        try:
            yield answer
        finally:
            vm.events.listeners = [each for each in vm.events.listeners if each is not steps]
            steps.finish("block", "The block ended")
            answer.take(output.answers[0])

    @contextmanager
    def profile(self, names: str = "", trace: str | os.PathLike[str] | None = None) -> Iterator[Answer]:
        """Sample Java's threads during a `with` block. `trace` is a file to write for speedscope or Perfetto."""
        profile, answer = Profile(self._started(), Names(names), output := Collector()), Answer()
        profile.start()
        try:
            yield answer
        finally:
            profile.stop()
            profile.report()
            answer.take(output.answers[0])
            if trace:
                Path(trace).write_text(json.dumps(profile.trace()))

    def loaders(self, names: str = "") -> Answer:
        """Which class loaders exist, and what keeps those that are named alive?"""
        Loaders(self._started(), Names(names), output := Collector()).report()
        return output.answers[0]

    def threads(self) -> Answer:
        """What is each thread doing, and is there a deadlock? This runs no Java code."""
        StuckThreads(self._started(), Names(""), output := Collector()).report()
        return output.answers[0]

    def code(self, names: str, source_path: str | os.PathLike[str] = "") -> Answers:
        """What is in these classes? Those that are loaded are shown as they were defined, and else they are read."""
        vm, wanted = self._started(), Names(names)
        disassembly = code.Disassembly(vm, wanted, output := Collector(os.fspath(source_path)))
        for klass in vm.classes.loaded():
            disassembly.show_if_named(klass)
        if not output.answers:
            code.show_from_files(vm.home, self._places(vm.home.feature), wanted, output)
        return Answers([each for each in output.answers if each["class"]], f"No valid class matches {names}")

    def _places(self, release: int) -> list[Place]:
        entries: Any = filter(None, self._options.properties["java.class.path"].split(":"))
        return Places(release).along(map(os.path.abspath, entries))
