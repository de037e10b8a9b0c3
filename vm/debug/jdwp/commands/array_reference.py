"""The ArrayReference set."""

from __future__ import annotations

from struct import pack
from typing import Annotated, Any

from pyjava.vm.debug.jdwp.commands.table import command
from pyjava.vm.debug.jdwp.constants import Error, Refusal, require
from pyjava.vm.debug.jdwp.reader import Reader
from pyjava.vm.debug.jdwp.values import FORMATS, tagged
from pyjava.vm.heap.objects import JavaArray

SET = 13


def _read_array(reader: Reader) -> JavaArray:
    target = reader.object()
    if not isinstance(target, JavaArray):
        raise Refusal(Error.INVALID_ARRAY)
    return target


Array = Annotated[JavaArray, _read_array]


def _check_range(array: JavaArray, first: int, count: int) -> None:
    require(0 <= first <= len(array.data), Error.INVALID_INDEX)
    require(0 <= count <= len(array.data) - first, Error.INVALID_LENGTH)


@command(SET, 1)
def length(array: Array) -> int:
    return len(array.data)


@command(SET, 2)
def get_values(array: Array, first: int, count: int) -> tuple[Any, ...]:
    """A count of -1 means the rest. Only objects have a tag each."""
    count = len(array.data) - first if count == -1 else count
    _check_range(array, first, count)
    tag, items = array.vm_class.name[1], array.data[first : first + count]
    if tag in FORMATS:
        return tag.encode(), count, pack(f">{count}{FORMATS[tag]}", *items)
    return tag.encode(), list(map(tagged, items))


@command(SET, 3)
def set_values(array: Array, first: int, reader: Reader) -> None:
    tag = array.vm_class.name[1]
    items = reader.repeated(lambda: reader.untagged_value(tag).value)
    _check_range(array, first, len(items))
    if tag not in FORMATS:
        require(all(each is None or array.vm_component in each.vm_supertypes for each in items), Error.TYPE_MISMATCH)
    for index, item in enumerate(items, first):
        array.data[index] = item
