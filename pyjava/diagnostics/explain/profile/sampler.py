"""The thread that takes samples: at random moments, of the threads that were running just then."""

from __future__ import annotations

import os
from _thread import LockType, allocate_lock
from contextlib import suppress
from functools import partial
from random import Random
from time import thread_time
from typing import TYPE_CHECKING

from pyjava.diagnostics.explain.profile.processor_time import ProcessorTime
from pyjava.diagnostics.explain.profile.stacks import Stacks
from pyjava.diagnostics.explain.profile.tally import Tally
from pyjava.vm.host.alarm import Alarm
from pyjava.vm.host.frames import AllStacks
from pyjava.vm.host.running_frame import Glimpse, RunningFrame
from pyjava.vm.host.threads import start_host_thread

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

_PERIOD = 0.006  # seconds between samples, on average
_REST_FACTOR = 35  # and at least so many times what the last one took


class Sampler:
    """One serves all of a VM's profiles, and has a thread for as long as there is any."""

    def __init__(self, vm: Machine) -> None:
        self.vm = vm
        self._tallies: list[Tally] = []
        self._changing = allocate_lock()
        self._process = os.getpid()

    def add(self, tally: Tally) -> None:
        self._forget_after_fork()
        with self._changing:
            if not self._tallies:
                self._start()
            if tally not in self._tallies:
                tally.begin()
                self._tallies = [*self._tallies, tally]

    def remove(self, tally: Tally) -> None:
        self._forget_after_fork()
        with self._changing:
            if tally in self._tallies:
                self._tallies = [each for each in self._tallies if each is not tally]
                tally.end()
                if not self._tallies:
                    self._stop()

    def close(self) -> None:
        for tally in self._tallies:
            self.remove(tally)

    def _forget_after_fork(self) -> None:
        """The thread does not live on in a child."""
        if self._process != os.getpid():
            for tally in self._tallies:
                tally.end()
            self._tallies, self._changing, self._process = [], allocate_lock(), os.getpid()

    def _start(self) -> None:
        execution = self.vm.execution
        execution.is_profiled = True
        if compiler := execution.compiler:
            from pyjava.vm.tier2.policy.profiling import time_all_units

            time_all_units(compiler)  # type: ignore[arg-type]
        self._alarm, self._running = Alarm(), allocate_lock()
        self._running.acquire()
        start_host_thread(partial(self._run, self._alarm, self._running), 0)

    def _stop(self) -> None:
        self.vm.execution.is_profiled = False
        self._alarm.cancel()
        if not self.vm.options.owns_process:
            self._running.acquire()

    def _run(self, alarm: Alarm, running: LockType) -> None:
        stacks = Stacks(self.vm)
        try:
            self._sample_until_cancelled(alarm, stacks)
        except Exception as error:
            for tally in self._tallies:
                tally.failure = f"{type(error).__name__}: {error}"
        finally:
            if stacks.machine_code:
                stacks.machine_code.close()
            running.release()

    def _sample_until_cancelled(self, alarm: Alarm, stacks: Stacks) -> None:
        vm, clocks, chance, period = self.vm, ProcessorTime(self.vm), Random(), _PERIOD
        running_frame = RunningFrame(alarm)
        while not alarm.is_cancelled and not vm.threads.has_ended:
            if vm.execution.compiler and not stacks.machine_code:
                from pyjava.vm.tier2.policy.profiling import MachineCodeStops

                stacks.machine_code = MachineCodeStops(vm.execution.compiler, alarm)  # type: ignore[arg-type]
            holder = alarm.wait(chance.uniform(0, 2 * period))  # at random, so as not to keep step with the program
            started = thread_time()
            with suppress(MemoryError):  # the program's, to deal with
                self._sample(alarm, holder, running_frame.take(), clocks, stacks)
            if stacks.machine_code:
                stacks.machine_code.let_go()
            period = max(_PERIOD, _REST_FACTOR * (thread_time() - started))

    def _sample(self, alarm: Alarm, holder: int, glimpse: Glimpse, clocks: ProcessorTime, stacks: Stacks) -> None:
        with AllStacks() as tops:
            # Threads that have had the lock meanwhile have moved on, most likely to a system call.
            shares, more_owed = clocks.share_out(holder) if alarm.has_kept_lock else ({}, 0.0)
            samples = [stacks.sample(ident, tops.get(ident), glimpse, seconds) for ident, seconds in shares.items()]
            tops.clear()  # a frame that has returned would keep its variables alive
        for tally in self._tallies:
            tally.unplaced_seconds += more_owed
            for sample in filter(None, samples):
                tally.add(sample)
