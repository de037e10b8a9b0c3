"""What keeps the instances of the classes that were named."""

from __future__ import annotations

from array import array
from collections import defaultdict
from heapq import nlargest
from typing import TYPE_CHECKING

from pyjava.diagnostics.explain.heap.histogram import class_row
from pyjava.diagnostics.explain.reachability import FROM_A_ROOT, Chains, class_text

if TYPE_CHECKING:
    from pyjava.diagnostics.explain.names import Names
    from pyjava.diagnostics.explain.output import Answer
    from pyjava.vm.classes.java_class import JavaClass

_MOST_CLASSES, _MOST_KEEPERS = 10, 3


def keepers_of(names: Names, chains: Chains, sizes: array[int]) -> list[Answer]:
    """Instances go together if their shortest chains begin alike. Each group has the chain of a typical one."""
    objects = chains.graph.objects
    classes = {each.vm_class for each in objects}
    instances: dict[JavaClass, list[int]] = {each: [] for each in classes if names.match(class_text(each))}
    for number in chains.order:
        if (found := instances.get(objects[number].vm_class)) is not None:
            found.append(number)
    totals = {klass: sum(map(sizes.__getitem__, found)) for klass, found in instances.items() if found}
    origins = _origins(chains)

    def keepers(numbers: list[int]) -> list[Answer]:
        groups = defaultdict(list)
        for number in numbers:
            groups[origins[number]].append(number)
        largest = nlargest(_MOST_KEEPERS, groups.values(), key=len)
        return [{"instances": len(each), "chain": chains.steps(chains.path(each[len(each) // 2]))} for each in largest]

    return [
        class_row(klass, len(instances[klass]), totals[klass]) | {"kept_by": keepers(instances[klass])}
        for klass in nlargest(_MOST_CLASSES, totals, key=totals.__getitem__)
    ]


def _origins(chains: Chains) -> array[int]:
    """For each object, the last on its chain that a root or a class holds. A static field is as telling as a root."""
    objects, parents = chains.graph.objects, chains.parents
    origins = parents[:]
    for number in chains.order:
        parent = parents[number]
        begins = parent == FROM_A_ROOT or objects[parent].vm_class.name == "java/lang/Class"
        origins[number] = number if begins else origins[parent]
    return origins
