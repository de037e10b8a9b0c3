"""Writing the data of a reply or an event. Each Python type stands for one of the protocol's."""

from __future__ import annotations

from struct import pack
from typing import Any

from pyjava.vm.classes.java_class import JavaClass
from pyjava.vm.classes.members import Field, Method
from pyjava.vm.debug.jdwp.descriptions import type_tag
from pyjava.vm.debug.jdwp.ids import Ids
from pyjava.vm.debug.jdwp.locations import Location
from pyjava.vm.debug.jdwp.values import FORMATS, Value
from pyjava.vm.heap.objects import JavaObject


def byte(number: int) -> bytes:
    return pack(">B", number)


def long(number: int) -> bytes:
    return pack(">q", number)


def counted(data: bytes) -> bytes:
    return pack(">i", len(data)) + data


def tagged_type(klass: JavaClass) -> tuple[bytes, JavaClass]:
    return byte(type_tag(klass)), klass


def encode(ids: Ids, item: Any) -> bytes:
    """A list has its length in front, and a tuple has not. Bytes stand for themselves, and None for the null id."""
    match item:
        case bytes():
            return item
        case bool():
            return byte(item)
        case int():
            return pack(">i", item)
        case str():
            return counted(item.encode(errors="surrogatepass"))
        case None | JavaObject():
            return long(ids.of(item))
        case JavaClass():
            return long(ids.of(item.mirror))
        case Method() | Field():
            return long(ids.of_member(item))
        case Value("V", _):
            return b"V"
        case Value(tag, value):
            return tag.encode() + (pack(">" + FORMATS[tag], value) if tag in FORMATS else long(ids.of(value)))
        case Location(None, _, _):
            return encode(ids, (byte(1), None, None, long(0)))
        case Location(Method() as method, offset, is_obsolete):
            return encode(ids, (tagged_type(method.owner), None if is_obsolete else method, long(offset)))
        case list():
            return pack(">i", len(item)) + encode(ids, tuple(item))
    return b"".join([encode(ids, each) for each in item])
