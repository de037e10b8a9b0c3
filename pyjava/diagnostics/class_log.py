"""`-verbose:class` and `-Xlog`: a listener that writes HotSpot's lines about classes."""

from __future__ import annotations

import os
from collections.abc import Callable
from itertools import count, islice
from typing import TYPE_CHECKING

from pyjava.diagnostics.log_output import (
    CLASS_INIT,
    CLASS_LOAD,
    CLASS_RESOLVE,
    CLASS_UNLOAD,
    DEFAULT_DECORATORS,
    VERIFICATION,
    LogOutput,
)
from pyjava.diagnostics.log_writer import LogWriter, open_log_file
from pyjava.runtime_lib.descriptors import Descriptors
from pyjava.vm import events
from pyjava.vm.classes.watched_pool import watch_pool
from pyjava.vm.classfile.model import CLASS
from pyjava.vm.heap.strings import text_of
from pyjava.vm.threads.frames import java_frames

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.execution.bodies import JavaFrame
    from pyjava.vm.machine import Machine

_STREAMS = {"stdout": 1, "stderr": 2}
_VERSION_WITH_FAIL_OVER = 50


def listener_for(output: LogOutput, vm: Machine) -> Callable[[events.Event], None]:
    if output.name not in _STREAMS:
        file = open_log_file(output.name.removeprefix("file="))
        return ClassLog(LogWriter(output, vm.state(Descriptors).adopt(file)), vm)
    descriptor = vm.options.standard_streams[_STREAMS[output.name]]
    has_view = output.decorators == DEFAULT_DECORATORS and output.tag_sets <= {CLASS_LOAD, CLASS_INIT, CLASS_UNLOAD}
    if has_view and os.isatty(descriptor) and descriptor == _STREAMS[output.name]:
        from pyjava.diagnostics.terminal import ClassView

        return ClassView(output)
    return ClassLog(LogWriter(output, descriptor), vm)


class ClassLog:
    def __init__(self, writer: LogWriter, vm: Machine) -> None:
        self._write, self._wanted = writer.write, writer.wanted
        self._vm = vm
        self._initialisations = count()
        if VERIFICATION in self._wanted:
            vm.classes.reuses_verdicts = False  # so that each method that the log names is really verified

    def __call__(self, event: events.Event) -> None:
        if isinstance(event, events.ClassLoaded):
            self._write(CLASS_LOAD, f"{event.klass.java_name} source: {source_of(event.klass)}")
        elif isinstance(event, events.InitialiserEntered) and CLASS_INIT in self._wanted:
            self._write(CLASS_INIT, self._describe_initialisation(event.klass))
        elif isinstance(event, events.ClassUnloaded):
            self._write(CLASS_UNLOAD, f"unloading class {event.name}")
        elif isinstance(event, events.VerificationStarted):
            self._write(CLASS_INIT, f"Start class verification for: {event.klass.java_name}")
        elif isinstance(event, events.VerifierAdvanced):
            self._log_verifier(event)
        elif isinstance(event, events.VerificationEnded):
            self._log_verdict(event)
        if CLASS_RESOLVE in self._wanted:
            for line in _resolutions(event):
                self._write(CLASS_RESOLVE, line)

    def _describe_initialisation(self, klass: JavaClass) -> str:
        remark = "" if "<clinit>()V" in klass.methods else "(no method)"
        thread = self._vm.threads.current().object
        name = text_of(thread.name) if thread and thread.name else "Unknown thread"
        subject = f"'{klass.name}'{remark} ({id(klass):#018x})"
        return f'{next(self._initialisations)} Initializing {subject} by thread "{name}"'

    def _log_verifier(self, event: events.VerifierAdvanced) -> None:
        name, is_old = event.klass.java_name, event.way == "type inference"
        if event.method:
            self._write(VERIFICATION, f"Verifying method {name}.{event.method}")
            return
        if is_old and event.klass.pool.file.major_version == _VERSION_WITH_FAIL_OVER:
            for tags in (VERIFICATION, CLASS_INIT):
                self._write(tags, f"Fail over class verification to old verifier for: {name}")
        self._write(VERIFICATION, f"Verifying class {name} with {'old' if is_old else 'new'} format")

    def _log_verdict(self, event: events.VerificationEnded) -> None:
        name, failure = event.klass.java_name, event.failure
        for tags in (CLASS_INIT, VERIFICATION):
            if failure and failure.vm_class.name in ("java/lang/VerifyError", "java/lang/ClassFormatError"):
                self._write(tags, f"Verification for {name} failed")
            elif failure:
                detail = text_of(failure.detailMessage) if failure.detailMessage else ""
                pending = f"{failure.vm_class.java_name} {detail}"
                self._write(tags, f"Verification for {name} has exception pending '{pending}'")
            self._write(tags, f"End class verification for: {name}")


def source_of(klass: JavaClass) -> str:
    return klass.source or "__JVM_DefineClass__"


def _resolutions(event: events.Event) -> list[str]:
    """Each line has the class that refers, the class that it refers to, and where or why."""
    if isinstance(event, events.ClassLoaded):
        klass = event.klass
        watch_pool(klass)
        above = [f"{klass.java_name} {klass.superclass.java_name} (super)"] if klass.superclass else []
        return [*above, *(f"{klass.java_name} {each.java_name} (interface)" for each in klass.interfaces)]
    if isinstance(event, events.VerifierConsulted):
        file = event.klass.attributes.get("SourceFile")
        return [f"{event.klass.java_name} {event.other.java_name} {f'{file} ' if file else ''}(verification)"]
    if isinstance(event, events.ReferenceResolved) and event.pool.entries[event.index][0] == CLASS:
        if event.result and event.result is not event.pool.owner:
            return [f"{event.pool.owner.java_name} {event.result.java_name}{_place(next(java_frames(), None))}"]
    elif isinstance(event, events.ClassFoundByName):
        for caller in islice(java_frames(), 2, 3):  # beyond `forName0` and one `forName`
            return [f"{caller[0].method.owner.java_name} {event.klass.java_name}{_place(caller)} (explicit)"]
    return []


def _place(frame: JavaFrame | None) -> str:
    file = frame and frame[0].pool.file.attributes.get("SourceFile")
    return f" {file}:{max(frame[0].line_at(frame[1]), -1)}" if frame and file else ""
