"""`pyjava.VM`."""

from __future__ import annotations

import atexit
import os
import pathlib
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from typing import TYPE_CHECKING, Any, Self

from pyjava.api import life
from pyjava.api.class_path import PROPERTY, ClassPath
from pyjava.api.conversion import Converter, standard_fit
from pyjava.api.errors import Expiry, Signalled, StartError, VMClosed, VMError
from pyjava.api.facades import create_facade
from pyjava.api.files import stream_over
from pyjava.api.gate import Gate
from pyjava.api.hooks import Hooks, Registration
from pyjava.api.kinds import kind_of
from pyjava.api.lookup import find_class
from pyjava.api.makers import Makers
from pyjava.api.members import methods_named
from pyjava.api.notes import add_notes
from pyjava.api.objects import JClass, JObject
from pyjava.api.protocols import JArray
from pyjava.api.proxies import declared_proxy, function_proxy, functional_method, new_proxy
from pyjava.api.restrictions import RestrictedNatives, Restrictions
from pyjava.api.results import facade_of, reader_for, wrap
from pyjava.api.streams import Input, Output, StandardStreams
from pyjava.api.subclasses import extend
from pyjava.api.time_limit import time_limit
from pyjava.api.watching import Event, listener_for
from pyjava.diagnostics.errors import DiagnosticsError
from pyjava.diagnostics.logs import add_logs
from pyjava.launcher.command_line import vm_arguments_among
from pyjava.launcher.errors import LaunchError
from pyjava.launcher.failure_watch import EventsWithRemedies
from pyjava.launcher.program import LM_CLASS, LM_JAR, Program
from pyjava.launcher.vm_arguments import parse_vm_arguments
from pyjava.runtime_lib.registry import LibraryNatives
from pyjava.vm.classes.array_classes import array_class_of
from pyjava.vm.events import CloseRequested
from pyjava.vm.forking import delay_forks_while_held
from pyjava.vm.host.build import UnsupportedPython
from pyjava.vm.host.threads import on_roomy_frame
from pyjava.vm.image.errors import JavaHomeError
from pyjava.vm.machine import Machine

if TYPE_CHECKING:
    from pyjava.api.explanations import Explanations
    from pyjava.api.imports import JPackage

Path = str | os.PathLike[str]
Type = str | JClass
_CALLING_THE_PROGRAM = ("callbacks", "conversion", "files", "streams", "watching")


class VM:
    """A Java virtual machine in this process. It starts at its first use, and ends at `close` or with its `with` block.

    `class_path` lists folders, jars and `folder/*`, and `dependencies` Maven coordinates, whose jars follow those.
    `options` are `java`'s, such as "-Xmx64m" or "-ea". `jdk` names a full JDK to fetch and use, such as "25".
    `stdin` is text, bytes, a file or a descriptor; `stdout` and `stderr` are streams or descriptors, by default
    `sys.stdout` and `sys.stderr`. Without `restrictions`, Java code may do whatever this process may.
    `explain` keeps the record that some questions of `VM.explain` need.
    """

    def __init__(
        self,
        class_path: Path | Iterable[Path] = (),
        *,
        dependencies: str | Iterable[str] = (),
        properties: Mapping[str, str] | None = None,
        options: Iterable[str] = (),
        java_home: Path | None = None,
        jdk: str | int | None = None,
        stdin: Input = None,
        stdout: Output = None,
        stderr: Output = None,
        restrictions: Restrictions | None = None,
        explain: bool = False,
    ) -> None:
        if isinstance(options, str):
            raise TypeError("options must be a list of words, not one string")
        entries = [class_path] if isinstance(class_path, str | os.PathLike) else list(class_path)
        jars = fetch_jars(*[dependencies] if isinstance(dependencies, str) else dependencies)
        java_home = java_home if jdk is None else _fetch_jdk(str(jdk), java_home)
        self._streams = StandardStreams(stdin, stdout, stderr)
        try:
            machine = _create_machine(list(options), java_home, restrictions, self._streams)
        except (LaunchError, JavaHomeError, UnsupportedPython, DiagnosticsError) as error:
            self._streams.close()
            raise StartError(str(error)) from None
        machine.options.properties.update({name: str(value) for name, value in (properties or {}).items()})
        self._open_machine: Machine | None = machine
        self._is_started = False
        self._lock = threading.RLock()
        delay_forks_while_held(self._lock)
        self._until_closed: list[Callable[[], None]] = []  # what to undo then
        self._explanations = self._new_explanations(machine, records=True) if explain else None
        atexit.register(self.close)
        given, machine.options.properties[PROPERTY] = machine.options.properties[PROPERTY], ""
        for entry in [*filter(None, [given]), *entries, *jars]:
            self._append_to_class_path(entry)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<pyjava.VM, {'closed' if self.is_closed else 'running' if self._is_started else 'not started'}>"

    def __reduce__(self) -> Any:
        raise TypeError("a VM cannot be pickled: create one in each process that needs it")

    @property
    def _machine(self) -> Machine:
        if self._open_machine is None:
            raise VMClosed("the Java VM is closed")
        return self._open_machine

    def _run(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return self.start()._machine.state(Gate).run(on_roomy_frame, function, *arguments)

    # Its life

    @property
    def is_closed(self) -> bool:
        """Whether it has ended, by `close`, by running a program, or by `System.exit`."""
        return self._open_machine is None or self._open_machine.threads.has_ended

    def start(self) -> Self:
        """Start it now, if it has not started."""
        with self._lock:
            if not self._is_started:
                machine, self._is_started = self._machine, True
                try:
                    life.start(machine)
                except BaseException:
                    self.close()
                    raise
        return self

    def close(self) -> None:
        """Run the shutdown hooks, stop every Java thread, and free the VM's files and memory."""
        machine, self._open_machine = self._open_machine, None
        if machine is None:
            return
        atexit.unregister(self.close)
        gate = machine.state(Gate)
        gate.is_closed = gate.is_closed or not machine.threads.has_ended
        try:
            if self._is_started:
                machine.events.report(CloseRequested())
                with suppress(VMClosed):
                    gate.run(machine.threads.run_shutdown_hooks)
        finally:
            machine.threads.halt(0)
            while self._until_closed:
                self._until_closed.pop()()
            life.release(machine, self._streams.close)

    def run_main(self, main_class: str, *arguments: str, timeout: float | None = None) -> int:
        """Run a program as `java` does, to the end of this VM, and give its exit status."""
        return self._run_program(LM_CLASS, main_class, arguments, timeout)

    def run_jar(self, jar: Path, *arguments: str, timeout: float | None = None) -> int:
        """The same for the Main-Class of a jar."""
        return self._run_program(LM_JAR, os.fspath(jar), arguments, timeout)

    def _run_program(self, mode: int, target: str, arguments: Sequence[str], timeout: float | None) -> int:
        machine, program = self._machine, Program(mode, target, list(map(os.fspath, arguments)))
        if machine.threads.has_ended:
            raise machine.state(Gate).ending()
        try:
            machine.options.launcher_agent_class = program.launcher_agent_class()
        except LaunchError as error:
            raise StartError(str(error)) from None
        if mode == LM_JAR:
            self.add_to_class_path(target)
        program.describe_in(machine.options.properties)
        with self._lock:
            was_started, self._is_started = self._is_started, True
        try:
            return life.run_to_end(machine, program, was_started, timeout)
        finally:
            self.close()

    def time_limit(self, seconds: float) -> AbstractContextManager[None]:
        """A `with` block in which this thread's Java calls raise `TimeLimitExceeded` once the time is up."""
        return time_limit(self.start()._machine, seconds)

    def precompile(self, on_progress: Callable[[int, int], None] = lambda done, total: None) -> int:
        """Compile all that this VM has run, for itself and for later ones. Gives the number of methods."""
        from pyjava.vm.tier2.policy.precompiling import CannotPrecompile, precompile

        try:
            return precompile(self.start()._machine, on_progress)
        except CannotPrecompile as error:
            raise VMError(f"cannot precompile: {error}") from None

    # Classes and objects

    def add_to_class_path(self, entry: Path) -> None:
        """Append a folder, a jar or `folder/*`."""
        self._append_to_class_path(entry)

    def add_dependencies(self, *coordinates: str) -> None:
        """Append the jars of these Maven coordinates, with all that they need at run time."""
        known = self._machine.options.properties[PROPERTY].split(":")
        for jar in fetch_jars(*coordinates):
            if os.fspath(jar) not in known:
                self._append_to_class_path(jar)

    def _append_to_class_path(self, entry: Path) -> None:
        for path in self._machine.state(ClassPath).append(os.fspath(entry), stack_level=3):
            if self._is_started:
                self._run(life.append_to_class_path, self._machine, path)

    def package(self, name: str = "") -> JPackage:
        """A Java package, whose attributes are its classes and subpackages. By default, the root of them all."""
        from pyjava.api.imports import JPackage

        return JPackage(self.start()._machine, name.replace(".", "/"))

    def enable_imports(self, prefix: str = "") -> Registration:
        """Let `from java.util import ArrayList` give this VM's class, or with a prefix `from <prefix>.java.util …`.

        This lasts until the VM is closed, or another takes the same prefix.
        """
        from pyjava.api.imports import JavaFinder

        if prefix and not prefix.isidentifier():
            raise ValueError(f"a prefix must be one Python name, not {prefix!r}")
        finder = JavaFinder(self.start()._machine, prefix)
        finder.install()
        self._until_closed.append(finder.remove)
        return Registration(finder.remove)

    def load_class(self, name: str, loader: JObject | None = None) -> JClass:
        """A class by its full name, such as "java.util.Map.Entry" or "int[]". It is initialised at its first use."""

        def load() -> JClass:
            to_loader = Converter(self._machine.classes.boot_class("java/lang/ClassLoader"))
            return facade_of(find_class(self._machine, name, to_loader(loader)))

        return self._run(load)  # type: ignore[no-any-return]

    def new_array(self, element_type: Type, length_or_items: int | Iterable[Any]) -> JArray:
        """A Java array of zeros or nulls, or of a copy of these items."""
        klass = self._run(lambda: array_class_of(find_class(self._machine, element_type)))
        return facade_of(klass)(length_or_items)  # type: ignore[no-any-return]

    def implement(self, target: object, interface: Type, *more: Type) -> Any:
        """A Java object for a function, or for an object with the methods of these interfaces."""

        def create() -> Any:
            interfaces = [find_class(self._machine, each) for each in (interface, *more)]
            method = None if more else functional_method(interfaces[0])
            is_function = bool(method and callable(target) and not hasattr(target, method.name))
            return wrap(new_proxy(interfaces, target, is_function))

        return self._run(create)

    # Watching and hooks

    @property
    def explain(self) -> Explanations:
        """The questions of `--explain`, as methods."""
        self._explanations = self._explanations or self._new_explanations(self._machine, records=False)
        return self._explanations

    def _new_explanations(self, machine: Machine, records: bool) -> Explanations:
        from pyjava.api.explanations import Explanations

        explanations = Explanations(machine, lambda: self.start()._machine, records)
        self._until_closed.append(explanations._release)
        return explanations

    def subscribe(self, listener: Callable[[Event], object], *kinds: str) -> Registration:
        """Call `listener` at each event of these kinds, or of every kind. It must not call Java."""
        events, added = self._machine.events, listener_for(listener, kinds)
        events.listeners = [*events.listeners, added]  # a new list, as other threads may be going through the old

        def remove() -> None:
            events.listeners = [each for each in events.listeners if each is not added]

        return Registration(remove)

    def wrap(
        self, klass: Type, name: str, wrapper: Callable[..., Any], parameters: Sequence[Type] | None = None
    ) -> Registration:
        """Have `wrapper(original, [this,] *arguments)` run for each overload of a method, or for just one."""

        def add() -> Registration:
            methods = methods_named(find_class(self._machine, klass), name, parameters)
            return self._machine.state(Hooks).add(methods, wrapper)

        return self._run(add)  # type: ignore[no-any-return]

    def replace(
        self, klass: Type, name: str, function: Callable[..., Any], parameters: Sequence[Type] | None = None
    ) -> Registration:
        """Have `function([this,] *arguments)` run instead of a method. This also supplies a missing native."""
        return self.wrap(klass, name, lambda _, *arguments: function(*arguments), parameters)

    def provide_library(self, name: str) -> Registration:
        """Let `System.loadLibrary(name)` or `System.load(name)` succeed, for natives that `replace` supplies."""

        def load(original: Callable[..., None], runtime: JObject, caller: JObject, wanted: str) -> None:
            if wanted != name:
                original(runtime, caller, wanted)

        hooks = [self.wrap("java.lang.Runtime", method, load) for method in ("loadLibrary0", "load0")]
        return Registration(*[hook.remove for hook in hooks])


def fetch_jars(*coordinates: str) -> list[pathlib.Path]:
    """The jars of these Maven coordinates and of all that they need at run time, in the order of a class path."""
    if not coordinates:
        return []
    from pyjava.fetching import maven

    return maven.fetch_jars(coordinates)


def _fetch_jdk(release: str, java_home: Path | None) -> Path:
    if java_home is not None:
        raise TypeError("jdk and java_home each name a class library: give one of them")
    from pyjava.fetching.jdks import fetch_jdk

    return fetch_jdk(release)


def _create_machine(
    words: list[str], java_home: Path | None, restrictions: Restrictions | None, streams: StandardStreams
) -> Machine:
    settings = parse_vm_arguments(vm_arguments_among(words), {})
    options = settings.options
    options.properties = {PROPERTY: "", **streams.properties, **options.properties}
    options.java_home = java_home and os.fspath(java_home)  # type: ignore[assignment]
    options.standard_streams, options.sinks = streams.descriptors, streams.sinks
    options.interruptions = (KeyboardInterrupt, Signalled, Expiry)
    options.callback_modules = tuple(f"pyjava.api.{name}" for name in _CALLING_THE_PROGRAM)
    machine = Machine(options, RestrictedNatives(restrictions) if restrictions else LibraryNatives())
    machine.events = EventsWithRemedies(machine)
    makers = machine.state(Makers)
    makers.facade, makers.function_proxy, makers.declared_proxy = create_facade, function_proxy, declared_proxy
    makers.kind_of, makers.fit, makers.reader_for = kind_of, standard_fit, reader_for
    makers.is_virtual = lambda overload, receiver: True
    makers.subclass, makers.stream = extend, stream_over
    machine.state(Gate).escape_watchers.append(add_notes)
    add_logs(machine, settings.logs.values())
    return machine
