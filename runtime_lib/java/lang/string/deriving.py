"""Intrinsics that make one Latin-1 string from another. Where nothing changes, they return it, as the library does."""

from __future__ import annotations

from array import array
from typing import TYPE_CHECKING, Any

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.execution.machine_forms import AS_BYTECODE
from pyjava.vm.heap.strings import text_of

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Function
    from pyjava.vm.machine import Machine

natives = NativeClass("java/lang/String")

_CONTROLS_AND_SPACE = bytes(range(0x21))
_LANGUAGES_WITH_OWN_CASING = ("tr", "az", "lt")
_LONGEST_RESULT = 1 << 20  # a longer one is the library's, which asks for room before it builds


@natives.intrinsic("substring(II)Ljava/lang/String;", compiled=AS_BYTECODE)
def substring(vm: Machine, original: Function) -> Function:
    strings = vm.strings

    def run(this: Any, start: int, end: int) -> Any:
        data = this.value.data
        if this.coder or not 0 <= start < end <= len(data):
            return original(this, start, end)
        return this if end - start == len(data) else strings.latin1(data[start:end])

    return run


@natives.intrinsic("concat(Ljava/lang/String;)Ljava/lang/String;")
def concatenate(vm: Machine, original: Function) -> Function:
    def run(this: Any, other: Any) -> Any:
        if other is not None and not this.coder and not other.coder:
            left, right = this.value.data, other.value.data
            if right and len(left) + len(right) < _LONGEST_RESULT:
                return vm.strings.latin1(left + right)
        return original(this, other)

    return run


@natives.intrinsic("replace(CC)Ljava/lang/String;", compiled=AS_BYTECODE)
def replace_character(vm: Machine, original: Function) -> Function:
    def run(this: Any, old: int, new: int) -> Any:
        if this.coder or old == new or old | new > 0xFF:
            return original(this, old, new)
        content = this.value.data.tobytes()
        return vm.strings.latin1(array("b", content.replace(bytes((old,)), bytes((new,))))) if old in content else this

    return run


@natives.intrinsic("trim()Ljava/lang/String;", compiled=AS_BYTECODE)
def trim(vm: Machine, original: Function) -> Function:
    def run(this: Any) -> Any:
        if not this.coder and (trimmed := this.value.data.tobytes().strip(_CONTROLS_AND_SPACE)):
            return this if len(trimmed) == len(this.value.data) else vm.strings.latin1(array("b", trimmed))
        return original(this)

    return run


def _changing_case(change: Function) -> Function:
    def make(vm: Machine, original: Function) -> Function:
        def run(this: Any, locale: Any) -> Any:
            content = this.value.data.tobytes()
            if this.coder or locale is None or not content.isascii():
                return original(this, locale)
            changed = change(content)
            if changed == content:
                return this
            if text_of(locale.baseLocale.language) in _LANGUAGES_WITH_OWN_CASING:
                return original(this, locale)
            return vm.strings.latin1(array("b", changed))

        return run

    return make


_WITH_LOCALE = "(Ljava/util/Locale;)Ljava/lang/String;"
natives.intrinsic(f"toLowerCase{_WITH_LOCALE}", compiled=AS_BYTECODE)(_changing_case(bytes.lower))
natives.intrinsic(f"toUpperCase{_WITH_LOCALE}", compiled=AS_BYTECODE)(_changing_case(bytes.upper))
