"""Java's arrays. A slice is a view of its array, and becomes a copy when it is passed to Java."""

from __future__ import annotations

import struct
from array import array
from collections.abc import Iterator, Mapping, Sequence, Sized
from operator import attrgetter, index
from typing import TYPE_CHECKING, Any

from pyjava.api.conversion import Converter
from pyjava.api.results import facade_of, wrap
from pyjava.jpype import running
from pyjava.jpype.classes import JClass, array_of, class_for, view_of
from pyjava.jpype.conversions import reader_for
from pyjava.jpype.objects import Instance, JString
from pyjava.jpype.primitives import PRIMITIVES
from pyjava.vm.classfile.descriptors import source_name
from pyjava.vm.heap.arrays import TYPECODES

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.heap.objects import JavaObject

_MAX_LENGTH = 2**31 - 1
_FOR_FORMATS = {"?": "Z", "b": "B", "h": "S", "i": "I", "l": "J", "q": "J", "e": "F", "f": "F", "d": "D"}


class JArray(Instance):
    """`JArray(element_type, dimensions)` is an array class. Call that with a length or with the items."""

    def __new__(cls, tp: Any, dims: int = 1) -> Any:
        return array_of(class_for(tp), dims)

    def __class_getitem__(cls, element: Any) -> Any:
        if not isinstance(element, (JClass, JClass("java.lang.Class"))) and element is not JClass:
            raise TypeError(f"{element} is not a Java class")
        return JArray(element)

    @staticmethod
    def of(array: Any, dtype: Any = None) -> Any:
        """A copy of a NumPy array or another buffer, with as many dimensions."""
        view = memoryview(array)
        if view.ndim == 0:
            raise TypeError("a buffer of no dimensions is not an array")
        element = dtype or PRIMITIVES.get(_FOR_FORMATS.get(view.format.lstrip("@=<>!"), ""))
        if element is None:
            raise TypeError(f"no Java type has the buffer's format {view.format!r}: give a dtype")
        return JArray(element, view.ndim)(array)

    @property
    def _window(self) -> tuple[Any, range]:
        """The VM's storage, and the places in it that this array or slice shows."""
        if self._java is None:
            raise ValueError("the array is null")
        return self._java.data, range(len(self._java.data))

    @property
    def _exact_class(self) -> Any:
        """A `String[]` that was cast to `Object[]` still takes only strings."""
        return self._java.vm_class

    def __len__(self) -> int:
        return len(self._window[1])

    length = property(__len__)

    def __getitem__(self, key: Any) -> Any:
        data, places = self._window
        if isinstance(key, slice):
            part: Any = object.__new__(view_of(self._gate.run(facade_of, self._exact_class), _Slice))
            vars(part)["_window"] = data, places[key]
            return part
        return self._gate.run(reader_for(self._class.name[1:]), data[places[index(key)]])

    def __iter__(self) -> Iterator[Any]:
        data, places = self._window
        read, run = reader_for(self._class.name[1:]), self._gate.run
        return (run(read, data[at]) for at in places) if isinstance(data, list) else (read(data[at]) for at in places)

    def __setitem__(self, key: Any, value: Any) -> None:
        data, places = self._window
        if not isinstance(key, slice):
            data[places[index(key)]] = self._gate.run(Converter(self._exact_class.component), value)
            return
        places, items = places[key], self._gate.run(_items, self._exact_class, value)
        if len(items) != len(places):
            raise ValueError(f"Slice assignment must be of equal lengths: {len(places)} != {len(items)}")
        if places:
            data[_as_slice(places)] = items

    def __delitem__(self, key: Any) -> None:
        raise ValueError("a Java array keeps its length")

    def __str__(self) -> str:
        return str(list(self))

    def __repr__(self) -> str:
        return f"<java array '{type(self).__name__}'>"

    def clone(self) -> Any:
        return self._gate.run(lambda: wrap(_array_with(self._exact_class, self._copy())))

    def _copy(self) -> Any:
        data, places = self._window
        return data[_as_slice(places)]


Sequence.register(JArray)


class _Slice:
    _window: Any = None
    _exact_class = property(attrgetter("_class"))

    @property
    def _java(self: Any) -> JavaObject:
        return self._gate.run(_array_with, self._class, self._copy())  # type: ignore[no-any-return]


class NumericArray(JArray):
    """An array of primitives, or a rectangular array of such arrays. As in JPype, its buffer is a read-only copy."""

    def __buffer__(self, flags: int = 0) -> Any:  # Python uses this from 3.12 on
        items = self._copy()
        if not isinstance(items, list):
            return memoryview(items.tobytes()).cast("?" if self._class.name == "[Z" else items.typecode)
        rows = [row.__buffer__() for row in self if row is not None]
        if len(rows) != len(items) or len({row.shape for row in rows}) != 1 or not rows[0].nbytes:
            raise BufferError("the Java array is not rectangular")
        content = memoryview(b"".join(row.tobytes() for row in rows))
        return content.cast(rows[0].format, (len(rows), *rows[0].shape))

    def __bytes__(self) -> bytes:
        return bytes(self.__buffer__())

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        import numpy  # only NumPy calls this

        try:
            return (numpy.array if copy else numpy.asarray)(self.__buffer__(), dtype)
        except BufferError:
            return numpy.array(list(self), dtype)


class TextArray(NumericArray):
    """A `byte[]` or a `char[]`, which also reads as text."""

    def __str__(self) -> str:
        return str(JString(self))

    def __eq__(self, other: object) -> bool:
        if isinstance(other, str):
            return str(self) == other
        return isinstance(other, TextArray) and other._java is not None and self._java is other._java

    __hash__ = Instance.__hash__


def array_base(klass: JavaClass) -> type:
    return TextArray if klass.name in ("[B", "[C") else JArray if klass.name.endswith(";") else NumericArray


def construct(klass: JavaClass, length_or_items: Any) -> Any:
    if isinstance(length_or_items, Sized) or not hasattr(length_or_items, "__index__"):
        return running.run(lambda: wrap(_array_with(klass, _items(klass, length_or_items))))
    if not 0 <= (length := index(length_or_items)) <= _MAX_LENGTH:
        raise ValueError(f"{length} is not the length of a Java array")
    return running.run(lambda: wrap(klass.allocator()(length)))


def _array_with(klass: JavaClass, items: Any) -> JavaObject:
    created: JavaObject = klass.allocator()(len(items))
    if items:
        created.data[:] = items
    return created


def _as_slice(places: range) -> slice:
    return slice(places.start, places.stop if places.stop >= 0 else None, places.step) if places else slice(0)


def _items(klass: JavaClass, source: Any) -> Any:
    """What the storage of such an array is to hold. The numbers of a buffer are cast, and others must fit."""
    element = klass.component
    assert element is not None
    if isinstance(source, JArray) and source._class is klass:
        return source._copy()
    if not klass.name.endswith(";") and (view := _numbers_in(source)) is not None:
        return _from_buffer(klass, memoryview(view.tobytes()), view.format.replace("c", "b"), view.shape or ())
    if isinstance(source, Mapping | JClass) or not hasattr(source, "__len__"):
        raise TypeError(f"an array is made from a length or a sequence, not from {type(source).__name__}")
    if element.descriptor == "C" and isinstance(source, str):
        return array("H", source.encode("utf-16-le", "surrogatepass"))
    values = list(map(Converter(element), source))
    return array(TYPECODES[element.descriptor], values) if element.is_primitive else values


def _numbers_in(source: Any) -> memoryview | None:
    try:
        view = None if isinstance(source, JArray) else memoryview(source)
    except (TypeError, ValueError):
        return None
    return view if view is not None and view.format.lstrip("@=<>!") in tuple("?cbBhHiIlLqQnNefd") else None


def _from_buffer(klass: JavaClass, content: memoryview, item_format: str, shape: tuple[int, ...]) -> Any:
    element = klass.component
    assert element is not None
    if len(shape) != klass.name.count("["):
        raise TypeError(f"a buffer of {len(shape)} dimensions is incorrect for {source_name(klass.descriptor)}")
    if not element.is_primitive:
        size = len(content) // max(shape[0], 1)
        rows = (content[size * row : size * (row + 1)] for row in range(shape[0]))
        return [_array_with(element, _from_buffer(element, row, item_format, shape[1:])) for row in rows]
    items = array(TYPECODES[element.descriptor])
    is_same = _FOR_FORMATS.get(item_format.replace("B", "b")) == element.descriptor
    if is_same and struct.calcsize(item_format) == items.itemsize:
        items.frombytes(content)
    else:
        numbers, cast = (each for (each,) in struct.iter_unpack(item_format, content)), PRIMITIVES[element.descriptor]
        items.extend(numbers if element.descriptor in "FD" else (int(cast(each)) for each in numbers))
    return items
