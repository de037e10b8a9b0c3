"""How much the instances of each class take, at the sizes that count against `-Xmx`."""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from pyjava.diagnostics.explain.names import loader_name
from pyjava.diagnostics.explain.reachability import class_text
from pyjava.vm.memory.census import array_size, instance_size

if TYPE_CHECKING:
    from pyjava.diagnostics.explain.output import Answer
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.heap.objects import JavaObject


def sizes_of(objects: list[JavaObject]) -> array[int]:
    types: set[Any] = set(map(type, objects))
    fixed = {each: 0 if each.vm_class.component else instance_size(each.vm_class) for each in types}
    # An array has no data while another thread is allocating it.
    return array(
        "q", (fixed[type(each)] or array_size(each.vm_class, len(getattr(each, "data", ()))) for each in objects)
    )


def histogram(objects: Iterable[JavaObject], sizes: Iterable[int]) -> list[Answer]:
    """The class that takes the most comes first."""
    totals: dict[JavaClass, list[int]] = defaultdict(lambda: [0, 0])
    for each, size in zip(objects, sizes, strict=True):
        total = totals[each.vm_class]
        total[0] += 1
        total[1] += size
    rows = [class_row(klass, *total) for klass, total in totals.items()]
    return sorted(rows, key=lambda each: (-each["bytes"], each["class"]))


def class_row(klass: JavaClass, instances: int, size: int) -> Answer:
    return {"class": class_text(klass), "loader": loader_name(klass.loader), "instances": instances, "bytes": size}
