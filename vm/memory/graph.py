"""A VM's reachable objects and the strong references between them. Finding them runs no Java code."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import compress, filterfalse
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from pyjava.vm.classes.java_class import JavaClass
from pyjava.vm.host.collector import held_by_running_code, include_start_up, instances_of
from pyjava.vm.host.memory_use import Reading, available_memory
from pyjava.vm.memory import edges
from pyjava.vm.memory.census import instantiated_classes
from pyjava.vm.memory.roots import OPERAND, Root, declared_roots, is_permanent, machine_words

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

_Reader = Callable[[Any], Iterable[Any]]

BYTES_TO_SEARCH = 200  # of the process, for each object


def spare_bytes_per_object(vm: Machine) -> int:
    """Ask before a search: in a container, the system would sooner end the process than refuse it memory."""
    now = Reading()
    return (available_memory(vm.container.memory_limit()) - now.total) // now.blocks


@contextmanager
def heap_graph(vm: Machine) -> Iterator[Graph]:
    """Keep no object beyond the block. Other threads run on meanwhile, but wait if they need a collection."""
    with vm.stack.extended(), vm.memory.lock:
        graph = Graph()
        try:
            graph.add_roots(declared_roots(vm))
            graph.add_roots(_operands(vm, graph))
            graph.add_weakly_reachable()
            yield graph
        finally:
            vars(graph).clear()


def _operands(vm: Machine, graph: Graph) -> list[Root]:
    """Machine code keeps no map of its references, nor Python of a frame's operands. But both count them."""
    include_start_up()  # whose objects may be what holds one
    places = machine_words(vm)
    types = {klass.python_type for klass in instantiated_classes(vm)}
    candidates = list(filterfalse(graph.numbers.__contains__, instances_of(types)))
    candidates += compress(graph.objects, map(places.__contains__, map(id, graph.objects))) if places else ()
    return [Root(each, OPERAND, None, *places.get(id(each), ())) for each in held_by_running_code(candidates)]


class Graph:
    """Objects are numbered: first those that are strongly reachable, then softly, then only in a weaker way."""

    def __init__(self) -> None:
        self.roots: list[Root] = []
        self.objects: list[JavaObject] = []
        self.numbers: dict[JavaObject, int] = {}
        self.strong_count = self.soft_count = 0  # the second includes the first
        self.targets, self.starts = array("i"), array("q", [0])  # the successors of all, and where those of each begin
        self.soft_referents: dict[int, int] = {}  # by the number of the SoftReference
        self._readers: dict[type, _Reader] = {}
        self._references: dict[str, list[JavaObject]] = {edges.SOFT: [], edges.WEAK: [], edges.PHANTOM: []}

    def successors(self, number: int) -> array[int]:
        """What an object refers to strongly. Its class is left out if that is never unloaded, and so a root."""
        return self.targets[self.starts[number] : self.starts[number + 1]]

    def add_roots(self, roots: list[Root]) -> None:
        self.roots += roots
        for root in roots:
            self._add(root.target)
        self._search()
        self.strong_count = self.soft_count = len(self.objects)

    def add_weakly_reachable(self) -> None:
        self._follow(edges.SOFT)
        self.soft_count = len(self.objects)
        self._follow(*self._references)

    def _follow(self, *strengths: str) -> None:
        while strength := next(filter(self._references.get, strengths), None):
            reference = self._references[strength].pop()
            if (referent := edges.weak_referent(reference)) is not None:
                number = self._add(referent)
                if strength == edges.SOFT:
                    self.soft_referents[self.numbers[reference]] = number
                self._search()

    def _add(self, target: JavaObject) -> int:
        if target not in self.numbers:
            self.numbers[target] = len(self.objects)
            self.objects.append(target)
        return self.numbers[target]

    def _search(self) -> None:
        objects, numbers, targets, starts = self.objects, self.numbers, self.targets, self.starts
        readers = self._readers
        position, count = len(starts) - 1, len(objects)
        while position < count:
            source = objects[position]
            read = readers.get(type(source)) or self._reader_for(type(source))
            try:
                found = read(source)
            except AttributeError:  # another thread is allocating it
                found = ()
            for target in found:
                if target is not None:
                    number = numbers.setdefault(target, count)
                    if number == count:
                        objects.append(target)
                        count += 1
                    targets.append(number)
            starts.append(len(targets))
            position += 1

    def _reader_for(self, python_type: type[JavaObject]) -> _Reader:
        """A quick form of `edges.references`, for the strong ones."""
        klass = python_type.vm_class
        slots = [field.slot for field in edges.strong_fields(klass)] + ["vm_class.mirror"] * (not is_permanent(klass))
        read: _Reader = attrgetter(*slots) if len(slots) > 1 else _single(slots[0]) if slots else _nothing
        if edges.has_reference_elements(klass):
            read = _joined(read, attrgetter("data"))
        elif edges.has_references_in_peer(python_type):
            read = _joined(read, _through_peer)
        elif strength := edges.strength_of(klass):
            note = self._references[strength].append
            read = _joined(read, lambda source: note(source) or ())
        self._readers[python_type] = read
        return read


def _through_peer(source: JavaObject) -> Iterable[Any]:
    """The statics of a class that is never unloaded are roots, and so do not count again."""
    peer = getattr(source, "vm_peer", None)
    left_out = edges.STATIC if isinstance(peer, JavaClass) and is_permanent(peer) else None
    return [each.target for each in edges.references_in_peer(source) if each.kind != left_out]


def _nothing(_: JavaObject) -> Iterable[Any]:
    return ()


def _single(slot: str) -> _Reader:
    read = attrgetter(slot)
    return lambda source: (read(source),)


def _joined(first: _Reader, second: _Reader) -> _Reader:
    return lambda source: (*first(source), *second(source))
