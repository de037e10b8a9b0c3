"""`-verbose:class` and `-Xlog`: listeners that write HotSpot's lines about classes."""

from __future__ import annotations

import os
import time
from _thread import get_native_id
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import TYPE_CHECKING

from pyjava.diagnostics.errors import DiagnosticsError
from pyjava.diagnostics.log_output import CLASS_INIT, CLASS_LOAD, CLASS_UNLOAD, DEFAULT_DECORATORS, LogOutput
from pyjava.runtime_lib.descriptors import Descriptors
from pyjava.vm.events import ClassLoaded, ClassUnloaded, Event, InitialiserEntered
from pyjava.vm.heap.strings import text_of

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.machine import Machine

_STREAMS = {"stdout": 1, "stderr": 2}


def listener_for(output: LogOutput, vm: Machine) -> Callable[[Event], None]:
    if output.name not in _STREAMS:
        file = _open_log_file(output.name.removeprefix("file="))
        return ClassLog(output, vm.state(Descriptors).adopt(file), vm)
    descriptor = vm.options.standard_streams[_STREAMS[output.name]]
    if os.isatty(descriptor) and descriptor == _STREAMS[output.name] and output.decorators == DEFAULT_DECORATORS:
        from pyjava.diagnostics.terminal import ClassView

        return ClassView(output)
    return ClassLog(output, descriptor, vm)


class ClassLog:
    def __init__(self, output: LogOutput, descriptor: int, vm: Machine) -> None:
        self._output = output
        self._descriptor = descriptor
        self._vm = vm
        self._start = time.monotonic_ns()
        self._initialisations = count()

    def __call__(self, event: Event) -> None:
        wanted = self._output.tag_sets
        if isinstance(event, ClassLoaded) and CLASS_LOAD in wanted:
            self._write(CLASS_LOAD, f"{event.klass.java_name} source: {source_of(event.klass)}")
        elif isinstance(event, InitialiserEntered) and CLASS_INIT in wanted:
            self._write(CLASS_INIT, self._describe_initialisation(event.klass))
        elif isinstance(event, ClassUnloaded) and CLASS_UNLOAD in wanted:
            self._write(CLASS_UNLOAD, f"unloading class {event.name}")

    def _describe_initialisation(self, klass: JavaClass) -> str:
        remark = "" if "<clinit>()V" in klass.methods else "(no method)"
        thread = self._vm.threads.current().object
        name = text_of(thread.name) if thread and thread.name else "Unknown thread"
        subject = f"'{klass.name}'{remark} ({id(klass):#018x})"
        return f'{next(self._initialisations)} Initializing {subject} by thread "{name}"'

    def _write(self, tags: str, message: str) -> None:
        prefix = "".join(f"[{self._decoration(name, tags)}]" for name in self._output.decorators)
        line = f"{prefix} {message}\n" if prefix else f"{message}\n"
        with suppress(OSError):  # a reader that has left is no reason to stop the program
            os.write(self._descriptor, line.encode(errors="surrogatepass"))

    def _decoration(self, name: str, tags: str) -> object:
        uptime, now = time.monotonic_ns() - self._start, time.time_ns() // 10**6
        match name:
            case "time" | "utctime":
                moment = (time.localtime if name == "time" else time.gmtime)(now // 1000)
                return time.strftime(f"%Y-%m-%dT%H:%M:%S.{now % 1000:03}%z", moment)
            case "uptime":
                return f"{uptime / 1e9:.3f}s"
            case "timemillis":
                return f"{now}ms"
            case "uptimemillis":
                return f"{uptime // 10**6}ms"
            case "timenanos":
                return f"{time.monotonic_ns()}ns"
            case "uptimenanos":
                return f"{uptime}ns"
            case "hostname":
                return os.uname().nodename
            case "pid":
                return os.getpid()
            case "tid":
                return get_native_id()
            case "level":
                return "info"
        return tags


def source_of(klass: JavaClass) -> str:
    return klass.source or "__JVM_DefineClass__"


def _open_log_file(pattern: str) -> int:
    path = pattern.replace("%p", str(os.getpid())).replace("%t", time.strftime("%Y-%m-%d_%H-%M-%S"))
    try:
        if os.path.isfile(path) and not os.path.islink(path):
            os.replace(path, f"{path}.0")  # like HotSpot, keep the log of the run before
        return os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o666)
    except OSError as error:
        raise DiagnosticsError(f"Error opening log file '{path}': {error.strerror}") from None
