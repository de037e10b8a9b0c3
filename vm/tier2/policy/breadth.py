"""Having compiler processes work through the backlog, and keeping what they make."""

from __future__ import annotations

import os
from _thread import allocate_lock
from collections.abc import Callable
from threading import Event
from typing import TYPE_CHECKING
from weakref import ref

from pyjava.vm.events import CompilerFailed
from pyjava.vm.host.address_space import bytes_to_spare
from pyjava.vm.host.memory_use import available_memory
from pyjava.vm.host.threads import start_host_thread
from pyjava.vm.tier2.baseline.parts import Part, keep_parts, parts_of
from pyjava.vm.tier2.baseline.process import CompilerProcess
from pyjava.vm.tier2.policy.backlog import Backlog, Job
from pyjava.vm.tier2.policy.failures import SHORTAGES, excuse

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine
    from pyjava.vm.tier2.baseline.finding import KeptCode

_MEMORY_FOR_EACH = 400 << 20  # of what the machine or the container has, for a VM and for each compiler process
_MOST_PARTS = 6  # of a class. Each takes a page or more, so then all are compiled again as one.
_STACK_SIZE = 1 << 20
_LEAST_CLASSES = 20  # for which a process is started again
_PAUSE, _IDLE_PAUSES = 0.25, 20  # seconds between looks at an empty backlog, and how many before the process ends
_FAILURES_ALLOWED = 3


def room_for_processes(vm: Machine) -> int:
    """How many can compute at once, the VM's own included."""
    processors = len(os.sched_getaffinity(0))
    by_memory = available_memory(vm.container.memory_limit()) // _MEMORY_FOR_EACH
    return max(min(processors, vm.container.processor_quota() or processors, by_memory), 1)


def has_spare_processor(vm: Machine) -> bool:
    return room_for_processes(vm) > 1 and bytes_to_spare() is None


class Breadth:
    def __init__(self, kept: KeptCode) -> None:
        self.kept = kept
        self.vm = kept.vm
        self.backlog = Backlog(kept)
        self.processes: set[CompilerProcess] = set()
        self._is_closed = Event()
        self._working = allocate_lock()  # held by the thread that serves the background process

    def start(self) -> None:
        start_host_thread(self._run, _STACK_SIZE)

    def close(self) -> None:
        self._is_closed.set()
        for process in list(self.processes):
            process.kill()
        with self._working:
            pass

    def _run(self) -> None:
        try:
            with self._working, self.vm.stack.extended():
                self.backlog.add_all_that_ran()
                self._work_in_background()
        except BaseException as error:
            self.vm.threads.fail(error)

    def _work_in_background(self) -> None:
        failures = 0
        while failures < _FAILURES_ALLOWED and not self._is_closed.is_set():
            try:
                self.backlog.sort()
                if len(self.backlog.jobs) < _LEAST_CLASSES and not self.backlog.has_hot_class:
                    self._is_closed.wait(_PAUSE)
                else:
                    self.serve(is_background=True)
            except Exception as error:
                failures += 1
                if not self._is_closed.is_set():
                    reason = str(error) if isinstance(error, SHORTAGES) else excuse(error, "baseline compilation")
                    self.vm.events.report(CompilerFailed(reason))
        self.backlog.give_up()

    def serve(self, is_background: bool, on_progress: Callable[[int], None] | None = None) -> None:
        """Start a process, and give it work for as long as there is any. `on_progress` gets numbers of methods."""
        process, pauses = CompilerProcess(self.kept.methods.runtime, is_background), 0
        try:
            self.processes.add(process)
            while pauses <= _IDLE_PAUSES * is_background and not self._is_closed.is_set():
                self.backlog.sort()
                if jobs := self.backlog.take():
                    count, pauses = sum([len(job.wanted) for job in jobs]), 0
                    self._compile(process, jobs)
                    if on_progress:
                        on_progress(count)
                else:
                    pauses += 1
                    self._is_closed.wait(_PAUSE * is_background)
        finally:
            self.processes.discard(process)
            process.close()

    def _compile(self, process: CompilerProcess, jobs: list[Job]) -> None:
        earlier = [self._parts_to_keep(job) for job in jobs]
        try:
            answers = process.compile([(job.record, job.wanted) for job in jobs])
        except OSError:
            self.backlog.unsorted += [ref(method) for job in jobs for method in list(job.waiting)]
            raise
        for job, parts, answer in zip(jobs, earlier, answers, strict=True):
            if isinstance(answer, str):
                self.vm.events.report(CompilerFailed(excuse(RuntimeError(answer), f"compiling {job.record.file.name}")))
                continue
            keep_parts(self.vm.cache, job.record, parts + answer)
            for method in [] if self.vm.threads.has_ended else list(job.waiting):
                with self.vm.classes.lock:
                    if method.pool.record.key == job.record.key:
                        self.kept.add(method.pool, answer, is_new=True)
                        self.kept.methods.adopt_baseline(method)

    def _parts_to_keep(self, job: Job) -> list[Part]:
        parts = parts_of(self.vm.cache, job.record)
        if len(parts) < _MOST_PARTS:
            return parts
        job.wanted |= {index: None for part in parts for index in part.starts}
        return [part for part in parts if not part.starts]
