"""Where machine code finds things. The routines in llvm/ take every offset from here, by its name."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.vm.execution.allocators import python_type_of
from pyjava.vm.heap import offsets as unsafe
from pyjava.vm.heap.arrays import REFERENCE_SIZE
from pyjava.vm.heap.objects import Header, JavaArray, JavaObject
from pyjava.vm.host import layout
from pyjava.vm.host.layout import instance_size, slot_offset
from pyjava.vm.host.stack import counter_offset
from pyjava.vm.tier2.runtime import convention, links

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

FIRST_FIELD = instance_size(JavaObject)
ARRAY_DATA = slot_offset(JavaArray, "data")


def named_offsets(vm: Machine) -> dict[str, int]:
    in_bytes = {
        "object_type": layout.TYPE,
        "type_base": layout.base_offset(),
        "sequence_size": layout.SIZE,
        "sequence_items": layout.ITEMS,
        "array_description": layout.ARRAY_DESCRIPTION,
        "description_item_size": layout.item_size_offset(),
        "float_value": layout.FLOAT_VALUE,
        "int_size": layout.INT_SIZE,
        "int_digits": layout.INT_DIGITS,
        "room_offset": counter_offset(),
        "object_header": slot_offset(JavaObject, "vm_header"),
        "first_field": FIRST_FIELD,
        "array_data": ARRAY_DATA,
        "mirror_peer": slot_offset(python_type_of(vm.classes.boot_class("java/lang/Class")), "vm_peer"),
        **{f"header_{name}": slot_offset(Header, name) for name in Header.__slots__ if name[0] != "_"},
    }
    in_words = {
        "frame_caller": convention.FRAME_CALLER,
        "frame_sites": convention.FRAME_SITES,
        "frame_site": convention.FRAME_SITE,
        "frame_arguments": convention.FRAME_ARGUMENTS,
        "least_frame": convention.FRAME_ARGUMENTS + len(convention.REGISTERS),
        "link_function": links.FUNCTION,
        "link_countdown": links.COUNTDOWN,
        "link_self": links.SELF,
        "link_count": links.COUNT,
        "link_result": links.RESULT,
        "link_kinds": links.KINDS_START,
    }
    codes = {
        **{f"kind_{kind}": code for kind, code in convention.WORD_KINDS.items()},
        "reference_letter": ord("L"),
        "digit_bits": layout.DIGIT_BITS,
        "digit_mask": (1 << layout.DIGIT_BITS) - 1,
        "two_digit_mask": (1 << 2 * layout.DIGIT_BITS) - 1,
        "unsafe_field_base": unsafe.FIELD_BASE,
        "unsafe_field_shift": unsafe.FIELD_SHIFT,
        "unsafe_array_base": unsafe.ARRAY_BASE,
        "unsafe_reference_size": REFERENCE_SIZE,
    }
    return in_bytes | in_words | codes
