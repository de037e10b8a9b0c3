"""Turning a VM's logs on. Each is imported only if it is wanted."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pyjava.diagnostics.log_output import LogOutput
    from pyjava.vm.machine import Machine


def add_logs(vm: Machine, outputs: Iterable[LogOutput]) -> None:
    for output in outputs:
        if output.tag_sets:
            from pyjava.diagnostics.class_log import listener_for

            vm.events.listeners.append(listener_for(output, vm))
    if vm.options.flags.get("PrintCompilation"):
        from pyjava.diagnostics.compilation_log import CompilationLog

        vm.events.listeners.append(CompilationLog(vm))
