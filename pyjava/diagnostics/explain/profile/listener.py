"""A profile of one VM, from its `start` to its `stop`. It outlasts the VM, and does not keep it alive."""

from __future__ import annotations

from typing import TYPE_CHECKING
from weakref import ref

from pyjava.diagnostics.explain.names import Names
from pyjava.diagnostics.explain.output import Output
from pyjava.diagnostics.explain.profile.answer import answer_from, draw
from pyjava.diagnostics.explain.profile.sampler import Sampler
from pyjava.diagnostics.explain.profile.tally import Tally
from pyjava.diagnostics.explain.profile.trace import trace_of
from pyjava.vm import events

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine


class Profile:
    """As a listener it starts at the first event, and reports by itself."""

    def __init__(self, vm: Machine, names: Names, output: Output) -> None:
        self.output = output
        self._vm = ref(vm)
        self._tally = Tally(names)
        self._has_started = False

    def __call__(self, event: events.Event) -> None:
        if not self._has_started:
            self.start()
        if isinstance(event, events.VmHalting):
            self.stop()
        if isinstance(event, events.VmHalting | events.ThreadDumpRequested):
            self.report()

    def start(self) -> None:
        """After a `stop`, further samples add to the earlier ones."""
        self._has_started = True
        if (vm := self._vm()) and not vm.threads.has_ended:
            vm.state(Sampler).add(self._tally)

    def stop(self) -> None:
        if self._has_started and (vm := self._vm()):
            vm.state(Sampler).remove(self._tally)

    def report(self, output: Output | None = None) -> None:
        output = output or self.output
        if output.form == "trace":
            output.write_json(self.trace())
        else:
            output.write("profile", answer_from(self._tally), draw)

    def trace(self) -> dict[str, object]:
        return trace_of(self._tally)
