"""jdk.internal.perf.Perf. The library's counters work, but are not published to other processes."""

from __future__ import annotations

import ctypes
import time
from typing import TYPE_CHECKING, Any

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.execution.direct_buffers import DirectBuffers

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

natives = NativeClass("jdk/internal/perf/Perf")


class Counters:
    def __init__(self, vm: Machine) -> None:
        self.vm = vm
        self.started = time.monotonic_ns()
        self.storage: list[Any] = []

    def create(self, counter: Any) -> JavaObject:
        self.storage.append(counter)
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
    raise vm.exceptions.new(
        "java/lang/IllegalArgumentException", "pyjava cannot read the performance counters of a process"
    )


@natives.method("attach(Ljava/lang/String;II)Ljava/nio/ByteBuffer;")
def attach_as_user(vm: Machine, this: JavaObject, user: str | None, process: int, mode: int) -> JavaObject:
    return attach(vm, this, process)


natives.constant(1_000_000_000, "highResFrequency()J")
natives.constant(None, "detach(Ljava/nio/ByteBuffer;)V")  # nothing is ever attached
