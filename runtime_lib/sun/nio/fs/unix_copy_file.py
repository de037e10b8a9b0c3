"""sun.nio.fs.UnixCopyFile, of release 17. Later ones copy through other classes' natives, in the same way."""

from __future__ import annotations

import errno
import os
from typing import TYPE_CHECKING

from pyjava.runtime_lib.os_errors import unix_errors
from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.host.raw_memory import view

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine


natives = NativeClass("sun/nio/fs/UnixCopyFile")

_BLOCK_SIZE = 1 << 20


@natives.method("transfer(IIJ)V")
def copy_contents(vm: Machine, target: int, source: int, cancellation: int) -> None:
    """`cancellation` is 0, or the address of an int that another thread may set."""
    with unix_errors(vm):
        while block := os.read(source, _BLOCK_SIZE):
            if cancellation and any(view(cancellation, 4)):
                raise OSError(errno.ECANCELED, "cancelled")
            while block:
                block = block[os.write(target, block) :]
