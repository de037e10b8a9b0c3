"""java.io.FileOutputStream."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from pyjava.runtime_lib.java.io import streams
from pyjava.runtime_lib.registry import NativeClass

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaArray, JavaObject
    from pyjava.vm.machine import Machine


natives = NativeClass("java/io/FileOutputStream")


@natives.method("open0(Ljava/lang/String;Z)V")
def open_for_writing(vm: Machine, this: JavaObject, path: str, append: bool) -> None:
    streams.open_stream(vm, this, path, os.O_WRONLY | os.O_CREAT | (os.O_APPEND if append else os.O_TRUNC))


@natives.method("write(IZ)V")
def write_byte(vm: Machine, this: JavaObject, byte: int, append: bool) -> None:
    streams.write_byte(vm, this, byte)


@natives.method("writeBytes([BIIZ)V")
def write_bytes(vm: Machine, this: JavaObject, array: JavaArray | None, offset: int, length: int, append: bool) -> None:
    streams.write_bytes(vm, this, array, offset, length)
