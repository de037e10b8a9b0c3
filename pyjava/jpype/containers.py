"""What JPype gives Java's collections and resources beyond the protocols of pyjava's API."""

from __future__ import annotations

from collections.abc import Iterator, MutableSequence
from contextlib import suppress
from operator import index
from typing import Any

from pyjava.jpype.classes import JClass
from pyjava.jpype.customizers import JImplementationFor, JOverride
from pyjava.jpype.objects import JException, JObject
from pyjava.jpype.primitives import JInt


def _holds(test: Any, item: Any) -> bool:
    try:
        return bool(test(item))
    except TypeError:  # Java has no such value
        return False


@JImplementationFor("java.util.Collection")
class _Collection:
    def __contains__(self: Any, item: Any) -> bool:
        return _holds(self.contains, item)

    def __delitem__(self: Any, item: Any) -> None:
        raise TypeError(f"'{type(self).__name__}' does not support item deletion, use remove() method")


@JImplementationFor("java.util.Set")
class _Set:
    def __delitem__(self: Any, item: Any) -> None:
        self.remove(item)


def _position(items: Any, key: Any) -> JInt:
    position = index(key)
    return JInt(position + len(items) if position < 0 else position)


def _places(items: Any, key: slice) -> range:
    places = range(len(items))[key]
    if places.step != 1:
        raise TypeError("a slice of a Java list has no step")
    return places


@JImplementationFor("java.util.List")
class _List:
    """A slice is a `subList`."""

    def __jclass_init__(cls: Any) -> None:
        MutableSequence.register(cls)

    def __getitem__(self: Any, key: Any) -> Any:
        if not isinstance(key, slice):
            return self.get(_position(self, key))
        places = _places(self, key)
        return self.subList(places.start, places.start + len(places))

    def __setitem__(self: Any, key: Any, value: Any) -> None:
        if not isinstance(key, slice):
            self.set(_position(self, key), value)
            return
        start, items = _places(self, key).start, JClass("java.util.ArrayList")(list(value))
        del self[key]
        self.addAll(start, items)

    def __delitem__(self: Any, key: Any) -> None:
        if isinstance(key, slice):
            self[key].clear()
        else:
            self.remove_(_position(self, key))

    def __reversed__(self: Any) -> Iterator[Any]:
        yield from reversed(list(self))

    def __add__(self: Any, more: Any) -> Any:
        return JClass("java.util.ArrayList")([*self, *more])

    def __mul__(self: Any, times: int) -> Any:
        return JClass("java.util.ArrayList")(list(self) * times)

    def __iadd__(self: Any, item: Any) -> Any:
        """One item, as in JPype, and not each of several."""
        self.add(item)
        return self

    def index(self: Any, item: Any) -> Any:
        try:
            return self.indexOf(item)
        except TypeError:
            raise ValueError(f"{item!r} is not in the list") from None

    def count(self: Any, item: Any) -> Any:
        return JClass("java.util.Collections").frequency(self, item) if item in self else 0

    def insert(self: Any, key: int, item: Any) -> None:
        self.add(_position(self, key), item)

    def pop(self: Any, key: int = -1) -> Any:
        return self.remove_(_position(self, key))

    def reverse(self: Any) -> None:
        JClass("java.util.Collections").reverse(self)

    @JOverride(sticky=True, rename="remove_")  # type: ignore[untyped-decorator]
    def remove(self: Any, item: Any) -> None:
        """By value, as Python's. Java's overloads are `remove_`."""
        if not _holds(lambda each: self.remove_(JObject(each, JObject)), item):
            raise ValueError(f"{item!r} is not in the list")


@JImplementationFor("java.util.Map")
class _Map:
    def __contains__(self: Any, key: Any) -> bool:
        return _holds(self.containsKey, key)

    def __getitem__(self: Any, key: Any) -> Any:
        with suppress(TypeError):
            if (value := self.get(key)) is not None or key in self:
                return value
        raise KeyError(key)

    def __delitem__(self: Any, key: Any) -> None:
        self.remove(key)

    def keys(self: Any) -> list[Any]:
        return list(self.keySet())

    def items(self: Any) -> Any:
        return self.entrySet()


@JImplementationFor("java.util.Map.Entry")
class _Entry:
    def __len__(self) -> int:
        return 2

    def __getitem__(self: Any, position: int) -> Any:
        return (self.getKey, self.getValue)[position]()


@JImplementationFor("java.util.Enumeration")
class _Enumeration:
    def __next__(self: Any) -> Any:
        if not self.hasMoreElements():
            raise StopIteration
        return self.nextElement()

    next = __next__


@JImplementationFor("java.lang.AutoCloseable")
class _Closeable:
    def __exit__(self: Any, kind: Any, error: Any, traceback: Any) -> None:
        """As in Java, the block's own exception wins."""
        with suppress(*[JException] * (error is not None)):
            self.close()
