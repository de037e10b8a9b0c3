"""What the library's common collections hold, read from their fields.

A collection may be half-way through a change, so a reader may meet a null or a cycle. The caller allows for both.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any

Contents = tuple[int, Iterable[Any]]  # how many there are, and the elements, or a map's keys each with its value

_DEEPEST_TREE = 64


def _in_array(array: Any, size: int | None = None) -> Contents:
    size = len(array.data) if size is None else size
    return size, islice(array.data, max(size, 0))  # racing threads can leave a negative size


def _linked(node: Any, link: str) -> Iterator[Any]:
    while node:
        yield node
        node = getattr(node, link)


def _hashed(table: Any) -> Iterator[Any]:
    return chain.from_iterable(_linked(each, "next") for each in filter(None, table.data if table else ()))


def _sorted(node: Any, depth: int = 0) -> Iterator[Any]:
    if node and depth < _DEEPEST_TREE:
        yield from _sorted(node.left, depth + 1)
        yield node
        yield from _sorted(node.right, depth + 1)


def _pairs(nodes: Iterable[Any]) -> Iterator[tuple[Any, Any]]:
    return ((each.key, each.value) for each in nodes)


def _deque(deque: Any) -> Contents:
    slots, head = deque.elements.data, deque.head
    size = (deque.tail - head) % len(slots)
    return size, (slots[(head + each) % len(slots)] for each in range(size))


def _one_or_two(collection: Any) -> Contents:
    """A bare Object, which the library keeps for the purpose, stands for an absent second element."""
    absent = collection.vm_class.loader.classes["java/util/ImmutableCollections"].field("EMPTY").value
    elements = [each for each in (collection.e0, collection.e1) if each is not absent]
    return len(elements), elements


def _keys(backing: Any) -> Contents | None:
    contents = contents_of(backing)
    return contents and (contents[1][0], (key for key, _ in contents[1][1]))


def _probed_pairs(slots: list[Any]) -> Iterator[tuple[Any, Any]]:
    return ((slots[at], slots[at + 1]) for at in range(0, len(slots), 2) if slots[at])


def _concurrent(table: Any) -> Contents | None:
    """Its count is spread over cells under contention, and a node with a negative hash is no entry."""
    if table.counterCells or table.nextTable:
        return None
    bins = (each.first if each.hash == -2 else each for each in filter(None, table.table.data if table.table else ()))
    nodes = chain.from_iterable(_linked(each, "next") for each in bins)
    return table.baseCount, ((each.key, each.val) for each in nodes if each.hash >= 0)


_READERS: dict[str, tuple[str, Callable[[Any], Contents | None]]] = {
    "java/util/ArrayList": ("list", lambda it: _in_array(it.elementData, it.size)),
    "java/util/Arrays$ArrayList": ("list", lambda it: _in_array(it.a)),
    "java/util/Vector": ("list", lambda it: _in_array(it.elementData, it.elementCount)),
    "java/util/PriorityQueue": ("list", lambda it: _in_array(it.queue, it.size)),
    "java/util/concurrent/CopyOnWriteArrayList": ("list", lambda it: _in_array(it.array)),
    "java/util/LinkedList": ("list", lambda it: (it.size, (each.item for each in _linked(it.first, "next")))),
    "java/util/ArrayDeque": ("list", _deque),
    "java/util/ImmutableCollections$List12": ("list", _one_or_two),
    "java/util/ImmutableCollections$ListN": ("list", lambda it: _in_array(it.elements)),
    "java/util/HashSet": ("set", lambda it: _keys(it.map)),
    "java/util/TreeSet": ("set", lambda it: _keys(it.m)),
    "java/util/ImmutableCollections$Set12": ("set", _one_or_two),
    "java/util/ImmutableCollections$SetN": ("set", lambda it: (it.size, filter(None, it.elements.data))),
    "java/util/HashMap": ("map", lambda it: (it.size, _pairs(_hashed(it.table)))),
    "java/util/LinkedHashMap": ("map", lambda it: (it.size, _pairs(_linked(it.head, "after")))),
    "java/util/TreeMap": ("map", lambda it: (it.size, _pairs(_sorted(it.root)))),
    "java/util/concurrent/ConcurrentHashMap": ("map", _concurrent),
    "java/util/ImmutableCollections$Map1": ("map", lambda it: (1, [(it.k0, it.v0)])),
    "java/util/ImmutableCollections$MapN": ("map", lambda it: (it.size, _probed_pairs(it.table.data))),
}


def contents_of(target: Any) -> tuple[str, Contents] | None:
    """Whether it is a "list", a "set" or a "map", and what it holds. None for anything else."""
    for klass in target.vm_class.superclasses():
        if klass.loader.object is None and klass.name in _READERS:
            kind, read = _READERS[klass.name]
            contents = read(target)
            return contents and (kind, contents)
    return None
