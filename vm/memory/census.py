"""Finding a VM's objects among Python's, and adding up their sizes.

Sizes are those that HotSpot gives with compressed pointers, so a program fits the `-Xmx` that it fits there.
"""

from __future__ import annotations

import gc
from collections import Counter, deque
from collections.abc import Collection, Iterator
from functools import partial
from itertools import chain, compress, repeat
from operator import call, mul
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

OBJECT_HEADER, ARRAY_HEADER, ALIGNMENT = 12, 16, 8
_VALUE_SIZES = {"Z": 1, "B": 1, "C": 2, "S": 2, "I": 4, "F": 4, "L": 4, "[": 4, "J": 8, "D": 8}


def instances_of(types: Collection[type], among: list[Any] | None = None) -> list[Any]:
    """The objects of exactly these types. By default, among all but those that `gc.freeze` has set aside."""
    objects: list[Any] = [] if among is None else among
    selected = compress(objects, map(types.__contains__, map(type, objects)))
    if among is not None:
        return list(selected)
    # No bytecode runs between these steps, so no other thread can find its half-built tuple shared with the list.
    fill = partial(objects.extend, chain.from_iterable(map(gc.get_objects, [None])))
    found: list[Any] = []
    steps: list[Any] = [fill, partial(found.extend, selected), objects.clear]
    deque(map(call, steps), maxlen=0)
    return found


def instantiated_classes(vm: Machine) -> Iterator[JavaClass]:
    klass: JavaClass | None
    for klass in [*vm.loaded_classes(), *vm.primitives.values()]:
        while klass:
            if klass.python_type:
                yield klass
            klass = klass.array_class


def instance_size(klass: JavaClass) -> int:
    return _aligned(OBJECT_HEADER + sum([_VALUE_SIZES[field.descriptor[0]] for field in klass.layout]))


def element_size(array_class: JavaClass) -> int:
    return _VALUE_SIZES[array_class.name[1]]


def size_of(target: JavaObject) -> int:
    klass = target.vm_class
    return _aligned(ARRAY_HEADER + element_size(klass) * len(target.data)) if klass.component else instance_size(klass)


def heap_size(vm: Machine) -> int:
    """Garbage that only a collection would free is included."""
    classes = {klass.python_type: klass for klass in instantiated_classes(vm)}
    objects = instances_of(classes)
    total = 0
    scales = {}
    for python_type, count in Counter(map(type, objects)).items():
        klass = classes[python_type]
        total += count * (ARRAY_HEADER + ALIGNMENT // 2 if klass.component else instance_size(klass))
        if klass.component:
            scales[python_type] = element_size(klass)
    arrays = instances_of(scales, objects)
    lengths = map(len, map(getattr, arrays, repeat("data"), repeat(())))  # unset while it is being allocated
    return total + sum(map(mul, lengths, map(scales.__getitem__, map(type, arrays))))


def _aligned(size: int) -> int:
    return size + -size % ALIGNMENT
