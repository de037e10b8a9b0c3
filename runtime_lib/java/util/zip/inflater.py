"""java.util.zip.Inflater."""

from __future__ import annotations

import zlib
from typing import TYPE_CHECKING

from pyjava.runtime_lib.java.util.zip.zlib_streams import (
    DATA_ERROR,
    NEED_DICTIONARY,
    NO_PROGRESS,
    OK,
    STREAM_END,
    ZlibStream,
    declare_life_cycle,
    declare_steps,
    open_stream,
    step_result,
    window_bits,
)
from pyjava.runtime_lib.registry import NativeClass

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine


natives = NativeClass("java/util/zip/Inflater")


@natives.method("init(Z)J")
def create(vm: Machine, raw: bool) -> int:
    return open_stream(vm, "inflate", window_bits(raw))


def inflate(vm: Machine, this: JavaObject, stream: ZlibStream, source: memoryview, output: memoryview) -> int:
    status, consumed, produced = stream.step(source, output, "", zlib.Z_SYNC_FLUSH)
    if status == DATA_ERROR:
        this.inputConsumed, this.outputConsumed = consumed, produced
        raise stream.failure(vm, status, "java/util/zip/DataFormatException")
    if status not in (OK, STREAM_END, NEED_DICTIONARY, NO_PROGRESS):
        raise stream.failure(vm, status)
    return step_result(consumed, produced, status == STREAM_END, status == NEED_DICTIONARY)


declare_steps(natives, "inflate", "", inflate)
declare_life_cycle(natives)
