"""The links through which machine code allocates. A routine does the usual case, and the class's allocator the rest."""

from __future__ import annotations

from array import array
from typing import TYPE_CHECKING

from pyjava.vm.classes.preparation import DEFAULT_VALUES
from pyjava.vm.heap.arrays import COUNTED_REFERENCE_SIZE, TYPECODES
from pyjava.vm.host.layout import WORD, instance_size, mark_as_plain, slot_offset
from pyjava.vm.tier2.runtime.links import Link
from pyjava.vm.tier2.runtime.offsets import FIRST_FIELD

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.tier2.runtime.environment import Runtime


def allocation_link(runtime: Runtime, klass: JavaClass) -> Link:
    """It takes nothing, or the length of an array."""
    if klass.allocation_link is None:
        made = (_for_array if klass.component else _for_object)(runtime, klass)
        klass.allocation_link = klass.allocation_link or made  # another thread's may be in use by now
        if not hasattr(klass.python_type, "__del__"):
            mark_as_plain(klass.python_type)
    return klass.allocation_link  # type: ignore[no-any-return]


def _for_object(runtime: Runtime, klass: JavaClass) -> Link:
    """Its last words are the type, and a list of the fields' first values."""
    python_type = klass.instance_type()
    defaults = [None] * ((instance_size(python_type) - FIRST_FIELD) // WORD)
    for field in klass.layout:
        if (value := DEFAULT_VALUES[field.descriptor[0]]) is not None:
            defaults[(slot_offset(python_type, field.slot) - FIRST_FIELD) // WORD] = value
    link = Link.to(runtime.addresses["new_object"], "", "A", klass.allocator(), defaults)
    link.extend((id(python_type), id(defaults)))
    return link


def _for_array(runtime: Runtime, klass: JavaClass) -> Link:
    """Its last words are the type, a sequence of one blank element, and the bytes that an element counts for."""
    typecode = TYPECODES.get(klass.name[1])
    zero = array(typecode, [0]) if typecode else [None]
    link = Link.to(runtime.addresses["new_array"], "I", "A", klass.allocator(), zero)
    link.extend((id(klass.python_type), id(zero), getattr(zero, "itemsize", COUNTED_REFERENCE_SIZE)))
    return link
