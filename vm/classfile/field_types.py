"""Field types for construct that compile to plain tuples and lists.

construct's own `Struct`, `Array` and `Prefixed` build a context dictionary per structure, which makes parsing six
times slower, and their compiled forms accept truncated input. These types only exist in compiled form: each
`_emitparse` returns a Python expression that reads one value from the stream `io`.
"""

from __future__ import annotations

import struct
from collections.abc import Callable
from functools import cache
from io import BytesIO
from itertools import groupby
from typing import Any

from construct import Construct, FormatField, Renamed


class UnknownTagError(Exception):
    """A `TaggedTable` met a tag that it does not list. The argument is the tag."""


def _unnamed(field: Construct) -> Construct:
    return _unnamed(field.subcon) if isinstance(field, Renamed) else field


def _is_number(field: Construct) -> bool:
    return isinstance(field, FormatField)


def _emit_struct(code: Any, numbers: list[Construct]) -> tuple[str, int]:
    """Declare one `struct.Struct` for adjacent numbers, and return its name and size."""
    letters = "".join(number.fmtstr[1:] for number in numbers)
    code.append(f"numbers_{letters} = struct.Struct('>{letters}')")
    return f"numbers_{letters}", struct.calcsize(f">{letters}")


class _CompiledField(Construct):  # type: ignore[misc]  # construct has no type annotations
    pass


class Row(_CompiledField):
    """Fields in sequence, as a tuple."""

    def __init__(self, *fields: Construct) -> None:
        super().__init__()
        self.fields = [_unnamed(field) for field in fields]

    def _emitparse(self, code: Any, *leading: str) -> str:
        parts = list(leading)
        for are_numbers, run in groupby(self.fields, _is_number):
            if are_numbers:
                name, size = _emit_struct(code, list(run))
                parts.append(f"*{name}.unpack(io.read({size}))")
            else:
                parts.extend(field._compileparse(code) for field in run)
        if len(parts) == 1 and parts[0].startswith("*"):
            return parts[0][1:]
        return f"({', '.join(parts)},)"


class Blob(_CompiledField):
    """A count, then that many items of `item_size` bytes, left raw."""

    def __init__(self, count: Construct, item_size: int = 1) -> None:
        super().__init__()
        self.count = _unnamed(count)
        self.item_size = item_size

    def _emitparse(self, code: Any) -> str:
        code.append("""
            def read_exactly(io, size):
                data = io.read(size)
                if len(data) != size:
                    raise struct.error("truncated")
                return data
        """)
        scale = f" * {self.item_size}" if self.item_size != 1 else ""
        return f"read_exactly(io, {self.count._compileparse(code)}{scale})"


class Table(_CompiledField):
    """A count, then that many items, as a list."""

    def __init__(self, count: Construct, item: Construct) -> None:
        super().__init__()
        self.count = _unnamed(count)
        self.item = _unnamed(item)

    def _emitparse(self, code: Any) -> str:
        if isinstance(self.item, Row) and all(map(_is_number, self.item.fields)):
            name, size = _emit_struct(code, self.item.fields)
            return f"[*{name}.iter_unpack({Blob(self.count, size)._emitparse(code)})]"
        return f"[{self.item._compileparse(code)} for _ in range({self.count._compileparse(code)})]"


class TaggedTable(_CompiledField):
    """A count of slots, then rows that each start with a tag, as a list of `(tag, *row)`.

    Slot 0 and the slot after a row whose tag is in `two_slots` are absent from the input, and hold `(0,)`.
    """

    def __init__(self, count: Construct, rows: dict[int, Row], two_slots: tuple[int, ...]) -> None:
        super().__init__()
        self.count = _unnamed(count)
        self.rows = rows
        self.two_slots = two_slots

    def _emitparse(self, code: Any) -> str:
        name = f"tagged_table_{code.allocateId()}"
        lines = [
            f"def {name}(io):",
            "    table = [(0,)]",
            f"    slots = iter(range(1, {self.count._compileparse(code)}))",
            "    for _ in slots:",
            "        tag = io.read(1)",
        ]
        for position, (tag, row) in enumerate(self.rows.items()):
            lines.append(f"        {'elif' if position else 'if'} tag == {bytes([tag])!r}:")
            lines.append(f"            table.append({row._emitparse(code, str(tag))})")
            if tag in self.two_slots:
                lines.append("            if next(slots, None): table.append((0,))")
        code.append(f"from {__name__} import UnknownTagError")
        lines.append("        else: raise UnknownTagError(*struct.unpack('B', tag))")
        lines.append("    return table")
        code.append("\n".join(lines))
        return f"{name}(io)"


@cache
def reader(structure: Construct) -> Callable[[BytesIO, None], Any]:
    """Compile a structure, at its first use. The result raises `struct.error` where its input ends too soon."""
    parse: Callable[[BytesIO, None], Any] = structure.compile().parsefunc
    return parse


def read(structure: Construct, stream: BytesIO) -> Any:
    return reader(structure)(stream, None)
