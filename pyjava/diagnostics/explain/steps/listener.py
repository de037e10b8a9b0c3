"""When recording starts and ends, and which calls belong to the answer."""

from __future__ import annotations

from _thread import RLock
from typing import TYPE_CHECKING

from pyjava.diagnostics.errors import DiagnosticsError
from pyjava.diagnostics.explain.sources import Sources
from pyjava.diagnostics.explain.steps.patterns import is_generated, is_the_programs
from pyjava.diagnostics.explain.steps.recorder import Recorder
from pyjava.diagnostics.explain.steps.selection import Selection
from pyjava.diagnostics.explain.steps.text import draw
from pyjava.vm import events

if TYPE_CHECKING:
    from pyjava.diagnostics.explain.names import Names
    from pyjava.diagnostics.explain.output import Output
    from pyjava.vm.classes.members import Method
    from pyjava.vm.machine import Machine


class Steps:
    """The library calls its own methods long before the program begins, which would use up the limit.

    So those calls go to a recording of their own, which is the answer only if the program's has no step.
    """

    def __init__(self, vm: Machine, names: Names, output: Output) -> None:
        self._names, self._output, self._stack = names, output, vm.stack
        self._selection, sources = Selection(names.text), Sources(vm.home, output.source_path)
        if not self._selection.patterns:
            raise DiagnosticsError("steps needs the name of a method, such as Main.main")
        self._program = Recorder(vm, self._selection, sources, output.step_limit)
        self._start_up = Recorder(vm, self._selection, sources, output.step_limit)
        self._program.takes, self._program.at_the_limit = self._is_of_the_run, self._write
        self._start_up.takes = lambda method: not self._is_of_the_run(method)
        self._writing, self._is_written = RLock(), False
        loaded = sorted(vm.classes.loaded(), key=lambda each: (each.loader.serial, each.name))
        self._has_begun = bool(loaded)
        for klass in loaded:
            self._selection.in_class(klass)
            if is_the_programs(klass) and not is_generated(klass):
                self._program.recording.classes.add_if_there_is_room(klass)
        self._recorders = [self._program] if self._has_begun else [self._program, self._start_up]
        for recorder in self._recorders:
            recorder.start()

    def _is_of_the_run(self, method: Method) -> bool:
        return self._has_begun or is_the_programs(method.owner)

    def __call__(self, event: events.Event) -> None:
        if self._is_written and not isinstance(event, events.VmHalting):  # which must wait until all is written
            return
        with self._stack.extended():  # the program may have used up its own
            if isinstance(event, events.ClassLoaded):
                self._selection.in_class(event.klass)
            elif isinstance(event, events.InitialisationStarted) and not self._has_begun:
                self._has_begun = is_the_programs(event.klass)
            for recorder in self._recorders:
                recorder.note(event)
            if isinstance(event, events.VmHalting):
                self.finish("exit", f"The program ended with status {event.status}")

    def finish(self, reason: str, text: str) -> None:
        """End the recording and write the answer, unless the limit has done so."""
        self._program.stop(reason, text)
        self._write()

    def _write(self) -> None:
        with self._writing:
            if self._is_written:
                return
            self._is_written = True
            assert self._program.end
            self._start_up.stop(self._program.end["reason"], self._program.end["text"])
            is_of_start_up = self._start_up.recording.steps and not self._program.recording.steps
            recorder = self._start_up if is_of_start_up else self._program
            assert recorder.end
            answer = {"names": self._names.text, "limit": self._output.step_limit, "notes": self._notes(recorder)}
            self._output.write("steps", answer | recorder.recording.data(recorder.end), draw)
            self._recorders = []

    def _notes(self, recorder: Recorder) -> list[str]:
        assert recorder.end
        when = {"limit": " before the limit", "block": " by the end of the block"}.get(recorder.end["reason"], "")
        notes = []
        for pattern in self._selection.patterns:
            if pattern in recorder.used:
                continue
            if pattern in self._start_up.used:
                notes.append(f"{pattern.text} ran only before the program began. Name it alone to see that.")
            else:
                notes.append(self._selection.why_no_step(pattern, when))
        if recorder is self._start_up:
            notes.append("These calls came before any class of the program was initialised.")
        return [*notes, *recorder.recording.notes()]
