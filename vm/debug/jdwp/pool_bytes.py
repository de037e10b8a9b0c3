"""A constant pool as its class file had it (JVMS 4.4). Debuggers read it to tell what an instruction calls."""

from __future__ import annotations

from collections.abc import Sequence
from struct import pack

from pyjava.vm.classfile import model, modified_utf8
from pyjava.vm.classfile.model import PoolEntry

_NUMBERS = {model.INTEGER: "i", model.FLOAT: "f", model.LONG: "q", model.DOUBLE: "d", model.METHOD_HANDLE: "BH"}
_WITH_NAME_AND_TYPE = (model.FIELDREF, model.METHODREF, model.INTERFACE_METHODREF, model.DYNAMIC, model.INVOKE_DYNAMIC)


def pool_bytes(pool: Sequence[PoolEntry]) -> bytes:
    """The parser has put texts in place of indices, so each is looked up again."""
    entries = [tuple(pool[index]) for index in range(len(pool))]
    indices = {entry: index for index, entry in enumerate(entries)}
    data = bytearray()
    for tag, *parts in entries:
        if tag == model.UTF8:
            text = modified_utf8.encode(parts[0])
            data += pack(">BH", tag, len(text)) + text
        elif tag in _NUMBERS:
            data += pack(">B" + _NUMBERS[tag], tag, *parts)
        elif tag in _WITH_NAME_AND_TYPE:
            data += pack(">BHH", tag, parts[0], indices[model.NAME_AND_TYPE, *parts[1:]])
        elif tag != model.UNUSABLE:
            data += pack(">B" + "H" * len(parts), tag, *[indices[model.UTF8, text] for text in parts])
    return bytes(data)
