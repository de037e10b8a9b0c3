"""The VM's standard output, where HotSpot prints what a flag or a signal asks for."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine


def say(vm: Machine, text: str) -> None:
    with suppress(OSError), open(vm.options.standard_streams[1], "wb", closefd=False) as output:  # it may be closed
        output.write(text.encode(errors="replace"))
