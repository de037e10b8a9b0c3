"""A constant pool as the cache keeps it. A run looks at few of its entries, so each is unpacked at its first use."""

from __future__ import annotations

import marshal
from array import array
from collections.abc import Iterator, Sequence
from itertools import accumulate

from pyjava.vm.classfile.model import PoolEntry

_MAX_BYTES = 1 << 20


class PackedPool(dict[int, PoolEntry]):
    """It serves as a tuple of the entries. It is a dict so that a second look at one runs no Python code."""

    __slots__ = ("_starts", "packed")

    def __init__(self, packed: tuple[bytes, bytes]) -> None:
        self.packed = packed
        self._starts = memoryview(packed[0]).cast("I")

    def __missing__(self, index: int) -> PoolEntry:
        entry: PoolEntry = marshal.loads(self.packed[1][self._starts[index] : self._starts[index + 1]])
        self[index] = entry
        return entry

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __iter__(self) -> Iterator[PoolEntry]:  # type: ignore[override]
        return map(self.__getitem__, range(len(self)))


def pack_pool(pool: Sequence[PoolEntry] | PackedPool) -> tuple[bytes, bytes] | None:
    """None for a pool whose entries share so much text that they would take far more room apart."""
    if isinstance(pool, PackedPool):
        return pool.packed
    parts, room = [], _MAX_BYTES
    for entry in pool:
        parts.append(part := marshal.dumps(entry))
        if (room := room - len(part)) < 0:
            return None
    return array("I", accumulate(map(len, parts), initial=0)).tobytes(), b"".join(parts)
