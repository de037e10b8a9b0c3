"""Starting and ending the VM."""

from __future__ import annotations

import atexit
import os
import re
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any

from pyjava.api.errors import StartError, VMClosed, VMCrashed, VMExited
from pyjava.api.gate import Gate
from pyjava.api.makers import Makers
from pyjava.api.vm import VM
from pyjava.jpype import config, conversions, paths, running
from pyjava.jpype.classes import JClass
from pyjava.jpype.errors import JVMExited, JVMNotRunning
from pyjava.jpype.facades import create_facade
from pyjava.jpype.primitives import PRIMITIVES
from pyjava.jpype.proxies import proxy_converter
from pyjava.jpype.threads import attachThreadToJVM
from pyjava.launcher.argument_files import split_variable
from pyjava.vm.machine import Machine

Path = str | os.PathLike[str]
_CLASS_PATH_OPTION = "-Djava.class.path="

_at_start: list[Callable[[], object]] = []


def startJVM(
    *jvmargs: Any,
    jvmpath: Path | None = None,
    classpath: Path | Iterable[Path] | None = None,
    ignoreUnrecognized: bool = False,
    convertStrings: bool = False,
    interrupt: bool = True,
    minimum_version: str | None = None,
) -> None:
    """Start the VM with these options of `java`'s. `jvmpath`, which may also come first, only chooses the Java home.

    With `convertStrings`, Java's strings come back as `str`. Ctrl-C raises KeyboardInterrupt, whatever `interrupt` is.
    """
    if running.started:
        raise OSError("JVM is already started" if running.isJVMStarted() else "JVM cannot be restarted")
    options = list(jvmargs)
    if options and not str(options[0]).startswith("-"):
        if jvmpath:
            raise TypeError("jvmpath specified twice")
        jvmpath = options.pop(0)
    if not all(isinstance(each, str) for each in options):
        raise TypeError("the VM's options must be strings")
    class_path = _class_path(options, classpath)
    options = [each for each in options if each and not each.startswith(_CLASS_PATH_OPTION)]
    options = [*_options_in("JAVA_TOOL_OPTIONS"), *options, *_options_in("_JAVA_OPTIONS")]
    options += ["--enable-native-access=ALL-UNNAMED"]  # as JPype does
    options += ["-XX:+IgnoreUnrecognizedVMOptions"] * bool(ignoreUnrecognized)
    home = paths.home_around(jvmpath or paths.getDefaultJVMPath())
    try:
        with paths.without_complaints():
            vm = VM(class_path, options=options, java_home=home)
        _adopt_rules(vm, convertStrings)
        running.started = vm.start()
    except StartError as error:
        raise RuntimeError(f"Unable to start JVM: {error}") from None
    for descriptor, primitive in PRIMITIVES.items():
        vm._machine.classes.primitives[descriptor].facade = primitive
    atexit.register(_at_exit)
    attachThreadToJVM()
    if threading.current_thread() is threading.main_thread():
        JClass("java.lang.Thread").currentThread().setName("main")
    if minimum_version is not None and getJVMVersion() < _numbers(minimum_version):
        raise RuntimeError(f"Version of JVM is less than minimum requested: {home} is older than {minimum_version}")
    while _at_start:
        _at_start.pop(0)()


def _options_in(variable: str) -> list[str]:
    """A VM that JNI creates reads these two variables, and so JPype's does."""
    if (words := split_variable(os.environ.get(variable, ""))) is None:
        raise RuntimeError(f"Unable to start JVM: Unmatched quote in {variable}")
    return words


def _class_path(options: list[str], classpath: Any) -> list[str]:
    given = [each.removeprefix(_CLASS_PATH_OPTION) for each in options if each.startswith(_CLASS_PATH_OPTION)]
    if given and classpath is not None:
        raise TypeError("classpath specified twice")
    if classpath is None:
        return paths.expanded(given[-1:] or [paths.getClassPath()])
    entries = [classpath] if isinstance(classpath, str | os.PathLike) else list(classpath)
    if not all(isinstance(each, str | os.PathLike) and isinstance(os.fspath(each), str) for each in entries):
        raise TypeError("Classpath elements must be strings or Path-like")
    return paths.expanded([os.fspath(each) for each in entries])


def _adopt_rules(vm: VM, converts_strings: bool) -> None:
    makers, gate = vm._machine.state(Makers), vm._machine.state(Gate)
    makers.facade = partial(create_facade, converts_strings=converts_strings)
    makers.kind_of, makers.fit, makers.reader_for = conversions.kind_of, conversions.fit, conversions.reader_for
    makers.declared_proxy, makers.is_virtual = proxy_converter, conversions.is_virtual
    usual_ending = gate.ending

    def ending() -> VMClosed:
        error = usual_ending()
        if isinstance(error, VMExited):
            return JVMExited(error.status)
        return error if isinstance(error, VMCrashed) else JVMNotRunning()

    gate.ending = ending  # type: ignore[method-assign]


def onJVMStart(func: Callable[[], object]) -> Callable[[], object]:
    """A decorator: call the function once the VM has started, which may be at once."""
    if running.isJVMStarted():
        func()
    else:
        _at_start.append(func)
    return func


def shutdownJVM() -> None:
    """Wait for the Java threads that are not daemons, run the shutdown hooks, and end the VM."""
    if threading.current_thread() is not threading.main_thread():
        raise RuntimeError("Shutdown must be called from main thread")
    vm = running.vm()
    try:
        if config.destroy_jvm:
            running.run(_join_user_threads, running.machine())
    finally:
        vm.close()


def _join_user_threads(vm: Machine) -> None:
    while others := [each.object for each in vm.threads.all() if not each.is_daemon and each.object]:
        vm.calls.virtual(others[0], "join()V")


def _at_exit() -> None:
    if config.onexit and running.isJVMStarted():
        with suppress(VMClosed):
            shutdownJVM()


def getJVMVersion() -> tuple[int, ...]:
    """The class library's, such as (25, 0, 1). Before the start it is (0, 0, 0)."""
    if not running.isJVMStarted():
        return 0, 0, 0
    return _numbers(str(JClass("java.lang.System").getProperty("java.version")))


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", re.split(r"[^\d.]", version)[0])))
