"""jdk.internal.perf.Perf. The library's counters work, but are not published. Those of other VMs can be read."""

from __future__ import annotations

import ctypes
import os
import time
from typing import TYPE_CHECKING, Any

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.execution.direct_buffers import DirectBuffers
from pyjava.vm.tools.perf_data import FOLDER

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

natives = NativeClass("jdk/internal/perf/Perf")


class Counters:
    def __init__(self, vm: Machine) -> None:
        self.vm = vm
        self.started = time.monotonic_ns()
        self.storage: dict[int, Any] = {}  # by address

    def create(self, counter: Any) -> JavaObject:
        self.storage[ctypes.addressof(counter)] = counter
        return self.vm.state(DirectBuffers).new(ctypes.addressof(counter), ctypes.sizeof(counter))


@natives.method("createLong(Ljava/lang/String;IIJ)Ljava/nio/ByteBuffer;")
def create_long(vm: Machine, this: JavaObject, name: str, variability: int, units: int, value: int) -> JavaObject:
    return vm.state(Counters).create(ctypes.c_int64(value))


@natives.method("createByteArray(Ljava/lang/String;II[BI)Ljava/nio/ByteBuffer;")
def create_text(
    vm: Machine, this: JavaObject, name: str, variability: int, units: int, value: bytes, max_length: int
) -> JavaObject:
    return vm.state(Counters).create(ctypes.create_string_buffer(value[: max(max_length, 0)], max(max_length, 0) + 1))


@natives.method("highResCounter()J")
def ticks(vm: Machine, this: JavaObject) -> int:
    started = vm.state(Counters).started
    return time.monotonic_ns() - started


@natives.method("attach0(I)Ljava/nio/ByteBuffer;")
def attach(vm: Machine, this: JavaObject, process: int) -> JavaObject:
    """The mapping is private, for ctypes, and still shows each change: nothing writes to it here."""
    import mmap
    from glob import glob

    for path in glob(f"{FOLDER}/hsperfdata_*/{process or os.getpid()}"):
        try:
            with open(os.open(path, os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
                mapping = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
        except (OSError, ValueError):  # another user's, or still empty
            continue
        return vm.state(Counters).create((ctypes.c_char * len(mapping)).from_buffer(mapping))
    raise vm.exceptions.new("java/lang/IllegalArgumentException", "Process not found")


@natives.method("attach(Ljava/lang/String;II)Ljava/nio/ByteBuffer;")
def attach_as_user(vm: Machine, this: JavaObject, user: str | None, process: int, mode: int) -> JavaObject:
    return attach(vm, this, process)


natives.constant(1_000_000_000, "highResFrequency()J")


@natives.method("detach(Ljava/nio/ByteBuffer;)V")
def detach(vm: Machine, this: JavaObject, buffer: JavaObject) -> None:
    vm.state(Counters).storage.pop(buffer.address, None)
