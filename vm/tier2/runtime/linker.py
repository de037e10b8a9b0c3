"""From LLVM's ELF object to a `Linked` image, in which only the addresses of its imports remain to be filled in.

The relocations are those of position-independent code in the System V ABI for x86-64, and in ELF for the Arm 64-bit
Architecture. Calls to an import go through a stub, since it may be more than a jump away.
"""

from __future__ import annotations

from struct import Struct, pack, pack_into, unpack_from

from pyjava.vm.host.layout import WORD
from pyjava.vm.tier2.runtime.images import Linked

_HEADER = Struct("<18xH20xQ12xH")  # the machine, and the offset and number of the section headers
_SECTION = Struct("<4xIQ8xQQIIQ8x")  # type, flags, offset, size, link, info, alignment
_SYMBOL = Struct("<IBxHQ8x")  # name, binding and type, section, value
_RELOCATION = Struct("<QIIq")  # offset, type, symbol, addend
_SYMBOL_TABLE, _RELOCATIONS, _IS_LOADED, _GLOBAL = 2, 4, 2, 1
_X86_64 = 62

_ABSOLUTE = (1, 257)
_RELATIVE_32 = (2, 4, 9, 41, 42, 261)
_THROUGH_TABLE = (9, 41, 42, 311, 312)
_CALLS = (4, 282, 283)
_BRANCH_26, _PAGE_21 = (282, 283), (275, 311)
_LOW_12_SHIFTS = {277: 0, 278: 0, 284: 1, 285: 2, 286: 3, 299: 4, 312: 3}
_STUB_BYTES = 8


def link(object_code: bytes) -> Linked:
    return _Linker(object_code).link()


class _Linker:
    """The image has the loaded sections, then a stub for each import, and then the table of their addresses."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.machine, first, count = _HEADER.unpack_from(data)
        self.sections = [_SECTION.unpack_from(data, first + number * _SECTION.size) for number in range(count)]
        self.image = bytearray()
        self.starts: dict[int, int] = {}  # of the loaded sections, by number
        for number, (_, flags, offset, size, _, _, alignment) in enumerate(self.sections):
            if flags & _IS_LOADED:
                self.starts[number] = self._append(data[offset : offset + size], alignment)
        self.places: dict[int, int] = {}  # of the symbols that it defines, by number
        self.exports: dict[str, int] = {}
        self.imports: dict[int, str] = {}
        self._read_symbols()

    def _append(self, content: bytes, alignment: int) -> int:
        self.image += bytes(-len(self.image) % max(alignment, 1)) + content
        return len(self.image) - len(content)

    def _read_symbols(self) -> None:
        _, _, offset, size, strings, _, _ = next(each for each in self.sections if each[0] == _SYMBOL_TABLE)
        for number, (at, kind, section, value) in enumerate(_SYMBOL.iter_unpack(self.data[offset : offset + size])):
            at += self.sections[strings][2]
            name = self.data[at : self.data.index(0, at)].decode()
            if section in self.starts:
                self.places[number] = self.starts[section] + value
                if kind >> 4 == _GLOBAL:
                    self.exports[name] = self.places[number]
            elif name and not section:
                self.imports[number] = name

    def link(self) -> Linked:
        positions = {symbol: position for position, symbol in enumerate(self.imports)}
        stubs = self._append(bytes(_STUB_BYTES * len(positions)), _STUB_BYTES)
        table = len(self.image)
        for position in positions.values():
            self._write_stub(stubs + position * _STUB_BYTES, table + position * WORD)
        pointers = []
        for kind, _, offset, size, _, section, _ in self.sections:
            if kind != _RELOCATIONS or section not in self.starts:
                continue
            for at, how, symbol, addend in _RELOCATION.iter_unpack(self.data[offset : offset + size]):
                at += self.starts[section]
                if how in _ABSOLUTE:
                    pointers.append((at, positions.get(symbol), self.places.get(symbol, 0) + addend))
                elif how in _THROUGH_TABLE:
                    self._relocate(how, at, table + positions[symbol] * WORD + addend)
                elif how in _CALLS and symbol in positions:
                    self._relocate(how, at, stubs + positions[symbol] * _STUB_BYTES + addend)
                else:
                    self._relocate(how, at, self.places[symbol] + addend)
        return bytes(self.image), list(self.imports.values()), pointers, self.exports

    def _write_stub(self, at: int, entry: int) -> None:
        if self.machine == _X86_64:  # jmp *entry(%rip)
            stub = pack("<2si2s", b"\xff\x25", entry - at - 6, b"\xcc\xcc")
        else:  # ldr x16, entry; br x16
            stub = pack("<II", 0x58000010 | (entry - at) // 4 << 5, 0xD61F0200)
        self.image[at : at + _STUB_BYTES] = stub

    def _relocate(self, how: int, at: int, target: int) -> None:
        if how in _RELATIVE_32:
            pack_into("<i", self.image, at, target - at)
            return
        if how in _BRANCH_26:
            bits = (target - at) // 4 & 0x3FFFFFF
        elif how in _PAGE_21:  # the image starts a page
            pages = (target >> 12) - (at >> 12)
            bits = (pages & 3) << 29 | (pages >> 2 & 0x7FFFF) << 5
        elif how in _LOW_12_SHIFTS:
            bits = (target & 0xFFF) >> _LOW_12_SHIFTS[how] << 10
        else:
            raise NotImplementedError(f"relocation {how} of machine {self.machine}")
        pack_into("<I", self.image, at, unpack_from("<I", self.image, at)[0] | bits)
