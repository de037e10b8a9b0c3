"""The VM's standard streams, where HotSpot prints what a flag or a signal asks for."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine


def say(vm: Machine, text: str) -> None:
    _write(vm, vm.options.standard_streams[1], text)


def complain(vm: Machine, text: str) -> None:
    _write(vm, vm.options.standard_streams[2], text)


def warn(vm: Machine, text: str) -> None:
    if vm.options.flags.get("PrintWarnings", True):
        complain(vm, f"pyjava warning: {text}\n")


def _write(vm: Machine, descriptor: int, text: str) -> None:
    data = text.encode(errors="replace")
    with suppress(OSError):  # it may be closed
        if sink := vm.options.sinks.get(descriptor):
            return sink(memoryview(data))
        with open(descriptor, "wb", closefd=False) as output:
            output.write(data)
