"""Reading, writing and swapping references. With one thread running at a time, every memory order is the same."""

from __future__ import annotations

from typing import Any

from pyjava.runtime_lib.jdk.internal.misc.unsafe.signatures import (
    EXCHANGES,
    GETS,
    PUTS,
    SETS,
    UPDATES,
    routine,
    signatures,
)
from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.execution.machine_forms import AS_BYTECODE
from pyjava.vm.heap.objects import JavaArray
from pyjava.vm.heap.offsets import STATIC_BASE, field_at
from pyjava.vm.host.atomics import exchange_element, exchange_reference

natives = NativeClass("jdk/internal/misc/Unsafe")

# Here `offset - 16 >> 3` is the index of an element or a field (see `offsets`), in literals because this code is hot.


@natives.leaf(*signatures(GETS, "L"), compiled=routine("get", "L"))
def get(unsafe: Any, base: Any, offset: int) -> Any:
    if isinstance(base, JavaArray):
        return base.data[offset - 16 >> 3]
    if offset < STATIC_BASE:
        return getattr(base, base.vm_class.layout[offset - 16 >> 3].slot)
    return field_at(base, offset).value


@natives.leaf(*signatures(PUTS, "L"), compiled=routine("put", "L"))
def put(unsafe: Any, base: Any, offset: int, value: Any) -> None:
    if isinstance(base, JavaArray):
        base.data[offset - 16 >> 3] = value
    elif offset < STATIC_BASE:
        setattr(base, base.vm_class.layout[offset - 16 >> 3].slot, value)
    else:
        field_at(base, offset).value = value


@natives.leaf(*signatures(EXCHANGES, "L"))
def compare_and_exchange(unsafe: Any, base: Any, offset: int, expected: Any, new: Any) -> Any:
    if isinstance(base, JavaArray):
        return exchange_element(base.data, offset - 16 >> 3, expected, new)
    if offset < STATIC_BASE:
        return exchange_reference[base.vm_class.layout[offset - 16 >> 3].slot](base, expected, new)
    return exchange_reference["value"](field_at(base, offset), expected, new)


@natives.leaf(*signatures(SETS, "L"), compiled=routine("swap", "L"))
def compare_and_set(unsafe: Any, base: Any, offset: int, expected: Any, new: Any) -> bool:
    if isinstance(base, JavaArray):
        return exchange_element(base.data, offset - 16 >> 3, expected, new) is expected
    if offset < STATIC_BASE:
        return exchange_reference[base.vm_class.layout[offset - 16 >> 3].slot](base, expected, new) is expected
    return compare_and_exchange(unsafe, base, offset, expected, new) is expected


@natives.leaf(*signatures(UPDATES, "L", "Set"), compiled=AS_BYTECODE)
def get_and_set(unsafe: Any, base: Any, offset: int, new: Any) -> Any:
    while True:
        found = get(unsafe, base, offset)
        if compare_and_exchange(unsafe, base, offset, found, new) is found:
            return found
