"""java.util.zip.Inflater."""

from __future__ import annotations

import zlib
from typing import TYPE_CHECKING

from pyjava.runtime_lib.descriptors import Handles
from pyjava.runtime_lib.java.util.zip.zlib_streams import ZlibStream, declare_life_cycle, declare_steps, step_result
from pyjava.runtime_lib.registry import NativeClass

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine


natives = NativeClass("java/util/zip/Inflater")

_HEADER_LENGTH = 6  # of a stream that names a dictionary: two bytes, then the dictionary's checksum (RFC 1950)
_NEEDS_DICTIONARY = "Error 2 "
_SMALLEST_CHUNK = 4096


class Inflation(ZlibStream):
    def reset(self) -> None:
        super().reset()
        self.decompressor = zlib.decompressobj(-zlib.MAX_WBITS if self.raw else zlib.MAX_WBITS)
        self.header = b""
        self.needs_dictionary = False
        if self.raw:
            self.adler = 0

    def set_dictionary(self, dictionary: bytes) -> None:
        if self.raw:
            self.decompressor = zlib.decompressobj(-zlib.MAX_WBITS, dictionary)
            return
        if not self.needs_dictionary or zlib.adler32(dictionary) != self.adler:
            raise ValueError
        # Python takes a dictionary only at the start, so start again.
        self.decompressor = zlib.decompressobj(zlib.MAX_WBITS, dictionary)
        self.decompressor.decompress(self.header)
        self.needs_dictionary, self.adler = False, 1

    def inflate(self, source: memoryview, output: memoryview) -> int:
        consumed, produced = 0, self.drain(output)
        while not (self.pending or self.decompressor.eof or self.needs_dictionary):
            room = len(output) - produced
            # Python copies the input that it leaves, so give it little more than it can use.
            consumed += self._feed(source[consumed : consumed + max(room, _SMALLEST_CHUNK)], room)
            produced += self.drain(output[produced:])
            if consumed == len(source) or produced == len(output):
                break
        return step_result(consumed, produced, self.decompressor.eof and not self.pending, self.needs_dictionary)

    def _feed(self, chunk: memoryview, room: int) -> int:
        decompressor, header_part = self.decompressor, chunk[: _HEADER_LENGTH - len(self.header)]
        self.header += header_part
        try:
            self.pending = memoryview(decompressor.decompress(chunk, room or 1))  # 0 would mean no limit
        except zlib.error as error:
            if not str(error).startswith(_NEEDS_DICTIONARY):
                raise
            self.needs_dictionary, self.adler = True, int.from_bytes(self.header[2:])
            return len(header_part)
        if not self.raw:
            self.adler = zlib.adler32(self.pending, self.adler)
        return len(chunk) - len(decompressor.unused_data if decompressor.eof else decompressor.unconsumed_tail)


@natives.method("init(Z)J")
def create(vm: Machine, raw: bool) -> int:
    return vm.state(Handles).add(Inflation(raw))


def inflate(vm: Machine, stream: Inflation, source: memoryview, output: memoryview) -> int:
    try:
        return stream.inflate(source, output)
    except zlib.error as error:
        raise vm.exceptions.new("java/util/zip/DataFormatException", str(error).partition(": ")[2]) from None


declare_steps(natives, "inflate", "", inflate)
declare_life_cycle(natives)
