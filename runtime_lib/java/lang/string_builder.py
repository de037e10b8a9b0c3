"""Intrinsics that append Latin-1 text to a Latin-1 builder."""

from __future__ import annotations

from array import array
from typing import TYPE_CHECKING, Any

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.execution.machine_forms import AS_BYTECODE

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Function
    from pyjava.vm.machine import Machine

natives = NativeClass("java/lang/StringBuilder")

_LARGEST_GROWN = 1 << 16  # beyond this the library grows a builder, and asks for room first


def _append(builder: Any, added: array[int]) -> bool:
    """Its capacity can be seen, so it grows just as the library's does."""
    value, count = builder.value, builder.count
    data, end = value.data, count + len(added)
    if end > len(data):
        if end > _LARGEST_GROWN or count > len(data):
            return False
        value = value.vm_class.allocate(max(end, 2 * len(data) + 2))
        value.data[: len(data)] = data
        builder.value, data = value, value.data
    data[count:end] = added
    builder.count = end
    return True


@natives.intrinsic("append(Ljava/lang/String;)Ljava/lang/StringBuilder;", compiled=AS_BYTECODE)
def append_string(vm: Machine, original: Function) -> Function:
    def run(this: Any, text: Any) -> Any:
        if text is None or text.coder or this.coder or not _append(this, text.value.data):
            return original(this, text)
        return this

    return run


@natives.intrinsic("append(C)Ljava/lang/StringBuilder;", compiled=AS_BYTECODE)
def append_character(vm: Machine, original: Function) -> Function:
    def run(this: Any, character: int) -> Any:
        data, count = this.value.data, this.count
        if character > 0x7F or this.coder or count >= len(data):
            return original(this, character)
        data[count] = character
        this.count = count + 1
        return this

    return run


@natives.intrinsic("append(I)Ljava/lang/StringBuilder;", "append(J)Ljava/lang/StringBuilder;", compiled=AS_BYTECODE)
def append_number(vm: Machine, original: Function) -> Function:
    def run(this: Any, number: int) -> Any:
        return original(this, number) if this.coder or not _append(this, array("b", b"%d" % number)) else this

    return run


@natives.intrinsic("toString()Ljava/lang/String;", compiled=AS_BYTECODE)
def to_string(vm: Machine, original: Function) -> Function:
    def run(this: Any) -> Any:
        return original(this) if this.coder or not this.count else vm.strings.latin1(this.value.data[: this.count])

    return run
