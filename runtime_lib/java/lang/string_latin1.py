"""Intrinsics that widen Latin-1 bytes to characters."""

from __future__ import annotations

from array import array
from typing import TYPE_CHECKING, Any

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.execution.machine_forms import AS_BYTECODE

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Function
    from pyjava.vm.machine import Machine

natives = NativeClass("java/lang/StringLatin1")


def _inflating(typecode: str, units_per_character: int) -> Function:
    def make(vm: Machine, original: Function) -> Function:
        def run(source: Any, start: int, target: Any, target_start: int, length: int) -> None:
            if source is not None and target is not None and 0 <= start < start + length <= len(source.data):
                first, end = target_start * units_per_character, (target_start + length) * units_per_character
                if first >= 0 and end <= len(target.data):
                    wide = str(source.data[start : start + length], "latin-1").encode("utf-16-le")
                    target.data[first:end] = array(typecode, wide)
                    return
            original(source, start, target, target_start, length)

        return run

    return make


natives.intrinsic("inflate([BI[CII)V", compiled=AS_BYTECODE)(_inflating("H", 1))
natives.intrinsic("inflate([BI[BII)V", compiled=AS_BYTECODE)(_inflating("b", 2))
