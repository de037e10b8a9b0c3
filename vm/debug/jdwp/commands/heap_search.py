"""The commands of three sets that search the heap. They count only what is reachable."""

from __future__ import annotations

from collections import Counter
from itertools import islice

from pyjava.vm.classes.java_class import JavaClass
from pyjava.vm.debug.jdwp.commands import object_reference, reference_type, virtual_machine
from pyjava.vm.debug.jdwp.commands.table import command
from pyjava.vm.debug.jdwp.constants import Error, require
from pyjava.vm.debug.jdwp.encoding import long
from pyjava.vm.debug.jdwp.session import Session
from pyjava.vm.debug.jdwp.values import Value, tagged
from pyjava.vm.heap.objects import JavaObject
from pyjava.vm.memory.edges import references
from pyjava.vm.memory.graph import BYTES_TO_SEARCH, heap_graph, spare_bytes_per_object


def _reachable(session: Session) -> list[JavaObject]:
    require(spare_bytes_per_object(session.vm) >= BYTES_TO_SEARCH, Error.OUT_OF_MEMORY)
    with heap_graph(session.vm) as graph:
        return graph.objects


@command(virtual_machine.SET, 21)
def instance_counts(session: Session, classes: list[JavaClass]) -> list[bytes]:
    counts = Counter(each.vm_class for each in _reachable(session))
    return [long(counts[klass]) for klass in classes]


@command(reference_type.SET, 16)
def instances(session: Session, klass: JavaClass, most: int) -> list[Value]:
    require(most >= 0, Error.ILLEGAL_ARGUMENT)
    return list(islice((tagged(each) for each in _reachable(session) if each.vm_class is klass), most or None))


@command(object_reference.SET, 10)
def referring_objects(session: Session, target: JavaObject, most: int) -> list[Value]:
    require(most >= 0, Error.ILLEGAL_ARGUMENT)
    found = (each for each in _reachable(session) if any(edge.target is target for edge in references(each)))
    return list(islice(map(tagged, found), most or None))
