"""Strings, in UTF-16 and in modified UTF-8."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import TYPE_CHECKING

from pyjava.vm.classfile import modified_utf8
from pyjava.vm.heap.strings import text_of
from pyjava.vm.host.raw_memory import read_c_string, view
from pyjava.vm.native.jni.buffers import lend_copy
from pyjava.vm.native.jni.prototypes import jni

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaString
    from pyjava.vm.native.environment import Environment

_UTF16 = ("utf-16-le", "surrogatepass")
_UNIT = re.compile(rb"[\xc0-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|.", re.DOTALL)
_FOUR_BYTES = 0xF0  # the least that starts so many in standard UTF-8
_CONTINUATIONS = bytes(range(0x80, 0xC0))


def read_utf(address: int) -> str | None:
    """C code passes all sorts of bytes. As in HotSpot, a stray one is Latin-1, but adds nothing to the length."""
    if not address:
        return None
    data = read_c_string(address)
    if data.isascii():
        return data.decode()
    if max(data) < _FOUR_BYTES:
        with suppress(UnicodeDecodeError):
            return modified_utf8.decode(data)
    units = _UNIT.findall(data)[: len(data.translate(None, _CONTINUATIONS))]
    return "".join([chr(_value_of(unit)) for unit in units]).encode(*_UTF16).decode(*_UTF16)


def _value_of(unit: bytes) -> int:
    if len(unit) == 1:
        return unit[0]
    value = (unit[0] & 0x1F) << 6 | unit[1] & 0x3F
    return value if len(unit) == 2 else value << 6 | unit[2] & 0x3F


@jni("jstring NewString(pointer, jint)")
def new_string(env: Environment, chars: int, length: int) -> JavaString:
    return env.vm.strings.new(str(view(chars, 2 * length), *_UTF16))


@jni("jstring NewStringUTF(utf)")
def new_string_utf(env: Environment, text: str | None) -> JavaString | None:
    return None if text is None else env.vm.strings.new(text)


@jni("jint GetStringLength(jstring)")
def length_of(env: Environment, string: JavaString) -> int:
    return len(string.value.data) >> string.coder  # type: ignore[no-any-return]


@jni("jint GetStringUTFLength(jstring)", "jlong GetStringUTFLengthAsLong(jstring)")
def utf_length(env: Environment, string: JavaString) -> int:
    return len(modified_utf8.encode(text_of(string)))


@jni("pointer GetStringChars(jstring, pointer)", "pointer GetStringCritical(jstring, pointer)")
def get_chars(env: Environment, string: JavaString, is_copy: int) -> int:
    return lend_copy(env, text_of(string).encode(*_UTF16), is_copy, "StringChars", "StringCritical")


@jni("pointer GetStringUTFChars(jstring, pointer)")
def get_utf_chars(env: Environment, string: JavaString, is_copy: int) -> int:
    return lend_copy(env, modified_utf8.encode(text_of(string)), is_copy, "StringUTFChars")


@jni(*[f"void ReleaseString{what}(handle, pointer)" for what in ("Chars", "UTFChars", "Critical")])
def release_chars(env: Environment, string: int, chars: int) -> None:
    env.interface.lent.pop(chars, None)


@jni("void GetStringRegion(jstring, jint, jint, pointer)")
def get_region(env: Environment, string: JavaString, start: int, length: int, buffer: int) -> None:
    view(buffer, 2 * length)[:] = _region(env, string, start, length).encode(*_UTF16)


@jni("void GetStringUTFRegion(jstring, jint, jint, pointer)")
def get_utf_region(env: Environment, string: JavaString, start: int, length: int, buffer: int) -> None:
    """HotSpot ends it with a NUL, which the specification does not ask for."""
    encoded = modified_utf8.encode(_region(env, string, start, length)) + b"\0"
    if buffer:
        view(buffer, len(encoded))[:] = encoded


def _region(env: Environment, string: JavaString, start: int, length: int) -> str:
    if length < 0 or not 0 <= start <= length_of(env, string) - length:
        raise env.vm.exceptions.new("java/lang/StringIndexOutOfBoundsException")
    data = string.value.data[start << string.coder : start + length << string.coder]
    return str(data, *_UTF16) if string.coder else str(data, "latin-1")
