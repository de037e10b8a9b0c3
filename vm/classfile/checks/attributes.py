"""Checks that are the same for the attributes of classes, fields, methods and record components (JVMS 4.7)."""

from __future__ import annotations

import struct
from io import BytesIO
from typing import Any, NamedTuple

from construct import Construct

from pyjava.vm.classfile import parser
from pyjava.vm.classfile.checks.subject import Subject
from pyjava.vm.classfile.field_types import read
from pyjava.vm.classfile.model import UTF8

_REPEATABLE = ("Synthetic", "Deprecated")
_NEVER_READ = ("Module", "ModulePackages", "ModuleMainClass")
_INVISIBLE_ANNOTATIONS = {"RuntimeInvisibleAnnotations": 49, "RuntimeInvisibleTypeAnnotations": 49}


class Place(NamedTuple):
    """Where attributes stand, and how HotSpot words their faults there."""

    known: dict[str, int]
    noun: str
    owner: str
    bad_name: str
    bad_signature_length: str
    bad_signature: str = "Invalid Signature attribute at constant pool index {}"


IN_CLASS = Place(
    {name: since for name, since in parser.CLASS_ATTRIBUTES.items() if name not in _NEVER_READ}
    | _INVISIBLE_ANNOTATIONS,
    "classfile",
    "",
    "Attribute name has bad constant pool index {}",
    "Wrong Signature attribute length {}",
    "Invalid constant pool index {} in Signature attribute",
)
IN_FIELD = Place(
    parser.FIELD_ATTRIBUTES | _INVISIBLE_ANNOTATIONS,
    "field",
    " for field",
    "Invalid field attribute index {}",
    "Wrong size {} for field's Signature attribute",
)
IN_METHOD = Place(
    parser.METHOD_ATTRIBUTES | _INVISIBLE_ANNOTATIONS | {"RuntimeInvisibleParameterAnnotations": 49},
    "method",
    " for method",
    "Invalid method attribute name index {}",
    "Invalid Signature attribute length {}",
)
IN_COMPONENT = Place(
    parser.COMPONENT_ATTRIBUTES | _INVISIBLE_ANNOTATIONS,
    "component",
    " for Record component",
    "Invalid Record attribute name index {}",
    "Invalid Signature attribute length {} in Record component",
)


def checked_attributes(subject: Subject, raw: parser.RawAttributes, place: Place) -> dict[str, bytes]:
    """The attributes that have a meaning in this place, by name, after the checks that all places share."""
    found: dict[str, bytes] = {}
    for name_index, info in raw:
        name = subject.text(UTF8, name_index, place.bad_name)
        if name not in place.known or place.known[name] > subject.major:
            continue
        if name in _REPEATABLE:
            if info:
                raise subject.error(f"Invalid {name} {place.noun} attribute length {len(info)}")
            continue
        if name in found:
            raise subject.error(_repeated(name, place))
        if name == "Signature":
            if len(info) != 2:
                raise subject.error(place.bad_signature_length.format(len(info)))
            subject.text(UTF8, int.from_bytes(info), place.bad_signature)
        found[name] = info
    return found


def _repeated(name: str, place: Place) -> str:
    if name == "ConstantValue":
        return "Duplicate ConstantValue attribute"
    return f"Multiple {name} attributes{'' if name in ('Code', 'Exceptions', 'MethodParameters') else place.owner}"


def read_whole(subject: Subject, structure: Construct, info: bytes, wrong_length: str) -> Any:
    """Read an attribute that must be exactly as long as its contents."""
    stream = BytesIO(info)
    try:
        value = read(structure, stream)
    except struct.error:
        raise subject.error(wrong_length) from None
    if stream.tell() != len(info):
        raise subject.error(wrong_length)
    return value
