"""Intrinsics for well-formed UTF-8. Whatever needs a replacement character is left to the library."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pyjava.runtime_lib.registry import NativeClass

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Function
    from pyjava.vm.machine import Machine

natives = NativeClass("java/lang/String")

_UTF_8 = "sun/nio/cs/UTF_8"


def _decode_into(vm: Machine, this: Any, charset: Any, source: Any, start: int, length: int) -> bool:
    if charset is None or source is None or charset.vm_class.name != _UTF_8:
        return False
    if not 0 <= start < start + length <= len(source.data):
        return False
    data = source.data[start : start + length]
    try:
        decoded = vm.strings.latin1(data) if data.tobytes().isascii() else vm.strings.new(str(data, "utf-8"))
    except UnicodeDecodeError:
        return False
    this.value, this.coder = decoded.value, decoded.coder
    return True


@natives.intrinsic("<init>([BIILjava/nio/charset/Charset;)V")
def decode(vm: Machine, original: Function) -> Function:
    def run(this: Any, source: Any, start: int, length: int, charset: Any) -> None:
        if not _decode_into(vm, this, charset, source, start, length):
            original(this, source, start, length, charset)

    return run


@natives.intrinsic("<init>(Ljava/nio/charset/Charset;[BII)V")
def decode_checked(vm: Machine, original: Function) -> Function:
    def run(this: Any, charset: Any, source: Any, start: int, length: int) -> None:
        if not _decode_into(vm, this, charset, source, start, length):
            original(this, charset, source, start, length)

    return run


@natives.intrinsic("encodeUTF8(B[BZ)[B")
def encode(vm: Machine, original: Function) -> Function:
    def run(coder: int, value: Any, replaces: int) -> Any:
        try:
            content = str(value.data, "utf-16-le" if coder else "latin-1").encode()
        except UnicodeDecodeError:
            content = None
        return original(coder, value, replaces) if content is None else vm.objects.byte_array(content)

    return run
