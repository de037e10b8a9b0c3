"""What a profiler needs of machine code: that it stops where it was when an alarm rang, and which kind it is."""

from __future__ import annotations

from _thread import allocate_lock
from typing import TYPE_CHECKING

from pyjava.vm.tier2.baseline.tables import Sites
from pyjava.vm.tier2.runtime.offsets import POLL_REQUEST

if TYPE_CHECKING:
    from pyjava.vm.host.alarm import Alarm
    from pyjava.vm.tier2.policy.scheduler import Scheduler

_PATIENCE = 0.02  # seconds that a thread waits to be looked at


def time_all_units(scheduler: Scheduler) -> None:
    """Replace the optimised code that was made before there was a profiler. A loop asks for its own again."""
    methods = [method for klass in scheduler.vm.classes.loaded() for method in list(klass.methods.values())]
    for record in [method.record for method in methods if method.record]:
        for unit in list(record.loop_units.values()):
            if not unit.is_timed:
                scheduler.methods.retire(unit)
        if record.unit and not record.unit.is_timed:
            scheduler.compile(record, None)


class MachineCodeStops:
    """Else it would go on until it next called Python, and a profile would show only what it calls."""

    def __init__(self, scheduler: Scheduler, alarm: Alarm) -> None:
        self._runtime, self._alarm = scheduler.runtime, alarm
        self._link = self._runtime.links["pause"]
        assert self._link.function
        self._pause = self._link.function
        self._gate = allocate_lock()
        self._gate.acquire()
        self._link.lead_to(self._wait_and_pause)
        alarm.also_store(self._runtime.addresses["poll_request"], POLL_REQUEST)

    def _wait_and_pause(self, is_sample: int) -> int:
        if is_sample and self._alarm.is_ringing and (gate := self._gate).acquire(timeout=_PATIENCE):
            gate.release()
        return self._pause(is_sample)  # type: ignore[no-any-return]

    def let_go(self) -> None:
        """The threads that the alarm has stopped."""
        opened, closed = self._gate, allocate_lock()
        closed.acquire()
        self._gate = closed
        opened.release()

    def is_in_baseline_code(self, ident: int) -> bool:
        """Of a thread's innermost frame of machine code."""
        return any(isinstance(each, Sites) for each in self._runtime.sites_and_keys(ident, 1))

    def close(self) -> None:
        self._link.lead_to(self._pause)
        self.let_go()
