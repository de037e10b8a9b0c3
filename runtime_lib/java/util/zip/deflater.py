"""java.util.zip.Deflater."""

from __future__ import annotations

import zlib
from typing import TYPE_CHECKING, Any

from pyjava.runtime_lib.descriptors import Handles
from pyjava.runtime_lib.java.util.zip.zlib_streams import ZlibStream, declare_life_cycle, declare_steps, step_result
from pyjava.runtime_lib.registry import NativeClass

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine


natives = NativeClass("java/util/zip/Deflater")

_CHUNK = 1 << 16


class Deflation(ZlibStream):
    def __init__(self, level: int, strategy: int, raw: bool) -> None:
        self.level, self.strategy = level, strategy
        super().__init__(raw)

    def reset(self) -> None:
        super().reset()
        self.compressor: Any = None  # made at the first input, since Python takes every setting at the start
        self.dictionary = b""
        self.is_resumed = False
        self.is_finished = False
        self.last_flush = zlib.Z_NO_FLUSH

    def set_dictionary(self, dictionary: bytes) -> None:
        if self.compressor and not self.raw:
            raise ValueError
        self._end_compressor()
        self.dictionary = dictionary
        if not self.raw:
            self.adler = zlib.adler32(dictionary)

    def set_parameters(self, level: int, strategy: int) -> None:
        if (level, strategy) != (self.level, self.strategy):
            self._end_compressor()
            self.level, self.strategy = level, strategy

    def deflate(self, source: memoryview, output: memoryview, flush: int) -> int:
        consumed, produced = 0, self.drain(output)
        while produced < len(output) and not self.is_finished:
            compressor = self.compressor or self._start_compressor()
            if chunk := source[consumed : consumed + _CHUNK]:
                self.pending = memoryview(compressor.compress(chunk))
                self.last_flush = zlib.Z_NO_FLUSH
                consumed += len(chunk)
                if not self.raw:
                    self.adler = zlib.adler32(chunk, self.adler)
            elif flush > self.last_flush:
                self._flush(flush)
            else:
                break
            produced += self.drain(output[produced:])
        return step_result(consumed, produced, self.is_finished and not self.pending)

    def _start_compressor(self) -> Any:
        window = -zlib.MAX_WBITS if self.raw or self.is_resumed else zlib.MAX_WBITS
        preset = [self.dictionary] if self.dictionary else []
        self.compressor = zlib.compressobj(
            self.level, zlib.DEFLATED, window, zlib.DEF_MEM_LEVEL, self.strategy, *preset
        )
        if not self.is_resumed:
            self.adler = 1
        return self.compressor

    def _end_compressor(self) -> None:
        """Stop at a byte boundary, where a compressor with other settings can carry the stream on."""
        if self.compressor and not self.is_finished:
            self.pending = memoryview(bytes(self.pending) + self.compressor.flush(zlib.Z_SYNC_FLUSH))
            self.compressor, self.dictionary, self.is_resumed = None, b"", True

    def _flush(self, mode: int) -> None:
        output = self.compressor.flush(mode)
        self.last_flush, self.is_finished = mode, mode == zlib.Z_FINISH
        if self.is_finished and self.is_resumed and not self.raw:
            output += self.adler.to_bytes(4)
        self.pending = memoryview(output)


@natives.method("init(IIZ)J")
def create(vm: Machine, level: int, strategy: int, raw: bool) -> int:
    if not zlib.Z_DEFAULT_COMPRESSION <= level <= zlib.Z_BEST_COMPRESSION:
        raise vm.exceptions.new("java/lang/IllegalArgumentException")
    return vm.state(Handles).add(Deflation(level, strategy, raw))


def deflate(vm: Machine, stream: Deflation, source: memoryview, output: memoryview, flush: int, parameters: int) -> int:
    if parameters & 1:  # as in C, a call that changes the settings compresses nothing new
        stream.set_parameters(parameters >> 3, parameters >> 1 & 3)
        return step_result(0, stream.drain(output), finished=False)
    return stream.deflate(source, output, flush)


declare_steps(natives, "deflate", "II", deflate)
declare_life_cycle(natives)
