"""`--precompile`: once the program has ended, compile what it has run."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
from time import monotonic

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from pyjava.diagnostics.terminal import show_notice
from pyjava.launcher.errors import LaunchError
from pyjava.vm.machine import Machine
from pyjava.vm.tier2.policy.precompiling import CannotPrecompile, check_precompiling, precompile


def prepare_to_precompile(vm: Machine) -> None:
    vm.options.compiles_in_background = False
    try:
        check_precompiling(vm)
    except CannotPrecompile as error:
        raise _refusal(error) from None


def precompile_what_ran(vm: Machine) -> None:
    for number in (_signal.SIGINT, _signal.SIGTERM, _signal.SIGHUP):  # the program no longer handles them
        _signal.signal(number, _signal.SIG_DFL)
    started, console = monotonic(), Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("pyjava: compiling", total=None)
        try:
            count = precompile(vm, lambda done, total: bar.update(task, completed=done, total=total))
        except CannotPrecompile as error:
            raise _refusal(error) from None
    show_notice(f"pyjava: compiled {count:,} methods in {monotonic() - started:.0f} s, into {vm.cache.store.directory}")


def _refusal(error: CannotPrecompile) -> LaunchError:
    return LaunchError(f"Error: cannot precompile: {error}")
