"""Python's protocols for the Java types that have their meaning."""

from __future__ import annotations

from collections import abc
from collections.abc import Iterator
from operator import index
from typing import TYPE_CHECKING, Any, Self

from pyjava.api.conversion import Converter
from pyjava.api.objects import JObject
from pyjava.api.results import reader_for

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass


def _position(key: Any, length: int) -> int:
    position = index(key)
    if not -length <= position < length:
        raise IndexError(f"index {position} is out of range for length {length}")
    return position % length


class _Closeable(JObject):
    __slots__ = ()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class _Comparable(JObject):
    __slots__ = ()

    def __lt__(self, other: Any) -> Any:
        return self.compareTo(other) < 0

    def __le__(self, other: Any) -> Any:
        return self.compareTo(other) <= 0

    def __gt__(self, other: Any) -> Any:
        return self.compareTo(other) > 0

    def __ge__(self, other: Any) -> Any:
        return self.compareTo(other) >= 0


class _Iterator(JObject):
    __slots__ = ()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        if not self.hasNext():
            raise StopIteration
        return self.next()


class _Enumeration(JObject):
    __slots__ = ()

    def __iter__(self) -> Iterator[Any]:
        while self.hasMoreElements():
            yield self.nextElement()


class _Iterable(JObject):
    __slots__ = ()

    def __iter__(self) -> Any:
        return self.iterator()


class _Collection(_Iterable):
    __slots__ = ()

    def __len__(self) -> Any:
        return self.size()

    def __contains__(self, item: Any) -> Any:
        return self.contains(item)


class _List(_Collection):
    __slots__ = ()

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            return [self.get(position) for position in range(len(self))[key]]
        return self.get(_position(key, len(self)))

    def __setitem__(self, key: Any, item: Any) -> None:
        self.set(_position(key, len(self)), item)

    def __delitem__(self, key: Any) -> None:
        positions = range(len(self))[key] if isinstance(key, slice) else [_position(key, len(self))]
        for position in sorted(positions, reverse=True):
            self.remove(position)

    def append(self, item: Any) -> None:
        self.add(item)

    def extend(self, items: abc.Iterable[Any]) -> None:
        self.addAll(list(items))


class _Map(JObject):
    __slots__ = ()

    def __len__(self) -> Any:
        return self.size()

    def __iter__(self) -> Any:
        return iter(self.keySet())

    def __contains__(self, key: Any) -> Any:
        return self.containsKey(key)

    def __getitem__(self, key: Any) -> Any:
        value = self.get(key)
        if value is None and key not in self:
            raise KeyError(key)
        return value

    def __setitem__(self, key: Any, value: Any) -> None:
        self.put(key, value)

    def __delitem__(self, key: Any) -> None:
        if key not in self:
            raise KeyError(key)
        self.remove(key)

    def keys(self) -> Any:
        return self.keySet()

    def items(self) -> list[tuple[Any, Any]]:
        return [tuple(entry) for entry in self.entrySet()]


class _Entry(JObject):
    __slots__ = ()

    def __iter__(self) -> Iterator[Any]:
        return iter((self.getKey(), self.getValue()))


class _Integral(JObject):
    __slots__ = ()

    def __int__(self) -> int:
        return int(self.toString(16), 16)


class _Number(JObject):
    __slots__ = ()

    def __int__(self) -> Any:
        return self.longValue()

    def __float__(self) -> Any:
        return self.doubleValue()


class JArray(JObject):
    """A Java array, as a sequence of fixed length. An array of primitives also shares its memory, as a buffer."""

    __slots__ = ()

    def __len__(self) -> int:
        return self._gate.run(len, self._java.data)

    length = property(__len__)

    def __getitem__(self, key: Any) -> Any:
        data, read = self._java.data, reader_for(self._class.name[1:]) or (lambda value: value)
        if isinstance(key, slice):
            return self._gate.run(lambda: list(map(read, data[key])))
        return self._gate.run(lambda: read(data[_position(key, len(data))]))

    def __setitem__(self, key: Any, value: Any) -> None:
        assert self._class.component is not None
        data, convert = self._java.data, Converter(self._class.component)
        positions = range(len(data))[key] if isinstance(key, slice) else [_position(key, len(data))]
        items: list[Any] = self._gate.run(list, map(convert, value if isinstance(key, slice) else [value]))
        if len(items) != len(positions):
            raise ValueError(f"{len(items)} items cannot replace {len(positions)}: a Java array keeps its length")
        for position, item in zip(positions, items, strict=True):
            data[position] = item

    def __iter__(self) -> Iterator[Any]:
        yield from self[:]

    def __str__(self) -> str:
        return str(self[:])

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of length {len(self._java.data)}>"


class _PrimitiveArray(JArray):
    __slots__ = ()

    @property
    def buffer(self) -> memoryview:
        """The elements themselves, not a copy. It stays valid after the VM is closed."""
        view = self._gate.run(lambda: memoryview(self._java.data))
        return view.cast("?") if self._class.name == "[Z" else view  # type: ignore[return-value]

    def __buffer__(self, flags: int) -> memoryview:  # Python uses this from 3.12 on
        return self.buffer

    def __bytes__(self) -> bytes:
        return bytes(self.buffer)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        import numpy  # only NumPy calls this

        return (numpy.array if copy else numpy.asarray)(self.buffer, dtype)


# A protocol comes before those that it extends.
_PROTOCOLS: dict[str, type] = {
    "java/util/List": _List,
    "java/util/Map": _Map,
    "java/util/Collection": _Collection,
    "java/lang/Iterable": _Iterable,
    "java/util/stream/BaseStream": _Iterable,
    "java/util/Iterator": _Iterator,
    "java/util/Enumeration": _Enumeration,
    "java/util/Map$Entry": _Entry,
    "java/lang/AutoCloseable": _Closeable,
    "java/lang/Comparable": _Comparable,
    "java/math/BigInteger": _Integral,
    "java/lang/Number": _Number,
}
abc.Sequence.register(_List)
abc.Sequence.register(JArray)
abc.Mapping.register(_Map)


def protocols_of(klass: JavaClass) -> tuple[type, ...]:
    if klass.component:
        return (_PrimitiveArray if klass.component.is_primitive else JArray,)
    names = {each.name for each in klass.supertypes}
    return tuple(dict.fromkeys(protocol for name, protocol in _PROTOCOLS.items() if name in names))
