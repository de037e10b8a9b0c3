"""A reader for `lib/modules`, the jimage that holds a Java home's classes and resources.

The file is a header, a perfect hash table (redirects, then offsets of locations), the locations, a string table,
and the contents. A resource is named `/module/parent/base.extension`. Numbers are in the machine's byte order.
"""

from __future__ import annotations

import mmap
import os
import struct
from collections.abc import Iterator
from zlib import crc32

from pyjava.vm.image.errors import JavaHomeError

_HEADER = struct.Struct("=7I")  # magic, version, flags, resource count, table length, locations size, strings size
_MAGIC = 0xCAFEDADA
_VERSION = 0x0001_0000
_WORD = struct.Struct("=i")
_HASH_MULTIPLIER = 0x01000193
_CHUNK = 1 << 20

# The attributes of a location.
_END, _MODULE, _PARENT, _BASE, _EXTENSION, _OFFSET, _COMPRESSED_SIZE, _SIZE = range(8)
Location = list[int]

# These two trees list the image's directories; they are not modules.
_DIRECTORY_TREES = (b"", b"modules", b"packages")


def _hash(name: bytes, seed: int) -> int:
    for byte in name:
        seed = (seed * _HASH_MULTIPLIER ^ byte) & 0x7FFFFFFF
    return seed


class JImage:
    """An open image. Damage raises JavaHomeError, when the file is opened or when the damaged part is read."""

    def __init__(self, path: str) -> None:
        self.path = path
        try:
            with open(path, "rb") as file:
                status = os.fstat(file.fileno())
                self.size, self.modified = status.st_size, int(status.st_mtime)  # archives keep only the seconds
                if self.size < _HEADER.size:
                    raise self._damaged("it is too short")
                # Never written to, but ctypes only tells the address of a writable mapping.
                self._map = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
        except OSError as error:
            raise JavaHomeError(f"cannot read the class library {path}: {error.strerror}") from None
        magic, version, _, _, self._table_length, locations_size, strings_size = _HEADER.unpack_from(self._map)
        self._offsets = _HEADER.size + 4 * self._table_length
        self._locations = self._offsets + 4 * self._table_length
        self._strings = self._locations + locations_size
        self._contents = self._strings + strings_size
        self._package_modules: dict[str, str | None] = {}
        if magic != _MAGIC or version != _VERSION or not self._table_length or self._contents > self.size:
            self.close()
            raise self._damaged("it is not a whole jimage of version 1.0")

    def close(self) -> None:
        self._map.close()

    def checksum(self, is_whole: bool) -> int:
        """Of all of the file, or else of the table of locations, which has each resource's size."""
        if not is_whole:
            return crc32(self._map[self._locations : self._strings])
        result = 0
        for start in range(0, self.size, _CHUNK):
            result = crc32(self._map[start : start + _CHUNK], result)
            self._map.madvise(mmap.MADV_DONTNEED, start, min(_CHUNK, self.size - start))  # or all would stay resident
        return result

    @property
    def address(self) -> int:
        """Where the file is mapped in this process, until it is closed."""
        import ctypes

        return ctypes.addressof(ctypes.c_char.from_buffer(self._map))

    def read(self, module: str, path: str) -> bytes | None:
        """The contents of a resource, such as `java/lang/Object.class` in `java.base`."""
        location = self._find(f"/{module}/{path}")
        return None if location is None else self._contents_of(location)

    def module_of(self, package: str) -> str | None:
        """The module with the classes of a package, such as `java/lang`."""
        if package not in self._package_modules:
            self._package_modules[package] = self._find_module(package)
        return self._package_modules[package]

    def modules(self) -> list[str]:
        names = {self._string(offset) for offset in {location[_MODULE] for location in self._all_locations()}}
        return sorted(name.decode() for name in names if name not in _DIRECTORY_TREES)

    def class_names(self, module: str) -> Iterator[str]:
        """The internal names of a module's classes, in no particular order and without `module-info`."""
        prefix = f"/{module}/".encode()
        for location in self._all_locations():
            name = self._name_of(location)
            if name.startswith(prefix) and name.endswith(b".class") and location[_PARENT]:
                yield name[len(prefix) : -len(".class")].decode()

    def _find_module(self, package: str) -> str | None:
        listing = None if "." in package else self.read("packages", package.replace("/", "."))
        for is_empty, module in struct.iter_unpack("=II", listing or b""):
            if not is_empty:
                return self._string(module).decode()
        return None

    def _find(self, text: str) -> Location | None:
        name = text.encode("utf-8", "surrogatepass")
        slot = _hash(name, _HASH_MULTIPLIER) % self._table_length
        (redirect,) = _WORD.unpack_from(self._map, _HEADER.size + 4 * slot)
        if redirect == 0:
            return None
        location = self._location(-1 - redirect if redirect < 0 else _hash(name, redirect) % self._table_length)
        return location if self._name_of(location) == name else None

    def _all_locations(self) -> Iterator[Location]:
        return map(self._location, range(self._table_length))

    def _location(self, index: int) -> Location:
        """Each attribute is a byte with its kind and size, then its big-endian value."""
        data = self._map
        location = [0] * 8
        try:
            position = self._locations + _WORD.unpack_from(data, self._offsets + 4 * index)[0]
            while (head := data[position]) >> 3 != _END:
                end = position + 2 + (head & 7)
                location[head >> 3] = int.from_bytes(data[position + 1 : end])
                position = end
        except (IndexError, struct.error):
            raise self._damaged("its index is unreadable") from None
        return location

    def _string(self, offset: int) -> bytes:
        start = self._strings + offset
        if start >= self._contents:
            raise self._damaged("its index is unreadable")
        return self._map[start : self._map.find(b"\0", start)]

    def _name_of(self, location: Location) -> bytes:
        module, parent, base, extension = map(self._string, location[_MODULE : _EXTENSION + 1])
        return (module and b"/%b/" % module) + (parent and parent + b"/") + base + (extension and b"." + extension)

    def _contents_of(self, location: Location) -> bytes:
        start = self._contents + location[_OFFSET]
        end = start + (location[_COMPRESSED_SIZE] or location[_SIZE])
        if end > self.size:
            raise self._damaged("it is cut short")
        data = self._map[start:end]
        if not location[_COMPRESSED_SIZE]:
            return data
        from pyjava.vm.image.compression import decompress

        try:
            return decompress(data, self._string)
        except ValueError as error:
            raise self._damaged(f"{error} in {self._name_of(location).decode(errors='replace')}") from None

    def _damaged(self, reason: str) -> JavaHomeError:
        return JavaHomeError(f"the class library {self.path} is damaged: {reason}")
