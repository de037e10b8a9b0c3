"""Checks of the constant pool (JVMS 4.4)."""

from __future__ import annotations

import re

from pyjava.vm.classfile import modified_utf8
from pyjava.vm.classfile.checks import names
from pyjava.vm.classfile.checks.subject import Subject
from pyjava.vm.classfile.model import (
    CLASS,
    DOUBLE,
    DYNAMIC,
    FIELDREF,
    INTERFACE_METHODREF,
    INVOKE_DYNAMIC,
    LONG,
    METHOD_HANDLE,
    METHOD_TYPE,
    METHODREF,
    MODULE,
    NAME_AND_TYPE,
    PACKAGE,
    STRING,
    UTF8,
    ClassFileError,
    PoolEntry,
)
from pyjava.vm.classfile.parser import Pool, resolve_pool

# JVMS table 4.4-B
_FIRST_VERSIONS = {METHOD_HANDLE: 51, METHOD_TYPE: 51, INVOKE_DYNAMIC: 51, DYNAMIC: 55}

# Reference kinds (JVMS table 5.4.3.5-A)
_GET_FIELD, _PUT_STATIC, _INVOKE_STATIC, _INVOKE_SPECIAL, _NEW_INVOKE_SPECIAL, _INVOKE_INTERFACE = 1, 4, 6, 7, 8, 9

_FORBIDDEN_BYTE = re.compile(rb"[\x00\xf0-\xff]")
_SEQUENCE = re.compile(rb"[\xc0-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}")
_LAST_VERSION_WITH_OVERLONG_UTF8 = 47


def checked_pool(subject: Subject, raw: Pool) -> tuple[PoolEntry, ...]:
    """Check a raw constant pool and resolve it."""
    if subject.major < max(_FIRST_VERSIONS.values()):
        _check_tags(subject, raw)
    if raw[-1][0] in (LONG, DOUBLE):
        raise subject.error(f"Invalid constant pool entry {len(raw) - 1}")
    _check_indices(subject, raw)

    def decode(data: bytes) -> str:
        return data.decode() if data.isascii() and 0 not in data else _decode_checked(subject, data)

    pool = resolve_pool(raw, decode)
    _check_texts(subject, raw, pool)
    return pool


def _check_tags(subject: Subject, raw: Pool) -> None:
    for entry in raw:
        tag = entry[0]
        if tag >= METHOD_HANDLE:
            if tag in (MODULE, PACKAGE) and subject.major < 53:
                raise subject.error(f"Unknown constant tag {tag}")
            if subject.major < _FIRST_VERSIONS.get(tag, 0):
                raise subject.error(f"Class file version does not support constant tag {tag}")


def _decode_checked(subject: Subject, data: bytes) -> str:
    if not _FORBIDDEN_BYTE.search(data):
        if subject.major <= _LAST_VERSION_WITH_OVERLONG_UTF8:
            data = _SEQUENCE.sub(_shortest_form, data)
        try:
            return modified_utf8.decode(data)
        except UnicodeDecodeError:
            pass
    raise subject.error("Illegal UTF8 string in constant pool")


def _shortest_form(sequence: re.Match[bytes]) -> bytes:
    first, *rest = sequence[0]
    code = first & (0x1F if len(rest) == 1 else 0x0F)
    for byte in rest:
        code = code << 6 | byte & 0x3F
    return modified_utf8.encode(chr(code))


def _check_indices(subject: Subject, raw: Pool) -> None:
    """Every index in the pool leads to an entry of the right kind."""
    tags = dict(enumerate([entry[0] for entry in raw])).get
    for position, entry in enumerate(raw):
        tag = entry[0]
        if tag < CLASS:
            continue
        if tag == NAME_AND_TYPE:
            bad = entry[1] if tags(entry[1]) != UTF8 else entry[2] if tags(entry[2]) != UTF8 else None
        elif FIELDREF <= tag <= INTERFACE_METHODREF:
            bad = entry[1] if tags(entry[1]) != CLASS else entry[2] if tags(entry[2]) != NAME_AND_TYPE else None
        elif tag in (CLASS, STRING, METHOD_TYPE, MODULE, PACKAGE):
            bad = entry[1] if tags(entry[1]) != UTF8 else None
        elif tag == METHOD_HANDLE:
            bad = entry[2] if not 0 < entry[2] < len(raw) else None
            if bad is None:
                _check_handle_target(subject, position, entry[1], entry[2], raw[entry[2]][0])
        else:
            bad = entry[2] if tags(entry[2]) != NAME_AND_TYPE else None
        if bad is not None:
            raise subject.error(f"Invalid constant pool index {bad}")


def _check_handle_target(subject: Subject, position: int, kind: int, index: int, tag: int) -> None:
    if not _GET_FIELD <= kind <= _INVOKE_INTERFACE:
        raise subject.error(f"Bad method handle kind at constant pool index {position}")
    if kind <= _PUT_STATIC:
        fits, wanted = tag == FIELDREF, "a field"
    elif kind == _INVOKE_INTERFACE:
        fits, wanted = tag == INTERFACE_METHODREF, "an interface method"
    else:
        may_be_in_interface = kind in (_INVOKE_STATIC, _INVOKE_SPECIAL) and subject.major >= 52
        fits, wanted = tag == METHODREF or (tag == INTERFACE_METHODREF and may_be_in_interface), "a method"
    if not fits:
        raise ClassFileError(f"Invalid constant pool index {index} in class file {subject.name} (not {wanted})")


def _check_texts(subject: Subject, raw: Pool, pool: Pool) -> None:
    """Names and descriptors are well formed, and of the kind that their users need."""
    for position, entry in enumerate(pool):
        tag = entry[0]
        if tag < CLASS:
            continue
        if tag == NAME_AND_TYPE:
            _check_name_and_type(subject, raw[position], entry[1], entry[2])
        elif tag in (METHODREF, INTERFACE_METHODREF, INVOKE_DYNAMIC):
            _, _, name, descriptor = entry
            if descriptor[:1] != "(":
                raise names.illegal_descriptor(subject, "Method", name, descriptor)
            if tag == METHODREF and name[:1] == "<":
                if name != "<init>":
                    raise subject.error(f"Bad method name at constant pool index {raw[raw[position][2]][1]}")
                if descriptor[-1] != "V":
                    raise names.illegal_descriptor(subject, "Method", name, descriptor)
        elif tag == CLASS:
            names.check_class_name(subject, entry[1])
        elif tag in (FIELDREF, DYNAMIC):
            if entry[3][:1] == "(":
                raise names.illegal_descriptor(subject, "Field" if tag == FIELDREF else "CONSTANT_Dynamic", *entry[2:])
        elif tag == METHOD_TYPE:
            names.check_method_descriptor(subject, "", entry[1])
        elif tag == METHOD_HANDLE and _PUT_STATIC < entry[1] < _INVOKE_INTERFACE:
            constructs = entry[1] == _NEW_INVOKE_SPECIAL
            if constructs != (pool[entry[2]][2] == "<init>"):
                kind = "constructor" if constructs else "method"
                raise subject.error(f"Bad {kind} name at constant pool index {raw[raw[entry[2]][2]][1]}")


def _check_name_and_type(subject: Subject, indices: PoolEntry, name: str, descriptor: str) -> None:
    if not (name and descriptor):
        index = indices[1] if descriptor else indices[2]
        raise ClassFileError(f"Illegal zero length constant pool entry at {index} in class {subject.name}")
    if descriptor[0] == "(":
        names.check_method_name(subject, name)
        names.check_method_descriptor(subject, name, descriptor)
    else:
        names.check_field_name(subject, name)
        names.check_field_descriptor(subject, name, descriptor)
