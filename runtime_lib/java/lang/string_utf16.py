"""java.lang.StringUTF16. The VM lays out a string's characters little-endian."""

from __future__ import annotations

from array import array
from typing import TYPE_CHECKING, Any

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.execution.machine_forms import AS_BYTECODE

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Function
    from pyjava.vm.machine import Machine

natives = NativeClass("java/lang/StringUTF16")

natives.constant(False, "isBigEndian()Z")


@natives.intrinsic("compress([CI[BII)I", compiled=AS_BYTECODE)
def compress(vm: Machine, original: Function) -> Function:
    def run(source: Any, start: int, target: Any, target_start: int, length: int) -> Any:
        if 0 <= start < start + length <= len(source.data) and 0 <= target_start <= len(target.data) - length:
            wide = source.data[start : start + length].tobytes()
            if wide[1::2].count(0) == length:
                target.data[target_start : target_start + length] = array("b", wide[::2])
                return length
        return original(source, start, target, target_start, length)

    return run


@natives.intrinsic("getChars([BII[CI)V", compiled=AS_BYTECODE)
def copy_characters(vm: Machine, original: Function) -> Function:
    def run(value: Any, start: int, end: int, target: Any, target_start: int) -> None:
        length = end - start
        if target and 0 <= start < end <= len(value.data) // 2 and 0 <= target_start <= len(target.data) - length:
            target.data[target_start : target_start + length] = array("H", value.data[2 * start : 2 * end].tobytes())
        else:
            original(value, start, end, target, target_start)

    return run
