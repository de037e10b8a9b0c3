"""What a shared library's file says of its names and its needs (the System V ABI, chapters 4 and 5)."""

from __future__ import annotations

import os
import struct
from collections.abc import Iterator
from contextlib import suppress
from mmap import ACCESS_COPY, mmap
from struct import Struct

from pyjava.vm.native.registers import IS_X86

_HEADER = Struct("<40xQ12xH")  # the offset and number of the section headers
_SECTION = Struct("<4xI16xQQI20x")  # type, offset, size, link
_DYNAMIC_ENTRY = Struct("<qQ")
_SYMBOL = Struct("<IBxH16x")  # name, binding and type, section
_RELOCATION = Struct("<Q4xI8x")  # offset, symbol
_RELOCATIONS, _DYNAMIC, _EMPTY, _SYMBOLS = 4, 6, 8, 11
_NEEDED, _SONAME, _RPATH, _RUNPATH = 1, 14, 15, 29
_WEAK, _UNIQUE = 2, 10
_INFO = 4  # where a symbol has its binding and type

_SHORTEST_HEADER = 52
_OWN_MACHINE = 62 if IS_X86 else 183
_MACHINES = {
    2: "Sparc 32", 3: "IA 32", 4: "M68k", 8: "MIPS", 15: "PARISC", 18: "Sparc 32", 20: "Power PC 32",
    21: "Power PC 64 LE", 22: "IBM System/390", 40: "ARM", 42: "SuperH", 43: "Sparc v9 64", 50: "IA 64", 62: "AMD 64",
    183: "AARCH64", 243: "RISCV64", 258: "LoongArch",
}  # fmt: skip


class Elf:
    """Unless it `is_library`, it has no names, and the dynamic linker says what is wrong with it.

    `data` may be changed, which leaves the file as it is.
    """

    def __init__(self, path: str) -> None:
        self.path, self.is_library = path, False
        self.file: object = None  # its device and inode
        self.needed: dict[str, int] = {}  # each with its offset in the file
        self.soname: dict[str, int] = {}  # likewise, at most one
        self.folders: list[str] = []  # where the dynamic linker looks first
        self._sections: list[tuple[int, ...]] = []
        with suppress(OSError, ValueError, OverflowError, struct.error), open(path, "rb") as file:
            self.data = mmap(file.fileno(), 0, access=ACCESS_COPY)
            self.file = (status := os.fstat(file.fileno())).st_dev, status.st_ino
            if self.data[:6] == b"\x7fELF\2\1":
                self.is_library = True
                first, count = _HEADER.unpack_from(self.data)
                sections = [_SECTION.unpack_from(self.data, first + at * _SECTION.size) for at in range(count)]
                ends = [offset + size for kind, offset, size, _ in sections if kind != _EMPTY]
                if max(ends, default=0) <= len(self.data) and all(link < count for *_, link in sections):
                    self._sections = sections
                self._read_dynamic_section()

    def _entries(self, kind: int, entry: Struct) -> Iterator[tuple[int, int, tuple[int, ...]]]:
        """Of the sections of a kind: each one's offset, that of the section that it refers to, and its fields."""
        for each, offset, size, link in self._sections:
            if each == kind:
                content = self.data[offset : offset + size]
                for number, fields in enumerate(entry.iter_unpack(content[: len(content) // entry.size * entry.size])):
                    yield offset + number * entry.size, self._sections[link][1], fields

    def text_at(self, offset: int) -> str:
        return os.fsdecode(self.data[offset : self.data.find(b"\0", min(offset, len(self.data)))])

    def _read_dynamic_section(self) -> None:
        origin = os.path.dirname(self.path)
        for _, strings, (tag, value) in self._entries(_DYNAMIC, _DYNAMIC_ENTRY):
            if tag in (_NEEDED, _SONAME):
                (self.needed if tag == _NEEDED else self.soname)[self.text_at(strings + value)] = strings + value
            elif tag in (_RPATH, _RUNPATH):
                folders = self.text_at(strings + value).split(":")
                self.folders += [each.replace("${ORIGIN}", origin).replace("$ORIGIN", origin) for each in folders]

    def mentions(self, prefix: str) -> bool:
        """Whether the name of a symbol may start so."""
        tables = [self._sections[link] for kind, _, _, link in self._sections if kind == _SYMBOLS]
        return any(os.fsencode(prefix) in self.data[offset : offset + size] for _, offset, size, _ in tables)

    def places_of_import(self, name: str) -> list[int]:
        """Where the library, once it is loaded, has the address of a function that it does not define."""
        symbols = enumerate(self._entries(_SYMBOLS, _SYMBOL)) if self.mentions(name) else ()
        wanted = {
            number for number, (_, at, (text, _, home)) in symbols if not home and self.text_at(at + text) == name
        }
        relocations = self._entries(_RELOCATIONS, _RELOCATION) if wanted else ()
        return [offset for _, _, (offset, symbol) in relocations if symbol in wanted]

    def unique_symbols(self) -> dict[str, int]:
        """g++ marks the statics of inline functions and templates so, and all libraries share those of one name."""
        symbols = self._entries(_SYMBOLS, _SYMBOL)
        return {self.text_at(at + name): offset for offset, at, (name, info, _) in symbols if info >> 4 == _UNIQUE}

    def unshare_symbols(self) -> None:
        for offset in self.unique_symbols().values():
            self.data[offset + _INFO] = _WEAK << 4 | self.data[offset + _INFO] & 0xF


def possible_cause(path: str) -> str:
    """What HotSpot adds to the dynamic linker's message."""
    try:
        with open(path, "rb") as file:
            header = file.read(_SHORTEST_HEADER)
    except OSError:
        return ""
    if len(header) < _SHORTEST_HEADER or header[5] not in (1, 2):
        return ""
    width, is_little_endian = header[4], header[5] == 1
    machine, platform = int.from_bytes(header[18:20], "little" if is_little_endian else "big"), _MACHINES[_OWN_MACHINE]
    if machine != _OWN_MACHINE:
        library = f"{_MACHINES[machine]} .so" if machine in _MACHINES else f"this .so (machine code={machine:#x})"
        cause = f"can't load {library} on a {platform} platform"
    elif not is_little_endian:
        cause = "endianness mismatch"
    elif width == 1:
        cause = "architecture word width mismatch, can't load 32-bit .so on a 64-bit platform"
    elif width != 2:
        cause = "invalid ELF file class"
    else:
        return ""
    return f" (Possible cause: {cause})"
