"""What Inflater and Deflater share: a stream known by a handle, whose input and output are arrays or memory."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from pyjava.runtime_lib.descriptors import Handles
from pyjava.runtime_lib.java.util.zip.checksums import part_of, signed
from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.execution.functions import native_function
from pyjava.vm.host.raw_memory import view

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaArray, JavaObject
    from pyjava.vm.machine import Machine


# The two forms of a buffer: the word in a native's name, its parameters, and how many those are.
_BUFFER_FORMS: tuple[tuple[str, str, int, Callable[..., memoryview]], ...] = (
    ("Bytes", "[BII", 3, part_of),
    ("Buffer", "JI", 2, view),
)


class ZlibStream:
    """Python's zlib returns output where C's fills a buffer, so what does not fit yet waits in `pending`."""

    def __init__(self, raw: bool) -> None:
        self.raw = raw  # without zlib's header and checksum
        self.reset()

    def reset(self) -> None:
        self.pending = memoryview(b"")
        self.adler = 1

    def set_dictionary(self, dictionary: bytes) -> None:
        """Raises `ValueError` if this is not the moment for it, or not the right one."""
        raise NotImplementedError

    def drain(self, output: memoryview) -> int:
        count = min(len(output), len(self.pending))
        output[:count], self.pending = self.pending[:count], self.pending[count:]
        return count


def step_result(consumed: int, produced: int, finished: bool, needs_dictionary: bool = False) -> int:
    """The four answers, packed into the long that the library expects."""
    return (consumed | produced << 31 | finished << 62) - (needs_dictionary << 63)


def declare_steps(natives: NativeClass, verb: str, extra: str, step: Callable[..., int]) -> None:
    """A native for each pair of buffer forms, calling `step(vm, stream, input, output, *ints named by extra)`."""

    def declare(signature: str, split: int, end: int, source: Callable[..., Any], target: Callable[..., Any]) -> None:
        def run(vm: Machine, this: JavaObject, handle: int, *rest: Any) -> int:
            return step(vm, vm.state(Handles)[handle], source(*rest[:split]), target(*rest[split:end]), *rest[end:])

        unconverted = (None,) * (2 + end + len(extra))
        natives.factory(signature)(lambda vm, method: native_function(method, run, unconverted, None))

    for source_word, source_types, source_count, source in _BUFFER_FORMS:
        for target_word, target_types, target_count, target in _BUFFER_FORMS:
            signature = f"{verb}{source_word}{target_word}(J{source_types}{target_types}{extra})J"
            declare(signature, source_count, source_count + target_count, source, target)


def declare_life_cycle(natives: NativeClass) -> None:
    def set_dictionary(vm: Machine, handle: int, dictionary: memoryview) -> None:
        try:
            vm.state(Handles)[handle].set_dictionary(bytes(dictionary))
        except ValueError:
            raise vm.exceptions.new("java/lang/IllegalArgumentException") from None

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
        vm.state(Handles)[handle].reset()

    @natives.method("end(J)V")
    def end(vm: Machine, handle: int) -> None:
        del vm.state(Handles)[handle]
