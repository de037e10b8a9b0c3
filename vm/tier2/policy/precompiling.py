"""Giving baseline code to all that a VM has run, on every processor."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from pyjava.vm.host.layout import unknown_layout
from pyjava.vm.tier2.policy.background import CompilerThread
from pyjava.vm.tier2.policy.breadth import Breadth, room_for_processes

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine


class CannotPrecompile(Exception):
    pass


def check_precompiling(vm: Machine) -> None:
    if vm.options.compilation != "mixed":
        raise CannotPrecompile("-Xint and -Xcomp use no precompiled code")
    if vm.options.debugger is not None:
        raise CannotPrecompile("a VM that can be debugged uses no precompiled code")
    if obstacle := unknown_layout():
        raise CannotPrecompile(f"there is no compiler for {obstacle}")
    if not vm.cache.store.is_writable:
        raise CannotPrecompile(f"the cache in {vm.cache.store.directory} is not a private, writable directory")


def precompile(vm: Machine, on_progress: Callable[[int, int], None]) -> int:
    """Gives the number of methods that it has compiled. `on_progress` gets how many are done, and of how many."""
    check_precompiling(vm)
    counts: list[int] = []

    def advance(count: int) -> None:
        counts.append(count)
        on_progress(sum(counts), total)

    def serve(_: int) -> None:
        with vm.stack.extended():
            breadth.serve(is_background=False, on_progress=advance)

    try:
        breadth = Breadth(vm.state(CompilerThread).load().kept)
        with vm.stack.extended():
            breadth.backlog.add_all_that_ran()
            breadth.backlog.sort()
        total = sum([len(job.wanted) for job in breadth.backlog.jobs.values()])
        on_progress(0, total)
        processes = min(room_for_processes(vm), len(breadth.backlog.jobs))
        with ThreadPoolExecutor(max(processes, 1)) as threads:
            try:
                list(threads.map(serve, range(processes)))
            finally:
                breadth.close()
    except Exception as error:
        raise CannotPrecompile(str(error.__cause__ or error)) from error
    finally:
        vm.cache.save()
    return total
