"""Python's files as Java's streams, and the reverse. Text crosses as UTF-16, which is what Java's chars are."""

from __future__ import annotations

import codecs
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import IO, TYPE_CHECKING, Any

from pyjava.api.errors import VMClosed
from pyjava.api.kinds import describe
from pyjava.api.objects import JClass
from pyjava.api.results import facade_of
from pyjava.api.subclasses import extend
from pyjava.vm.classes.array_classes import array_class_of

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

_CHARS = f"utf-16-{sys.byteorder[0]}e"
_KEEP_SURROGATES = "surrogatepass"
_BUFFER = 1 << 16  # bytes; each crossing costs microseconds


class _OverFile:
    """The file stays its owner's: closing the Java stream leaves it open."""

    _class: Any

    def __init__(self, file: Any) -> None:
        self._file: Any = file

    @contextmanager
    def _using(self) -> Iterator[Any]:
        failure = facade_of(self._class.vm.classes.boot_class("java/io/IOException"))
        if self._file is None or getattr(self._file, "closed", False):
            raise failure("Stream closed")
        try:
            yield self._file
        except (OSError, UnicodeError) as error:
            raise failure(f"{type(error).__name__}: {error}") from None

    def _part(self, values: Any, offset: int, length: int | None) -> memoryview:
        length = len(values) if length is None else length
        objects = facade_of(self._class.vm.classes.boot_class("java/util/Objects"))
        objects.checkFromIndexSize(offset, length, len(objects.requireNonNull(values)))
        return values.buffer[offset : offset + length]  # type: ignore[no-any-return]

    def close(self) -> None:
        self._file = None


class _Source(_OverFile):
    _surplus = b""  # a character outside the BMP is two chars
    _width = 1

    def read(self, *arguments: Any) -> int:
        if not arguments:
            data = self._take(1)
            return int.from_bytes(data, sys.byteorder) if data else -1
        if not hasattr(arguments[0], "buffer") and arguments[0] is not None:  # a CharBuffer
            return super().read(*arguments)  # type: ignore[misc, no-any-return]
        room = self._part(*arguments) if len(arguments) == 3 else self._part(arguments[0], 0, None)
        data = self._take(len(room))
        room.cast("B")[: len(data)] = data
        return len(data) // self._width if data or not room else -1

    def _take(self, count: int) -> bytes:
        with self._using() as file:
            data = self._surplus or getattr(file, "read1", file.read)(count)  # which waits for no more than one
        data = data.encode(_CHARS, _KEEP_SURROGATES) if isinstance(data, str) else data
        self._surplus = data[count * self._width :]
        return data[: count * self._width]


class _TextSource(_Source):
    _width = 2


class _Sink(_OverFile):
    def write(self, values: Any, offset: int = 0, length: int | None = None) -> None:
        data = bytes([values & 0xFF]) if isinstance(values, int) else bytes(self._part(values, offset, length))
        with self._using() as file:
            while data:  # a raw file may take only a part
                written = file.write(data)
                data = data[written:] if isinstance(file, io.RawIOBase) else b""

    def flush(self) -> None:
        with self._using() as file:
            getattr(file, "flush", lambda: None)()

    def close(self) -> None:
        if self._file is not None and not getattr(self._file, "closed", False):
            self.flush()
        super().close()


class _TextSink(_Sink):
    def __init__(self, file: Any) -> None:
        super().__init__(file)
        self._decoder = codecs.getincrementaldecoder(_CHARS)(_KEEP_SURROGATES)  # a pair may come in two writes

    def write(self, values: Any, offset: int = 0, length: int | None = None) -> None:
        if isinstance(values, int | str):
            units = (values if isinstance(values, str) else chr(values & 0xFFFF)).encode(_CHARS, _KEEP_SURROGATES)
            data = units[2 * offset : None if length is None else 2 * (offset + length)]
        else:
            data = bytes(self._part(values, offset, length))
        with self._using() as file:
            file.write(self._decoder.decode(data))


_OVER_FILES = {
    "java/io/InputStream": _Source,
    "java/io/OutputStream": _Sink,
    "java/io/Reader": _TextSource,
    "java/io/Writer": _TextSink,
}


class _StreamClasses(dict[str, JClass]):
    def __init__(self, vm: Machine) -> None:
        super().__init__()


def stream_over(vm: Machine, class_name: str, file: Any) -> JavaObject:
    known = vm.state(_StreamClasses)
    if class_name not in known:
        bases = (_OVER_FILES[class_name], facade_of(vm.classes.boot_class(class_name)))
        known[class_name] = extend("PythonFile", bases, {"__module__": __name__})
    return known[class_name](file)._java  # type: ignore[no-any-return]


class _OverStream(io.RawIOBase):
    def __init__(self, stream: Any, is_input: bool, element: str) -> None:
        self._stream, self._is_input = stream, is_input
        array_class = stream._gate.run(array_class_of, stream._class.vm.classes.primitives[element])
        self._width = 2 if element == "C" else 1
        self._values = facade_of(array_class)(_BUFFER // self._width)
        self._bytes = self._values.buffer.cast("B")
        # By its signature, since a Python subclass may define only another overload.
        signature = f"read([{element}II)I" if is_input else f"write([{element}II)V"
        self._transfer = partial(stream._call, signature, self._values._java, 0)

    def readable(self) -> bool:
        return self._is_input

    def writable(self) -> bool:
        return not self._is_input

    def readinto(self, room: Any) -> int:
        size = max(self._transfer(min(len(room), _BUFFER) // self._width), 0) * self._width
        room[:size] = self._bytes[:size]
        return int(size)

    def write(self, data: Any) -> int:
        size = min(len(data), _BUFFER)
        self._bytes[:size] = data[:size]
        self._transfer(size // self._width)
        self._stream.flush()  # the buffer above does not pass `flush` on
        return size

    def close(self) -> None:
        if not self.closed:
            super().close()
            with suppress(VMClosed):  # which has closed all that it had open
                self._stream.close()


def as_file(stream: Any) -> IO[Any]:
    """A binary file over an InputStream or an OutputStream, or a text file over a Reader or a Writer.

    Closing the file closes the stream.
    """
    names = {each.name for each in stream._class.supertypes} if isinstance(type(stream), JClass) else set()
    adapter = next((each for name, each in _OVER_FILES.items() if name in names), None)
    if adapter is None:
        raise TypeError(f"as_file takes an InputStream, OutputStream, Reader or Writer, not {describe(stream)}")
    is_text = adapter in (_TextSource, _TextSink)
    raw = _OverStream(stream, issubclass(adapter, _Source), "C" if is_text else "B")
    file = io.BufferedReader(raw, _BUFFER) if raw.readable() else io.BufferedWriter(raw, _BUFFER)
    return io.TextIOWrapper(file, _CHARS, _KEEP_SURROGATES, newline="") if is_text else file
