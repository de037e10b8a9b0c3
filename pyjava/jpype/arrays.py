"""Java's arrays. A slice is a view of its array, and becomes a copy when it is passed to Java."""

from __future__ import annotations

from array import array
from collections.abc import Iterator, Mapping, Sequence, Sized
from operator import index
from typing import TYPE_CHECKING, Any

from pyjava.api.conversion import Converter
from pyjava.api.results import facade_of, wrap
from pyjava.jpype import running
from pyjava.jpype.classes import JClass, array_of, class_for, view_of
from pyjava.jpype.conversions import reader_for
from pyjava.jpype.objects import Instance, JString
from pyjava.jpype.primitives import PRIMITIVES, JChar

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
        return JArray(element)

    @staticmethod
    def of(array: Any, dtype: Any = None) -> Any:
        """A copy of a NumPy array or another buffer, with as many dimensions."""
        view = memoryview(array)
        element = dtype or PRIMITIVES.get(_FOR_FORMATS.get(view.format.lstrip("@=<>!"), ""))
        if element is None:
            raise TypeError(f"no Java type has the buffer's format {view.format!r}: give a dtype")
        return JArray(element, view.ndim)(array)  # type: ignore[operator]

    @property
    def _window(self) -> tuple[Any, range]:
        """The VM's storage, and the places in it that this array or slice shows."""
        if self._java is None:
            raise ValueError("the array is null")
        return self._java.data, range(len(self._java.data))

    def __len__(self) -> int:
        return len(self._window[1])

    length = property(__len__)

    def __getitem__(self, key: Any) -> Any:
        data, places = self._window
        if isinstance(key, slice):
            part: Any = object.__new__(view_of(facade_of(self._class), _Slice))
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
            data[places[index(key)]] = self._gate.run(Converter(self._class.component), value)  # type: ignore[arg-type]
            return
        places, items = places[key], self._gate.run(_items, self._class, value)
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
        return self._gate.run(lambda: wrap(_array_with(self._class, self._copy())))

    def _copy(self) -> Any:
        data, places = self._window
        return data[_as_slice(places)]


Sequence.register(JArray)


class _Slice:
    _window: Any = None

    @property
    def _java(self: Any) -> JavaObject:
        return self._gate.run(_array_with, self._class, self._copy())  # type: ignore[no-any-return]


class NumericArray(JArray):
    """An array of primitives, which shares its memory, or a rectangular array of such arrays, which is copied."""

    def __buffer__(self, flags: int = 0) -> memoryview:  # Python uses this from 3.12 on
        data, places = self._window
        if isinstance(data, list):
            return self._rows_as_buffer()
        view = memoryview(data)
        return (view.cast("?") if self._class.name == "[Z" else view)[_as_slice(places)]  # type: ignore[return-value]

    def _rows_as_buffer(self) -> memoryview:
        rows = [row.__buffer__() for row in self if row is not None]
        if len(rows) != len(self) or len({row.shape for row in rows}) != 1 or not rows[0].nbytes:
            raise BufferError("the Java array is not rectangular")
        content = memoryview(b"".join(row.tobytes() for row in rows))
        return content.cast(rows[0].format, (len(rows), *rows[0].shape))  # type: ignore[no-any-return]

    def __bytes__(self) -> bytes:
        return self.__buffer__().tobytes()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        import numpy  # only NumPy calls this

        try:
            return (numpy.array if copy else numpy.asarray)(self.__buffer__(), dtype)
        except BufferError:
            return numpy.array(list(self), dtype)


class TextArray(NumericArray):
    """A `byte[]` or a `char[]`, which also reads as text, and equals the same items."""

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
    if isinstance(source, Mapping | JClass) or not isinstance(source, Sized):
        raise TypeError(f"an array is made from a length or a sequence, not from {type(source).__name__}")
    view = _buffer_of(source)
    if not element.is_primitive:
        if view is not None and view.ndim > 1 and element.component:
            return [_array_with(element, _items(element, row)) for row in source]  # type: ignore[attr-defined]
        return list(map(Converter(element), source))  # type: ignore[call-overload]
    items = array(klass.allocator()(0).data.typecode)
    if view is None:
        is_text = element.descriptor == "C" and isinstance(source, str)
        units = memoryview(source.encode("utf-16-le", "surrogatepass")).cast("H") if is_text else None  # type: ignore[attr-defined]
        items.extend(units or map(Converter(element), source))  # type: ignore[call-overload]
    elif view.ndim != 1:
        raise TypeError(f"a buffer of {view.ndim} dimensions is incorrect for {klass.java_name}")
    elif _FOR_FORMATS.get(view.format.replace("B", "b")) == element.descriptor and view.itemsize == items.itemsize:
        items.frombytes(view.tobytes())
    else:
        cast = PRIMITIVES[element.descriptor]
        numbers = map(cast, source.tolist() if hasattr(source, "tolist") else view.tolist())
        items.extend(map(ord, numbers) if cast is JChar else numbers)
    return items


def _buffer_of(source: Any) -> memoryview | None:
    try:
        return None if isinstance(source, JArray) else memoryview(source)
    except (TypeError, ValueError):
        return None
