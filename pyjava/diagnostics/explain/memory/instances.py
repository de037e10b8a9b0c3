"""The layout of a class's instances: as the Python object that each is here, and on HotSpot."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from pyjava.diagnostics.explain.memory.hotspot_layout import ASSUMED_FLAGS, CONTENDED_PADDING, Layout
from pyjava.diagnostics.explain.names import loader_name
from pyjava.vm.classfile.descriptors import source_name
from pyjava.vm.execution.allocators import python_type_of
from pyjava.vm.heap.objects import Header, JavaObject
from pyjava.vm.host import layout as python
from pyjava.vm.memory.census import OBJECT_HEADER, instance_size

if TYPE_CHECKING:
    from pyjava.diagnostics.explain.output import Answer
    from pyjava.vm.classes.java_class import JavaClass

_COLLECTOR_LINKS = sys.getsizeof(JavaObject()) - python.instance_size(JavaObject)  # which come before the object
_BLOCK = 16  # what Python's allocator rounds up to
_MARK_WORD = 8


def instance_layout(klass: JavaClass) -> Answer:
    return {
        "class": klass.java_name,
        "loader": loader_name(klass.loader),
        "counted_bytes": instance_size(klass),
        "here": _here(klass),
        "hotspot": _on_hotspot(klass),
    }


def _here(klass: JavaClass) -> Answer:
    """Offsets are from the start of the allocated block."""
    python_type, word = python_type_of(klass), python.WORD

    def offset_of(slot: str) -> int:
        return _COLLECTOR_LINKS + python.slot_offset(python_type, slot)

    own = {"vm_header": "identity hash and monitor, made at first use", "vm_peer": "the VM's record of it"}
    parts = [
        _part(0, _COLLECTOR_LINKS, "header", "the cycle collector's links"),
        _part(_COLLECTOR_LINKS, word, "header", "reference count"),
        _part(_COLLECTOR_LINKS + python.TYPE, word, "header", "type"),
        *(_part(offset_of(slot), word, "header", name) for slot, name in own.items() if hasattr(python_type, slot)),
        *(_field(offset_of(each.slot), word, "field", each.owner, each.name, each.descriptor) for each in klass.layout),
    ]
    size = _rounded(_COLLECTOR_LINKS + python.instance_size(python_type))
    return {
        "bytes": size,
        "parts": _with_gaps(parts, size),
        "number_bytes": _rounded(sys.getsizeof(1.0)),
        "monitor_bytes": _rounded(sys.getsizeof(Header())),
    }


def _on_hotspot(klass: JavaClass) -> Answer:
    layout = Layout(klass)
    parts = [
        _part(0, _MARK_WORD, "header", "mark word"),
        _part(_MARK_WORD, OBJECT_HEADER - _MARK_WORD, "header", "class pointer"),
        *(_part(offset, CONTENDED_PADDING, "padding", "for @Contended") for offset in layout.paddings),
    ]
    for offset, each in layout.members.items():
        kind = "injected" if each.is_injected else "field"
        parts.append(_field(offset, each.size, kind, each.owner, each.name, each.descriptor))
    return {
        "bytes": layout.size,
        "parts": _with_gaps(parts, layout.size),
        "release": klass.vm.release.feature,
        "assumes": list(ASSUMED_FLAGS),
        "is_certain": layout.is_certain,
    }


def _part(offset: int, size: int, kind: str, name: str = "") -> Answer:
    return {"offset": offset, "bytes": size, "kind": kind, "name": name}


def _field(offset: int, size: int, kind: str, owner: JavaClass, name: str, descriptor: str) -> Answer:
    return _part(offset, size, kind, name) | {"type": source_name(descriptor), "declared_in": owner.java_name}


def _with_gaps(parts: list[Answer], size: int) -> list[Answer]:
    filled, end = [], 0
    for part in sorted(parts, key=lambda each: each["offset"]):
        filled += [_part(end, part["offset"] - end, "gap")] * (part["offset"] > end) + [part]
        end = part["offset"] + part["bytes"]
    return filled + [_part(end, size - end, "padding")] * (size > end)


def _rounded(size: int) -> int:
    return size + -size % _BLOCK
