"""Reading a jar as HotSpot and its launcher do. The format is that of PKWARE's APPNOTE.TXT, section 4.3.

`zipfile` refuses much that they never look at: checksums, versions, flags, extra fields and the names in local headers.
"""

from __future__ import annotations

import os
import zlib
from collections.abc import Callable, Iterator
from struct import Struct
from typing import BinaryIO, NamedTuple

# Each record has its signature, and then only the fields that are used.
_LOCAL, _LOCAL_MARK = Struct("<4s22xHH"), b"PK\3\4"  # the lengths of the name and the extra field
_CENTRAL, _CENTRAL_MARK = Struct("<4s6xH8xIIHHH8xI"), b"PK\1\2"  # method, two sizes, three lengths, offset
_END, _END_MARK = Struct("<4s8xIIH"), b"PK\5\6"  # the directory's size and offset, the comment's length
_END64, _END64_MARK = Struct("<4s36xQQ"), b"PK\6\6"  # the directory's size and offset
_LOCATOR, _LOCATOR_MARK = Struct("<4s4xQ4x"), b"PK\6\7"  # the offset of the record above
_EXTRA = Struct("<HH")  # a field's kind and length

_MAX_COMMENT = 0xFFFF
_ZIP64_FIELD, _IN_ZIP64_FIELD = 1, 0xFFFFFFFF
_STORED, _DEFLATED = 0, 8


class BadZip(ValueError):
    pass


class ZipEntry(NamedTuple):
    method: int
    size: int
    packed_size: int
    offset: int


class ZipArchive:
    """It reads with `read_at(count, position)`. Anything may come before the archive, such as a script."""

    def __init__(self, read_at: Callable[[int, int], bytes], length: int) -> None:
        self._read_at, self._length = read_at, length
        start = max(0, self._length - _END.size - _MAX_COMMENT)
        tail = self._bytes_at(start, self._length - start)
        at = len(tail) - _END.size + 1
        while at > 0 and (at := tail.rfind(_END_MARK, 0, at + len(_END_MARK) - 1)) >= 0:
            _, size, offset, comment_length = _END.unpack_from(tail, at)
            self.is_padded = len(tail) - at - _END.size not in (0, comment_length)
            if any(self._take_directory(*each) for each in self._directories(start + at, size, offset)):
                return
        raise BadZip("it has no central directory")

    def entries(self) -> Iterator[tuple[str, ZipEntry]]:
        directory, at = self._bytes_at(self._start, self._size), 0
        while directory.startswith(_CENTRAL_MARK, at) and at + _CENTRAL.size <= len(directory):
            _, method, packed_size, size, *lengths, offset = _CENTRAL.unpack_from(directory, at)
            name_at = at + _CENTRAL.size
            extra_at, at = name_at + lengths[0], name_at + sum(lengths)
            numbers = [size, packed_size, offset]
            if _IN_ZIP64_FIELD in numbers:
                numbers = _widened(numbers, directory[extra_at : extra_at + lengths[1]])
            yield directory[name_at:extra_at].decode(errors="surrogateescape"), ZipEntry(method, *numbers)

    def read(self, entry: ZipEntry, limit: int) -> bytes:
        """The contents, or the first `limit` bytes of them."""
        at, size = self._base + entry.offset, min(entry.size, limit)
        lengths = self._record_at(at, _LOCAL, _LOCAL_MARK)
        if lengths is None or entry.method not in (_STORED, _DEFLATED):
            raise BadZip("an entry has no header, or an unknown method")
        packed = self._bytes_at(at + _LOCAL.size + sum(lengths), entry.packed_size)
        try:
            is_stored = entry.method == _STORED or not size
            return packed[:size] if is_stored else zlib.decompressobj(-zlib.MAX_WBITS).decompress(packed, size)
        except zlib.error as error:
            raise BadZip(error) from None

    def _directories(self, end: int, size: int, offset: int) -> Iterator[tuple[int, int, int]]:
        """Where the directory may end, with its size and its stated offset: by Zip64's record, or by the plain one."""
        if locator := self._record_at(end - _LOCATOR.size, _LOCATOR, _LOCATOR_MARK):
            for at in (end - _LOCATOR.size - _END64.size, locator[0]):
                if record := self._record_at(at, _END64, _END64_MARK):
                    yield at, record[0], record[1]
        yield end, size, offset

    def _take_directory(self, end: int, size: int, offset: int) -> bool:
        """False if none is there: the signature of an end may also be part of a comment."""
        self._start, self._size, self._base = end - size, size, end - size - offset
        return self._record_at(self._start, _CENTRAL, _CENTRAL_MARK) is not None if size else not self.is_padded

    def _record_at(self, at: int, layout: Struct, mark: bytes) -> tuple[int, ...] | None:
        record = self._bytes_at(at, layout.size)
        return layout.unpack(record)[1:] if len(record) == layout.size and record.startswith(mark) else None

    def _bytes_at(self, at: int, count: int) -> bytes:
        return self._read_at(min(count, self._length - at), at) if 0 <= at <= self._length else b""


def archive_in_file(file: BinaryIO) -> ZipArchive:
    """Threads may share it. The caller closes the file."""
    return ZipArchive(lambda count, at: os.pread(file.fileno(), count, at), os.fstat(file.fileno()).st_size)


def archive_in_bytes(content: bytes) -> ZipArchive:
    return ZipArchive(lambda count, at: content[at : at + count], len(content))


def _widened(numbers: list[int], extra: bytes) -> list[int]:
    """Zip64's extra field has those of the numbers that did not fit, in this order."""
    at = 0
    while at + _EXTRA.size <= len(extra):
        kind, length = _EXTRA.unpack_from(extra, at)
        at += _EXTRA.size
        if kind == _ZIP64_FIELD:
            wide = (int.from_bytes(extra[each : each + 8], "little") for each in range(at, at + length, 8))
            return [next(wide, each) if each == _IN_ZIP64_FIELD else each for each in numbers]
        at += length
    return numbers
