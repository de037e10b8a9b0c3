"""Intrinsics that find how much of an array is ASCII."""

from __future__ import annotations

from array import array
from typing import TYPE_CHECKING, Any

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.execution.machine_forms import AS_BYTECODE

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Function
    from pyjava.vm.machine import Machine

natives = NativeClass("java/lang/StringCoding")

_SIGNS = bytes(128) + b"\1" * 128
_FIRST_WINDOW = 64


@natives.leaf("countPositives([BII)I", compiled=AS_BYTECODE)
def count_positives(source: Any, start: int, length: int) -> int:
    """Decoders call this at each run of ASCII, so it must not look far beyond that run."""
    counted, width = 0, _FIRST_WINDOW
    while counted < length:
        window: bytes = source.data[start + counted : start + min(counted + width, length)].tobytes()
        if not window.isascii():
            return counted + window.translate(_SIGNS).index(1)
        counted += width
        width *= 4
    return length


@natives.leaf("hasNegatives([BII)Z", compiled=AS_BYTECODE)
def has_negatives(source: Any, start: int, length: int) -> bool:
    return count_positives(source, start, length) != length


@natives.intrinsic("implEncodeAsciiArray([CI[BII)I", compiled=AS_BYTECODE)
def encode_ascii(vm: Machine, original: Function) -> Function:
    def run(source: Any, start: int, target: Any, target_start: int, length: int) -> Any:
        if 0 <= start < start + length <= len(source.data) and 0 <= target_start <= len(target.data) - length:
            text = str(source.data[start : start + length], "utf-16-le", "surrogatepass")
            if text.isascii():
                target.data[target_start : target_start + length] = array("b", text.encode())
                return length
        return original(source, start, target, target_start, length)

    return run
