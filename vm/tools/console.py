"""The VM's standard streams, where HotSpot prints what a flag or a signal asks for."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine


def say(vm: Machine, text: str) -> None:
    _write(vm.options.standard_streams[1], text)


def complain(vm: Machine, text: str) -> None:
    _write(vm.options.standard_streams[2], text)


def warn(vm: Machine, text: str) -> None:
    if vm.options.flags.get("PrintWarnings", True):
        complain(vm, f"pyjava warning: {text}\n")


def _write(descriptor: int, text: str) -> None:
    with suppress(OSError), open(descriptor, "wb", closefd=False) as output:  # it may be closed
        output.write(text.encode(errors="replace"))
