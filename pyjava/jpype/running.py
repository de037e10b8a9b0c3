"""The VM of the layer. JPype's interface has one for each process, so here alone a VM is a module's global."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from pyjava.api.gate import Gate
from pyjava.jpype.errors import JVMNotRunning

if TYPE_CHECKING:
    from pyjava.api.vm import VM
    from pyjava.vm.machine import Machine

started: VM | None = None  # it stays here after its end


def isJVMStarted() -> bool:
    """Whether the VM has started and has not ended."""
    return started is not None and not started.is_closed


def vm() -> VM:
    if started is None or started.is_closed:
        raise JVMNotRunning
    return started


def machine() -> Machine:
    return vm()._machine


def run(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a function that works on the VM."""
    return machine().state(Gate).run(function, *arguments)
