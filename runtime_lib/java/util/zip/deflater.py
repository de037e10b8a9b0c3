"""java.util.zip.Deflater."""

from __future__ import annotations

import zlib
from typing import TYPE_CHECKING

from pyjava.runtime_lib.java.util.zip.zlib_streams import (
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


natives = NativeClass("java/util/zip/Deflater")


@natives.method("init(IIZ)J")
def create(vm: Machine, level: int, strategy: int, raw: bool) -> int:
    return open_stream(vm, "deflate", level, zlib.DEFLATED, window_bits(raw), zlib.DEF_MEM_LEVEL, strategy)


def deflate(
    vm: Machine, this: JavaObject, stream: ZlibStream, source: memoryview, output: memoryview, flush: int, change: int
) -> int:
    """`change` is 0, or a new level and strategy. The result's flag says that they have yet to take effect."""
    if change:
        status, consumed, produced = stream.step(source, output, "Params", change >> 3, change >> 1 & 3)
    else:
        status, consumed, produced = stream.step(source, output, "", flush)
    if status not in (OK, STREAM_END, NO_PROGRESS):
        raise stream.failure(vm, status)
    return step_result(consumed, produced, status == STREAM_END, bool(change) and status != OK)


declare_steps(natives, "deflate", "II", deflate)
declare_life_cycle(natives)
