"""What Inflater and Deflater share: a stream of the system's zlib, whose input and output are arrays or memory.

Python's own module takes a dictionary or a level only at the start of a stream, and Java gives them at any point.
"""

from __future__ import annotations

import ctypes
import zlib
from collections.abc import Callable
from ctypes import c_char_p, c_int, c_uint, c_ulong, c_void_p
from typing import TYPE_CHECKING, Any

from pyjava.runtime_lib.descriptors import Handles
from pyjava.runtime_lib.java.util.zip.checksums import part_of, signed
from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.execution.functions import native_function
from pyjava.vm.host.raw_memory import view

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaArray, JavaObject, Thrown
    from pyjava.vm.machine import Machine

OK, STREAM_END, NEED_DICTIONARY, DATA_ERROR, MEMORY_ERROR, NO_PROGRESS = 0, 1, 2, -3, -4, -5

_LIBZ = ctypes.CDLL("libz.so.1")  # ints, bytes and `byref` are all that it is given, so it needs no prototypes
_BUFFER = ctypes.c_char * 0  # takes the address of a buffer of any length

# The two forms of a buffer: the word in a native's name, its parameters, and how many those are.
_BUFFER_FORMS: tuple[tuple[str, str, int, Callable[..., memoryview]], ...] = (
    ("Bytes", "[BII", 3, part_of),
    ("Buffer", "JI", 2, view),
)


class ZlibStream(ctypes.Structure):
    """A `z_stream`. zlib's functions for it have names that start with `verb`."""

    _fields_ = (
        *(("next_in", c_void_p), ("avail_in", c_uint), ("total_in", c_ulong)),
        *(("next_out", c_void_p), ("avail_out", c_uint), ("total_out", c_ulong)),
        *(("msg", c_char_p), ("state", c_void_p), ("zalloc", c_void_p), ("zfree", c_void_p), ("opaque", c_void_p)),
        *(("data_type", c_int), ("adler", c_ulong), ("reserved", c_ulong)),
    )

    def __init__(self, verb: str) -> None:
        self.verb = verb

    def call(self, function: str, *arguments: object) -> int:
        status: int = getattr(_LIBZ, self.verb + function)(ctypes.byref(self), *arguments)
        return status

    def step(self, source: memoryview, output: memoryview, function: str, *arguments: int) -> tuple[int, int, int]:
        """The status, and the numbers of bytes consumed and produced."""
        self.next_in, self.avail_in = ctypes.addressof(_BUFFER.from_buffer(source)), len(source)
        self.next_out, self.avail_out = ctypes.addressof(_BUFFER.from_buffer(output)), len(output)
        status = self.call(function, *arguments)
        return status, len(source) - self.avail_in, len(output) - self.avail_out

    def failure(self, vm: Machine, status: int, otherwise: str = "java/lang/InternalError") -> Thrown:
        error = "java/lang/OutOfMemoryError" if status == MEMORY_ERROR else otherwise
        return vm.exceptions.new(error, self.msg.decode() if self.msg else None)

    def __del__(self) -> None:
        self.call("End")  # only now is no thread inside zlib with it


def open_stream(vm: Machine, verb: str, *settings: int) -> int:
    stream = ZlibStream(verb)
    if status := stream.call("Init2_", *settings, zlib.ZLIB_VERSION.encode(), ctypes.sizeof(stream)):
        raise stream.failure(vm, status, "java/lang/IllegalArgumentException")
    return vm.state(Handles).add(stream)


def window_bits(raw: bool) -> int:
    """A raw stream lacks zlib's header and checksum."""
    return -zlib.MAX_WBITS if raw else zlib.MAX_WBITS


def step_result(consumed: int, produced: int, finished: bool, flag: bool) -> int:
    """The four answers, packed into the long that the library expects."""
    return (consumed | produced << 31 | finished << 62) - (flag << 63)


def declare_steps(natives: NativeClass, verb: str, extra: str, step: Callable[..., int]) -> None:
    """A native for each pair of buffer forms, calling `step(vm, this, stream, input, output, *ints named by extra)`."""

    def declare(signature: str, split: int, end: int, source: Callable[..., Any], target: Callable[..., Any]) -> None:
        def run(vm: Machine, this: JavaObject, handle: int, *rest: Any) -> int:
            stream = vm.state(Handles)[handle]
            return step(vm, this, stream, source(*rest[:split]), target(*rest[split:end]), *rest[end:])

        unconverted = (None,) * (2 + end + len(extra))
        natives.factory(signature)(lambda vm, method: native_function(method, run, unconverted, None))

    for source_word, source_types, source_count, source in _BUFFER_FORMS:
        for target_word, target_types, target_count, target in _BUFFER_FORMS:
            signature = f"{verb}{source_word}{target_word}(J{source_types}{target_types}{extra})J"
            declare(signature, source_count, source_count + target_count, source, target)


def declare_life_cycle(natives: NativeClass) -> None:
    def set_dictionary(vm: Machine, handle: int, dictionary: memoryview) -> None:
        stream = vm.state(Handles)[handle]
        if status := stream.call("SetDictionary", bytes(dictionary), len(dictionary)):
            raise stream.failure(vm, status, "java/lang/IllegalArgumentException")

    @natives.method("setDictionary(J[BII)V")
    def set_dictionary_from_array(vm: Machine, handle: int, array: JavaArray, offset: int, length: int) -> None:
        set_dictionary(vm, handle, part_of(array, offset, length))

    @natives.method("setDictionaryBuffer(JJI)V")
    def set_dictionary_from_memory(vm: Machine, handle: int, address: int, length: int) -> None:
        set_dictionary(vm, handle, view(address, length))

    @natives.method("getAdler(J)I")
    def adler(vm: Machine, handle: int) -> int:
        return signed(vm.state(Handles)[handle].adler)

    @natives.method("reset(J)V")
    def reset(vm: Machine, handle: int) -> None:
        vm.state(Handles)[handle].call("Reset")

    @natives.method("end(J)V")
    def end(vm: Machine, handle: int) -> None:
        del vm.state(Handles)[handle]
