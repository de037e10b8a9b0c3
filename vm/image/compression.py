"""The two ways in which jlink compresses a resource: `zip` and `compact-cp` (string sharing)."""

from __future__ import annotations

import struct
import zlib
from collections.abc import Callable, Iterator
from io import BytesIO

StringTable = Callable[[int], bytes]

# Magic, compressed size, original size, offset of the method's name, and five bytes that no reader needs.
_HEADER = struct.Struct("=IQQI5x")
_MAGIC = struct.pack("=I", 0xCAFEFAFA)

# Constant pool tags. String sharing adds two, which stand for a Utf8 entry kept in the image's string table.
_UTF8, _SHARED_STRING, _SHARED_DESCRIPTOR = 1, 23, 25
_ENTRY_SIZES = {3: 4, 4: 4, 5: 8, 6: 8, 7: 2, 8: 2, 9: 4, 10: 4, 11: 4, 12: 4, 15: 3, 16: 2, 17: 4, 18: 4, 19: 2, 20: 2}


def decompress(data: bytes, strings: StringTable) -> bytes:
    """Undo each layer of compression. Damaged data raises ValueError."""
    try:
        while data.startswith(_MAGIC):
            method = strings(_HEADER.unpack_from(data)[3])
            if method == b"zip":
                data = zlib.decompress(data[_HEADER.size :])
            elif method == b"compact-cp":
                data = _restore_shared_strings(BytesIO(data[_HEADER.size :]), strings)
            else:
                raise ValueError(f"unknown compression {method!r}")
    except (zlib.error, struct.error, LookupError) as error:
        raise ValueError("damaged compressed data") from error
    return data


def _restore_shared_strings(stream: BytesIO, strings: StringTable) -> bytes:
    restored = bytearray(stream.read(10))  # the magic, the version and the size of the constant pool
    slots_left = int.from_bytes(restored[8:]) - 1
    while slots_left > 0:
        tag = stream.read(1)[0]
        if tag in _ENTRY_SIZES:
            restored.append(tag)
            restored += stream.read(_ENTRY_SIZES[tag])
            slots_left -= 2 if _ENTRY_SIZES[tag] == 8 else 1
        else:
            text = _read_text(tag, stream, strings)
            restored += struct.pack(">BH", _UTF8, len(text)) + text
            slots_left -= 1
    return bytes(restored) + stream.read()


def _read_text(tag: int, stream: BytesIO, strings: StringTable) -> bytes:
    if tag == _UTF8:
        return stream.read(int.from_bytes(stream.read(2)))
    if tag == _SHARED_STRING:
        return strings(_read_number(stream))
    if tag != _SHARED_DESCRIPTOR:
        raise ValueError(f"unknown constant pool tag {tag}")
    # The descriptor has its class names cut out. Each follows as a package and a simple name.
    start, *rest = strings(_read_number(stream)).split(b"L")
    names = [strings(offset) for offset in _read_numbers(stream.read(_read_number(stream)))]
    return start + b"".join(
        b"L" + (package + b"/" if package else b"") + name + following
        for package, name, following in zip(names[::2], names[1::2], rest, strict=True)
    )


def _read_number(stream: BytesIO) -> int:
    """A set top bit announces a short form, whose size in bytes is in the next two bits."""
    first = stream.read(1)[0]
    size, top = (first >> 5 & 3, first & 0x1F) if first & 0x80 else (4, first)
    return int.from_bytes(bytes([top]) + stream.read(max(size - 1, 0)))


def _read_numbers(data: bytes) -> Iterator[int]:
    stream = BytesIO(data)
    while stream.tell() < len(data):
        yield _read_number(stream)
