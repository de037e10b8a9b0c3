"""Reading, writing and swapping primitives: in a field, in an array or at an address.

The accessors that only forward to another are replaced too, as are those for bytes, shorts and unaligned places,
whose Java versions work on the machine word around their target.
"""

from __future__ import annotations

import ctypes
from struct import Struct
from typing import Any

from pyjava.runtime_lib.jdk.internal.misc.unsafe.signatures import (
    EXCHANGES,
    GETS,
    PLACE,
    PUTS,
    SETS,
    UPDATES,
    routine,
    signatures,
)
from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.classfile.descriptors import NARROWING
from pyjava.vm.execution.machine_forms import AS_BYTECODE, AsInstructions, AsRoutine
from pyjava.vm.heap.arrays import TYPECODES
from pyjava.vm.heap.objects import JavaArray
from pyjava.vm.heap.offsets import ARRAY_BASE, STATIC_BASE, field_at
from pyjava.vm.host.atomics import exchange_number, exchange_reference
from pyjava.vm.host.raw_memory import ADDRESS_SPACE

natives = NativeClass("jdk/internal/misc/Unsafe")

_FORMATS = {letter: Struct("<" + typecode) for letter, typecode in TYPECODES.items()}
_CELLS: dict[str, Any] = {"B": ctypes.c_int8, "S": ctypes.c_int16, "I": ctypes.c_int32, "J": ctypes.c_int64}


def _reinterpret(value: Any, source: str, target: str) -> Any:
    """The same bits as another type: the library swaps a float as an int, and a char as a short."""
    return value if source == target else _FORMATS[target].unpack_from(_FORMATS[source].pack(value) + bytes(8))[0]


def _locate(base: Any, offset: int) -> tuple[Any, str, str]:
    """What holds a field, under which name, and the field's type."""
    field = field_at(base, offset)
    return (base, field.slot, field.descriptor) if offset < STATIC_BASE else (field, "value", field.descriptor)


def _declare_loads_and_stores(letter: str) -> Any:
    unpack_from, pack_into = _FORMATS[letter].unpack_from, _FORMATS[letter].pack_into
    # Bytecode may pass any int for a narrow type, and what the foreign linker generates does.
    bias, mask = NARROWING.get(letter, (0, 0))

    @natives.leaf(*signatures(GETS, letter), compiled=routine("get", letter))
    def get(unsafe: Any, base: Any, offset: int) -> Any:
        if base is None:
            return unpack_from(ADDRESS_SPACE, offset)[0]
        if isinstance(base, JavaArray):
            return unpack_from(base.data, offset - ARRAY_BASE)[0]
        if offset < STATIC_BASE and (field := base.vm_class.layout[offset - 16 >> 3]).descriptor == letter:
            return getattr(base, field.slot)
        holder, slot, declared = _locate(base, offset)
        return _reinterpret(getattr(holder, slot), declared, letter)

    @natives.leaf(*signatures(PUTS, letter), compiled=routine("put", letter))
    def put(unsafe: Any, base: Any, offset: int, value: Any) -> None:
        if mask:
            value = (value + bias & mask) - bias
        if base is None:
            pack_into(ADDRESS_SPACE, offset, value)
        elif isinstance(base, JavaArray):
            pack_into(base.data, offset - ARRAY_BASE, value)
        elif offset < STATIC_BASE and (field := base.vm_class.layout[offset - 16 >> 3]).descriptor == letter:
            setattr(base, field.slot, value)
        else:
            holder, slot, declared = _locate(base, offset)
            setattr(holder, slot, _reinterpret(value, letter, declared))

    if letter in "CSIJ":
        _declare_unaligned(letter, get, put)
    return get


def _declare_unaligned(letter: str, get: Any, put: Any) -> None:
    big_endian = Struct(">" + TYPECODES[letter])
    bias, mask = NARROWING.get(letter, (0, 0))
    natives.leaf(*signatures([f"get{{name}}Unaligned({PLACE}){{type}}"], letter), compiled=routine("get", letter))(get)
    natives.leaf(*signatures([f"put{{name}}Unaligned({PLACE}{{type}})V"], letter), compiled=routine("put", letter))(put)

    def swapped(value: int) -> Any:
        return _FORMATS[letter].unpack(big_endian.pack(value))[0]

    @natives.leaf(*signatures([f"get{{name}}Unaligned({PLACE}Z){{type}}"], letter), compiled=AS_BYTECODE)
    def get_in_order(unsafe: Any, base: Any, offset: int, is_big_endian: int) -> Any:
        if not is_big_endian:
            return get(unsafe, base, offset)
        if isinstance(base, JavaArray):
            return big_endian.unpack_from(base.data, offset - ARRAY_BASE)[0]
        return swapped(get(unsafe, base, offset))

    @natives.leaf(*signatures([f"put{{name}}Unaligned({PLACE}{{type}}Z)V"], letter), compiled=AS_BYTECODE)
    def put_in_order(unsafe: Any, base: Any, offset: int, value: int, is_big_endian: int) -> None:
        if mask:
            value = (value + bias & mask) - bias
        if is_big_endian and isinstance(base, JavaArray):
            big_endian.pack_into(base.data, offset - ARRAY_BASE, value)
        else:
            put(unsafe, base, offset, swapped(value) if is_big_endian else value)


def _declare_atomics(letter: str, get: Any) -> None:
    cell_type = _CELLS[letter]
    sign = 1 << 8 * _FORMATS[letter].size - 1
    mask = 2 * sign - 1

    @natives.leaf(*signatures(EXCHANGES, letter))
    def compare_and_exchange(unsafe: Any, base: Any, offset: int, expected: int, new: int) -> Any:
        if base is None:
            return exchange_number["value"](cell_type.from_address(offset), expected, new)
        if isinstance(base, JavaArray):
            return exchange_number["value"](cell_type.from_buffer(base.data, offset - ARRAY_BASE), expected, new)
        holder, slot, declared = _locate(base, offset)
        while True:  # by identity, because equal floats may differ in their bits
            found = getattr(holder, slot)
            bits = _reinterpret(found, declared, letter)
            if (
                bits != expected
                or exchange_reference[slot](holder, found, _reinterpret(new, letter, declared)) is found
            ):
                return bits

    @natives.leaf(*signatures(SETS, letter), compiled=routine("swap", letter))
    def compare_and_set(unsafe: Any, base: Any, offset: int, expected: int, new: int) -> Any:
        if base is not None and offset < STATIC_BASE and not isinstance(base, JavaArray):
            field = base.vm_class.layout[offset - 16 >> 3]
            if field.descriptor == letter:
                return exchange_number[field.slot](base, expected, new) == expected
        return compare_and_exchange(unsafe, base, offset, expected, new) == expected

    @natives.leaf(*signatures(UPDATES, letter, "Add"), compiled=AS_BYTECODE if letter in "IJ" else None)
    def get_and_add(unsafe: Any, base: Any, offset: int, delta: int) -> Any:
        while True:
            found = get(unsafe, base, offset)
            if compare_and_set(unsafe, base, offset, found, (found + delta + sign & mask) - sign):
                return found


def _declare() -> None:
    for letter in TYPECODES:
        get = _declare_loads_and_stores(letter)
        if letter in _CELLS:
            _declare_atomics(letter, get)
            if letter in "BS":  # the bytecode swaps the int around it, and a field has none
                natives.keep(*signatures(EXCHANGES[:1], letter))
        elif letter == "Z":
            natives.leaf(*signatures(GETS, letter))(_as_boolean(get))
        elif letter == "C":  # its bytecode swaps a short, which the routine would not take for a field of this type
            natives.only_compiled(AsRoutine("unsafe_swap_C", reads_fields=True), *signatures(SETS, letter))


def _as_boolean(get: Any) -> Any:
    return lambda unsafe, base, offset: get(unsafe, base, offset) != 0


_declare()
# One thread runs at a time, so there is nothing for a fence to order.
natives.constant(
    None,
    "fullFence()V",
    "loadFence()V",
    "storeFence()V",
    "storeStoreFence()V",
    "loadLoadFence()V",
    compiled=AsInstructions("nothing"),
)
