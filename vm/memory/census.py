"""Finding a VM's objects among Python's, and adding up their sizes.

Sizes are those that HotSpot gives with compressed pointers, so a program fits the `-Xmx` that it fits there.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import repeat
from operator import mul
from typing import TYPE_CHECKING

from pyjava.vm.host.collector import instances_of

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

OBJECT_HEADER, ARRAY_HEADER, ALIGNMENT = 12, 16, 8
VALUE_SIZES = {"Z": 1, "B": 1, "C": 2, "S": 2, "I": 4, "F": 4, "L": 4, "[": 4, "J": 8, "D": 8}


def instantiated_classes(vm: Machine) -> Iterator[JavaClass]:
    klass: JavaClass | None
    for klass in [*vm.classes.loaded(), *vm.classes.primitives.values()]:
        while klass:
            if klass.python_type:
                yield klass
            klass = klass.array_class


def instance_size(klass: JavaClass) -> int:
    return _aligned(OBJECT_HEADER + sum([VALUE_SIZES[field.descriptor[0]] for field in klass.layout]))


def element_size(array_class: JavaClass) -> int:
    return VALUE_SIZES[array_class.name[1]]


def array_size(array_class: JavaClass, length: int) -> int:
    return _aligned(ARRAY_HEADER + element_size(array_class) * length)


def size_of(target: JavaObject) -> int:
    klass = target.vm_class
    return array_size(klass, len(target.data)) if klass.component else instance_size(klass)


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
