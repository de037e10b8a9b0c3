"""sun.nio.fs.UnixFileSystem."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass
from pyjava.runtime_lib.sun.nio.fs.unix_copy_file import copy_contents

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine


natives = NativeClass("sun/nio/fs/UnixFileSystem")


@natives.method("bufferedCopy0(IIJIJ)V")
def copy(vm: Machine, target: int, source: int, buffer: int, capacity: int, cancellation: int) -> None:
    copy_contents(vm, target, source, cancellation)
