"""Intrinsics that look at a string. A `coder` of 0 is Latin-1, one signed byte a character; UTF-16 has two."""

from __future__ import annotations

from array import array
from typing import TYPE_CHECKING, Any

from pyjava.runtime_lib.registry import NativeClass
from pyjava.runtime_lib.sequences import find, first_difference, hash_of
from pyjava.vm.execution.machine_forms import AS_BYTECODE

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Function
    from pyjava.vm.machine import Machine

natives = NativeClass("java/lang/String")

_SHORT = 256  # up to this length, copying a whole string is the quickest way to search or compare it


@natives.leaf("length()I", compiled=AS_BYTECODE)
def length(this: Any) -> Any:
    return len(this.value.data) >> this.coder


@natives.intrinsic("charAt(I)C", compiled=AS_BYTECODE)
def char_at(vm: Machine, original: Function) -> Function:
    def run(this: Any, index: int) -> Any:
        if index >= 0:
            try:
                if not this.coder:
                    return this.value.data[index] & 0xFF
                data = this.value.data
                return data[2 * index] & 0xFF | (data[2 * index + 1] & 0xFF) << 8
            except IndexError:
                pass
        return original(this, index)

    return run


@natives.leaf("hashCode()I", compiled=AS_BYTECODE)
def hash_code(this: Any) -> Any:
    result = this.hash
    if not result and not this.hashIsZero:
        data = this.value.data.tobytes()
        result = this.hash = hash_of(array("H", data) if this.coder else data)
        this.hashIsZero = int(result == 0)
    return result


@natives.leaf("equals(Ljava/lang/Object;)Z", compiled=AS_BYTECODE)
def equals(this: Any, other: Any) -> Any:
    return this is other or (
        type(other) is type(this) and this.value.data == other.value.data and this.coder == other.coder
    )


@natives.intrinsic("compareTo(Ljava/lang/String;)I", compiled=AS_BYTECODE)
def compare(vm: Machine, original: Function) -> Function:
    def run(this: Any, other: Any) -> Any:
        if other is None or this.coder or other.coder:
            return original(this, other)
        left, right = this.value.data, other.value.data
        index = 0 if left and right and left[0] != right[0] else first_difference(left, right)
        return len(left) - len(right) if index < 0 else (left[index] & 0xFF) - (right[index] & 0xFF)

    return run


@natives.intrinsic("equalsIgnoreCase(Ljava/lang/String;)Z", compiled=AS_BYTECODE)
def equals_ignoring_case(vm: Machine, original: Function) -> Function:
    def run(this: Any, other: Any) -> Any:
        if other is None or this.coder or other.coder:
            return original(this, other)
        left, right = this.value.data, other.value.data
        return len(left) == len(right) and str(left, "latin-1").lower() == str(right, "latin-1").lower()

    return run


@natives.intrinsic("startsWith(Ljava/lang/String;)Z", "startsWith(Ljava/lang/String;I)Z", compiled=AS_BYTECODE)
def starts_with(vm: Machine, original: Function) -> Function:
    def run(this: Any, prefix: Any, start: int | None = None) -> Any:
        if prefix is None or this.coder or prefix.coder:
            return original(this, prefix) if start is None else original(this, prefix, start)
        data, wanted = this.value.data, prefix.value.data
        if not start:
            return data[: len(wanted)] == wanted
        return 0 <= start <= len(data) and data[start : start + len(wanted)] == wanted

    return run


@natives.intrinsic("endsWith(Ljava/lang/String;)Z", compiled=AS_BYTECODE)
def ends_with(vm: Machine, original: Function) -> Function:
    def run(this: Any, suffix: Any) -> Any:
        if suffix is None or this.coder or suffix.coder:
            return original(this, suffix)
        wanted = suffix.value.data
        return not wanted or this.value.data[-len(wanted) :] == wanted

    return run


@natives.intrinsic("indexOf(I)I", "indexOf(II)I", compiled=AS_BYTECODE)
def index_of_character(vm: Machine, original: Function) -> Function:
    def run(this: Any, character: int, start: int | None = None) -> Any:
        if this.coder or not 0 <= character <= 0xFF:
            return original(this, character) if start is None else original(this, character, start)
        data = this.value.data
        if start is None or start < 0:
            start = 0
        return data.tobytes().find(character, start) if len(data) < _SHORT else find(data, character, start, len(data))

    return run


@natives.intrinsic("indexOf(Ljava/lang/String;)I", "indexOf(Ljava/lang/String;I)I", compiled=AS_BYTECODE)
def index_of_text(vm: Machine, original: Function) -> Function:
    def run(this: Any, text: Any, start: int | None = None) -> Any:
        if text is None or this.coder or text.coder or not text.value.data:
            return original(this, text) if start is None else original(this, text, start)
        data, wanted = this.value.data, text.value.data.tobytes()
        if start is None or start < 0:
            start = 0
        return data.tobytes().find(wanted, start) if len(data) < _SHORT else find(data, wanted, start, len(data))

    return run


@natives.intrinsic("lastIndexOf(I)I", compiled=AS_BYTECODE)
def last_index_of_character(vm: Machine, original: Function) -> Function:
    def run(this: Any, character: int) -> Any:
        if this.coder or not 0 <= character <= 0xFF or len(this.value.data) > _SHORT:
            return original(this, character)
        return this.value.data.tobytes().rfind(character)

    return run
