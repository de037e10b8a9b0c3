"""The baseline code of some methods of one class, and how the cache keeps it."""

from __future__ import annotations

import marshal
from typing import TYPE_CHECKING, NamedTuple

from pyjava.vm.tier2.runtime.convention import SITE_OFFSET_BITS
from pyjava.vm.tier2.runtime.loading import code_version

if TYPE_CHECKING:
    from pyjava.vm.cache.classes import ClassCache, ClassRecord
    from pyjava.vm.tier2.runtime.images import Linked

# A site's key has the offset of its instruction, as if the bytecode of all the part's methods stood in a row.
NO_SITE = (1 << SITE_OFFSET_BITS) - 1  # while a trap runs the rest of the method
SEEN_BEFORE = 1 << SITE_OFFSET_BITS  # in the key of a loop's poll, unless it is the frame's first

# What the code imports of its own class.
TABLE, SITES, MIRROR = "own_table", "own_sites", "own_mirror"
MULTI_ARRAY = "multianewarray"  # a use that only baseline code has: the number is the instruction's place in the row


class Part(NamedTuple):
    linked: Linked
    entries: dict[int, int | None]  # by method index: its place in the image, or None if it cannot be compiled
    starts: dict[int, int]  # by method index: where its bytecode starts in the row. Instructions have none.
    names: tuple[str, ...]  # the link name for each word of the table
    calls: bytes  # for each word, whether it is a link to call
    own_fields: tuple[tuple[int, int], ...]  # the words that need no linking, each with the index of its field


def parts_of(cache: ClassCache, record: ClassRecord) -> list[Part]:
    if stored := cache.get(record.code_key, is_expected=False):
        version, parts = marshal.loads(stored)
        if version == code_version():
            return list(map(Part._make, parts))
    return []


def keep_parts(cache: ClassCache, record: ClassRecord, parts: list[Part]) -> None:
    cache.put(record.code_key, marshal.dumps((code_version(), list(map(tuple, parts)))))
