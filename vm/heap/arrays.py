"""Allocating arrays."""

from __future__ import annotations

from array import array
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from pyjava.vm.heap.objects import JavaArray

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass

TYPECODES = {"Z": "b", "B": "b", "C": "H", "S": "h", "I": "i", "J": "q", "F": "f", "D": "d"}
MAX_LENGTH = 2**31 - 3  # HotSpot's limit
SMALL_ARRAY = 128  # bytes; up to this, an array that is not debited is still noticed, as any object is
REFERENCE_SIZE = 8
COUNTED_REFERENCE_SIZE = 4  # against the heap's limit (see `census`)


def array_allocator(klass: JavaClass, instance_type: type[JavaArray]) -> Callable[[int], JavaArray]:
    """The function that makes a zeroed array of `klass` from a length."""
    vm, heap = klass.vm, klass.vm.heap
    typecode = TYPECODES.get(klass.name[1])
    zero: Any = array(typecode, [0]) if typecode else [None]
    element_size = zero.itemsize if typecode else COUNTED_REFERENCE_SIZE

    def allocate(length: int) -> JavaArray:
        if length < 0:
            raise vm.exceptions.new("java/lang/NegativeArraySizeException", str(length))
        heap.allowance -= length * element_size
        if heap.allowance < 0:
            if length > MAX_LENGTH:
                raise vm.memory.exhausted("Requested array size exceeds VM limit")
            vm.memory.make_room(length * element_size)
        created = instance_type()
        created.data = zero * length
        return created

    return allocate


def new_multi_array(klass: JavaClass, *lengths: int) -> JavaArray:
    """What `multianewarray` does. Every length is checked, even below an empty dimension."""
    for length in lengths:
        if length < 0:
            raise klass.vm.exceptions.new("java/lang/NegativeArraySizeException", str(length))
    created: JavaArray = klass.allocator()(lengths[0])
    if len(lengths) > 1:
        for index in range(lengths[0]):
            created.data[index] = new_multi_array(created.vm_component, *lengths[1:])
    return created
