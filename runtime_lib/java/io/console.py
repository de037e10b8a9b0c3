"""java.io.Console."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from pyjava.runtime_lib.os_errors import IO_EXCEPTION
from pyjava.runtime_lib.registry import NativeClass

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine


natives = NativeClass("java/io/Console")

_LOCAL_MODES = 3  # in the list that `tcgetattr` gives

natives.constant(None, "encoding()Ljava/lang/String;")  # only Windows's console has an encoding of its own


@natives.method("ttyStatus()I")
def terminal_bits(vm: Machine) -> int:
    return sum(os.isatty(fd) << place for place, fd in enumerate(vm.options.standard_streams))


@natives.method("istty()Z")
def is_interactive(vm: Machine) -> bool:
    return all(map(os.isatty, vm.options.standard_streams[:2]))


@natives.method("echo(Z)Z")
def set_echo(vm: Machine, on: bool) -> bool:
    """Says whether it was on before."""
    import termios  # every program that asks for the console would pay for it

    fd = vm.options.standard_streams[0]
    try:
        settings = termios.tcgetattr(fd)
        modes: int = settings[_LOCAL_MODES]
        settings[_LOCAL_MODES] = modes | termios.ECHO if on else modes & ~termios.ECHO
        termios.tcsetattr(fd, termios.TCSANOW, settings)
    except termios.error as error:
        raise vm.exceptions.new(IO_EXCEPTION, error.args[1]) from None
    return modes & termios.ECHO != 0
