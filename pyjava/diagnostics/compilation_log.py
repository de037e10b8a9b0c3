"""-XX:+PrintCompilation: a line on stdout for each method that tier 2 compiles or refuses."""

from __future__ import annotations

import os
from contextlib import suppress
from itertools import count
from typing import TYPE_CHECKING

from pyjava.vm.events import BaselineLoaded, CompilerFailed, Event, MethodCompiled

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine


class CompilationLog:
    """The columns are HotSpot's: milliseconds since the start, a number, `%` for an entry at a loop, and the method.

    A line with `b` is for the baseline code of a class.
    """

    def __init__(self, vm: Machine) -> None:
        self._vm = vm
        self._numbers = count(1)

    def __call__(self, event: Event) -> None:
        if isinstance(event, MethodCompiled):
            self._write(self._describe(event))
        elif isinstance(event, BaselineLoaded):
            methods = f"{event.methods} method{'s' * (event.methods != 1)}"
            origin = "new" if event.is_new else "from the cache"
            self._write(f"{next(self._numbers):4} b   {event.klass.java_name} ({methods})   {origin}")
        elif isinstance(event, CompilerFailed):
            self._write(f"compiler unavailable: {event.reason}")

    def _describe(self, event: MethodCompiled) -> str:
        method, code = event.method, event.method.code
        kind, place = (" ", "") if event.loop_offset is None else ("%", f" @ {event.loop_offset}")
        subject = f"{method.owner.java_name}::{method.name}{place} ({len(code.bytecode) if code else 0} bytes)"
        outcome = f"not compiled: {event.refusal}" if event.refusal else f"{event.seconds * 1000:.0f} ms"
        return f"{next(self._numbers):4} {kind}   {subject}   {outcome}"

    def _write(self, text: str) -> None:
        line = f"{self._vm.memory.uptime() * 1000:7.0f} {text}\n"
        with suppress(OSError):
            os.write(self._vm.options.standard_streams[1], line.encode(errors="backslashreplace"))
