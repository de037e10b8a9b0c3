"""Where machine code finds things. The routines in llvm/ take every number from here, by its name."""

from __future__ import annotations

from pyjava.vm.classes.members import Field
from pyjava.vm.heap import offsets as unsafe
from pyjava.vm.heap.arrays import REFERENCE_SIZE
from pyjava.vm.heap.heap import HASH_MODULUS, HASH_MULTIPLIER
from pyjava.vm.heap.objects import Header, JavaArray, JavaObject
from pyjava.vm.host import layout
from pyjava.vm.host.layout import instance_size, slot_offset
from pyjava.vm.host.stack import counter_offset
from pyjava.vm.tier2.runtime import convention, links
from pyjava.vm.tier2.runtime.huge_pages import HUGE_PAGE_NUMBERS
from pyjava.vm.tier2.runtime.polling import LONGEST_TICK, TICK

FIRST_FIELD = instance_size(JavaObject)
ARRAY_DATA = slot_offset(JavaArray, "data")
STATIC_VALUE = slot_offset(Field, "value")

# The words of a callout's record (see calls.ll), and of an entry of the table (see objects.ll).
CALLOUT = ("next", "previous", "thread", "frame")
HANDLE_WORDS = ("itself", "receivers", "values", "results", "offset", "width")  # see handles.ll
CONCATENATION_WORDS = ("strings", "arrays", "type", "value", "coder")  # see concatenation.py
PIECE_KINDS = ("end", "constant", "string", "integer", "char")
_ENTRY = ("type", "key", "value", "spare")

POLL_REQUEST = 1 << 40  # it exceeds any room, so one comparison checks both
FIRST_REQUEST = POLL_REQUEST + 1  # stands until the ticker runs, which needs the interpreter lock to get that far
_LATE_REQUEST = POLL_REQUEST + 2

_MOST_KEYED_FRAMES, MOST_BACKTRACES = 256, 200  # see backtraces.ll
_DEEPEST_DISPOSAL = 40
_LONGEST_CONCATENATION = 512  # bytes
_LONGEST_SLIDE = 64  # elements, by which a copy within one array moves without counting each
_TABLE_BITS = 17
_TABLE_LIMIT = 1 << _TABLE_BITS - 1
TABLE_BYTES = ((1 << _TABLE_BITS) + _TABLE_LIMIT) * len(_ENTRY) * layout.WORD


def named_numbers(mirror_type: type) -> dict[str, int]:
    in_bytes = {
        "object_type": layout.TYPE,
        "type_base": layout.type_offset("__base__"),
        "type_flags": layout.type_offset("__flags__"),
        "type_instance_size": layout.type_offset("__basicsize__"),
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
        "mirror_peer": slot_offset(mirror_type, "vm_peer"),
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
        "table_aside": links.TABLE_ASIDE,
        **{f"callout_{name}": index for index, name in enumerate((*CALLOUT, "words"))},
        **{f"handle_{name}": index for index, name in enumerate(HANDLE_WORDS)},
        **{f"concatenation_{name}": index for index, name in enumerate((*CONCATENATION_WORDS, "pieces"))},
        **{f"entry_{name}": index for index, name in enumerate((*_ENTRY, "words"))},
    }
    codes = {
        **{f"kind_{kind}": code for kind, code in convention.WORD_KINDS.items()},
        **{f"piece_{name}": index for index, name in enumerate(PIECE_KINDS)},
        "longest_concatenation": _LONGEST_CONCATENATION,
        "reference_letter": ord("L"),
        "most_keyed_frames": _MOST_KEYED_FRAMES,
        "most_backtraces": MOST_BACKTRACES,
        "plain_type": layout.PLAIN_TYPE,
        "deepest_disposal": _DEEPEST_DISPOSAL,
        "longest_slide": _LONGEST_SLIDE,
        "hash_multiplier": HASH_MULTIPLIER,
        "hash_modulus": HASH_MODULUS,
        "digit_bits": layout.DIGIT_BITS,
        "digit_mask": (1 << layout.DIGIT_BITS) - 1,
        "two_digit_mask": (1 << 2 * layout.DIGIT_BITS) - 1,
        "unsafe_field_base": unsafe.FIELD_BASE,
        "unsafe_field_shift": unsafe.FIELD_SHIFT,
        "unsafe_array_base": unsafe.ARRAY_BASE,
        "unsafe_reference_size": REFERENCE_SIZE,
        "table_shift": 64 - _TABLE_BITS,
        "table_limit": _TABLE_LIMIT,
        "table_bytes": TABLE_BYTES,
        "site_offset_bits": convention.SITE_OFFSET_BITS,
        "linking_room": convention.LINKING_ROOM,
        "spare_room": convention.SPARE_ROOM,
        "lock_note_bytes": convention.LOCK_NOTES * layout.WORD,
        "request": POLL_REQUEST,
        "first_request": FIRST_REQUEST,
        "late_request": _LATE_REQUEST,
        "tick": TICK,
        "longest_tick": LONGEST_TICK,
    }
    return in_bytes | in_words | codes | HUGE_PAGE_NUMBERS
