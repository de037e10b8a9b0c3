"""What jars and folders say of services, read by ourselves: provider files, `provides`, and who extends whom."""

from __future__ import annotations

import re
import struct
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from pyjava.diagnostics.explain.names import dotted
from pyjava.vm.classfile.model import CLASS, DOUBLE, LONG, METHOD_HANDLE, METHOD_TYPE, STRING, UTF8, ClassFileError
from pyjava.vm.classfile.parser import parse_class

if TYPE_CHECKING:
    from pyjava.diagnostics.explain.places import Place

_CLASS_NAME = re.compile(r"(?!\d)[\w$][\w$.]*")
_ENTRY_SIZES = {CLASS: 3, STRING: 3, METHOD_TYPE: 3, METHOD_HANDLE: 4, LONG: 9, DOUBLE: 9}  # the others have 5 bytes


def listed_in(place: Place, path: str) -> list[str]:
    """The class names in a provider file."""
    lines = (place.resource(path) or b"").decode("utf-8-sig", "replace").splitlines()
    return list(filter(_CLASS_NAME.fullmatch, dict.fromkeys(each.partition("#")[0].strip() for each in lines)))


def provides_of(place: Place) -> dict[str, list[str]] | None:
    """The providers in its module-info, by service (JVMS 4.7.25). None if it has none that can be read."""
    versioned = [each for each in place.entries if re.fullmatch(r"META-INF/versions/\d+/module-info\.class", each)]
    for data in filter(None, map(place.resource, ["module-info.class", *versioned])):
        with suppress(ClassFileError, LookupError, StopIteration):
            file = parse_class(data)
            words = iter(struct.unpack_from(f">{len(file.attributes['Module']) // 2}H", file.attributes["Module"])[3:])
            for fixed, has_list in ((3, False), (2, True), (2, True), (1, False)):  # requires, exports, opens, uses
                _table(words, fixed, has_list)
            rows = [[dotted(str(file.pool[index][1])) for index in row] for row in _table(words, 1, True)]
            return {service: providers for service, *providers in rows}
    return None


def _table(words: Iterator[int], fixed: int, has_list: bool) -> list[list[int]]:
    rows = []
    for _ in range(next(words)):
        row = [next(words) for _ in range(fixed)]
        rows.append(row + [next(words) for _ in range(next(words) if has_list else 0)])
    return rows


def direct_subtypes(places: Iterable[Place]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for place in places:
        for name in place.readers:
            with suppress(LookupError, struct.error):
                for supertype in _supertypes(place.read(name)):
                    found[supertype].append(name)
    return found


def _supertypes(data: bytes) -> list[str]:
    """This steps over the constant pool (JVMS 4.1). Parsing every class of a large application would take a minute."""
    count, at, starts = struct.unpack_from(">H", data, 8)[0], 10, [0]
    while len(starts) < count:
        tag = data[at]
        starts += (at, at) if tag in (LONG, DOUBLE) else (at,)
        at += 3 + (data[at + 1] << 8 | data[at + 2]) if tag == UTF8 else _ENTRY_SIZES.get(tag, 5)
    superclass, interface_count = struct.unpack_from(">HH", data, at + 4)
    names = []
    for index in filter(None, (superclass, *struct.unpack_from(f">{interface_count}H", data, at + 8))):
        start = starts[struct.unpack_from(">H", data, starts[index] + 1)[0]] + 3
        names.append(data[start : start + struct.unpack_from(">H", data, start - 2)[0]].decode(errors="replace"))
    return names
