"""How many instances each class has, and their bytes, as `jmap -histo` shows them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.vm.memory.census import instance_size, size_of
from pyjava.vm.tools.snapshot import Snapshot, settled_heap

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

_HEADING = " num     #instances         #bytes  class name (module)"


def class_histogram(vm: Machine, live: bool) -> str:
    with settled_heap(vm, live):
        instances = Snapshot(vm, with_values=False).instances
        rows = [(len(found), _bytes_of(klass, found), _name_of(klass)) for klass, found in instances.items() if found]
        instances.clear()
    rows.sort(key=lambda row: (-row[1], row[2]))
    lines = [f"{rank:4}: {count:13} {size:14}  {name}" for rank, (count, size, name) in enumerate(rows, 1)]
    total = f"Total {sum(row[0] for row in rows):13} {sum(row[1] for row in rows):14}"
    return "\n".join([_HEADING, "-" * len(_HEADING), *lines, total, ""])


def _bytes_of(klass: JavaClass, instances: list[JavaObject]) -> int:
    if not klass.component:
        return len(instances) * instance_size(klass)
    return sum([size_of(each) for each in instances if hasattr(each, "data")])  # unset while it is being allocated


def _name_of(klass: JavaClass) -> str:
    module = "@".join(filter(None, (klass.module.name, klass.module.version)))
    return f"{klass.java_name} ({module})" if module else klass.java_name
