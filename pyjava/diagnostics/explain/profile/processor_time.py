"""Whose processor time a sample stands for.

Each thread's clock says how much it has used, but not where. So that time is owed until a sample finds the thread
running. Threads whose names differ only in their numbers share a debt, since each may be too brief to be found.
"""

from __future__ import annotations

import re
from _thread import get_ident
from collections import defaultdict
from time import process_time, thread_time
from typing import TYPE_CHECKING

from pyjava.vm.heap.strings import text_of
from pyjava.vm.host.activity import is_runnable, processor_seconds
from pyjava.vm.host.interpreter_lock import python_threads

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine
    from pyjava.vm.threads.java_thread import JavaThread

_MOST_DEBTS = 1000
_SHARE_OF_A_RIVAL = 0.25  # of the time, below which a thread is taken not to run beside the holder of the lock
_NUMBERS = re.compile(r"\d+")


def name_of_thread(thread: JavaThread) -> str:
    if thread.is_virtual:
        return "virtual threads"
    return text_of(thread.object.name) if thread.object and thread.object.name else "threads with no name yet"


class ProcessorTime:
    def __init__(self, vm: Machine) -> None:
        self._java_threads = vm.threads.running
        self._clocks = _clocks_of(python_threads())  # by the kernel's number
        self._process = process_time() - thread_time()
        self._debts: dict[str, float] = defaultdict(float)
        self._of_ended = 0.0  # what no clock showed, since the thread had ended before it was read

    def share_out(self, holder_state: int) -> tuple[dict[int, float], float]:
        """Seconds by ident, and by how much what is owed has grown. `holder_state` is what the alarm gave."""
        threads = python_threads()
        holder = threads[holder_state][0] if holder_state in threads else 0
        before, self._clocks = self._clocks, _clocks_of(threads)
        process = process_time() - thread_time()
        used, self._process = process - self._process, process
        active = {
            ident: (native_id, seconds)
            for ident, native_id in threads.values()
            if (seconds := self._clocks[native_id] - before.get(native_id, 0.0)) > 0 and ident != get_ident()
        }
        self._of_ended += used - sum([seconds for _, seconds in active.values()])
        if len(self._debts) > _MOST_DEBTS:
            self._debts.clear()

        shares: dict[int, float] = {}
        runners: dict[int, str] = {}
        least = _SHARE_OF_A_RIVAL * used if holder else 0
        for ident, (native_id, seconds) in active.items():
            if thread := self._java_threads.get(ident):
                self._debts[family := _NUMBERS.sub("", name_of_thread(thread))] += seconds
                if not thread.is_blocked and (ident == holder or (seconds > least and self._is_running(native_id))):
                    runners[ident] = family
            else:  # what it does is known without a sample
                shares[ident] = seconds
        families = list(runners.values())
        shares |= {ident: self._debts[family] / families.count(family) for ident, family in runners.items()}
        self._debts |= dict.fromkeys(families, 0.0)
        brief = [ident for ident in runners if active[ident][0] not in before]
        if brief and self._of_ended > 0:
            shares[brief[0]] += self._of_ended
            self._of_ended = 0.0
        return shares, used - sum(shares.values())

    def _is_running(self, native_id: int) -> bool:
        """In C, without the interpreter lock. A short system call is over by now, but has moved the clock."""
        return is_runnable(native_id) or processor_seconds(native_id) > self._clocks[native_id]


def _clocks_of(threads: dict[int, tuple[int, int]]) -> dict[int, float]:
    return {native_id: processor_seconds(native_id) for _, native_id in threads.values()}
