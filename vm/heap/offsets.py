"""The offsets that `Unsafe` deals in. They are codes, not distances, and this is the whole code:

| Base              | Offset                            | Names                                            |
|-------------------|-----------------------------------|--------------------------------------------------|
| an object         | `FIELD_BASE + 8 * n`              | field `n` of its class's `layout`                |
| a class's mirror  | `STATIC_BASE + 8 * n`             | the static field at index `n` of the class file  |
| a primitive array | `ARRAY_BASE + n`                  | byte `n` of its elements                         |
| a reference array | `ARRAY_BASE + REFERENCE_SIZE * n` | element `n`                                      |
| null              | an address                        | raw memory                                       |
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Field
    from pyjava.vm.heap.objects import JavaObject

FIELD_BASE = 16
STATIC_BASE = 1 << 24
ARRAY_BASE = 16
FIELD_SHIFT = 3


def address_in(base: Any, offset: int) -> int:
    """For a primitive array, or for raw memory."""
    return offset if base is None else base.data.buffer_info()[0] + offset - ARRAY_BASE


def offset_of(field: Field) -> int:
    if field.is_static:
        return STATIC_BASE + (field.index << FIELD_SHIFT)
    return FIELD_BASE + (field.owner.layout.index(field) << FIELD_SHIFT)


def static_base(field: Field) -> JavaObject:
    return field.owner.mirror


def field_at(base: JavaObject, offset: int) -> Field:
    if offset < STATIC_BASE:
        return base.vm_class.layout[offset - FIELD_BASE >> FIELD_SHIFT]
    index = offset - STATIC_BASE >> FIELD_SHIFT
    owner: JavaClass = base.vm_peer
    return next(field for field in owner.fields.values() if field.index == index)
