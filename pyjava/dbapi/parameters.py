"""What a program may pass as parameters, reduced to a few of Python's own types."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Mapping, Set
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from typing import Any
from uuid import UUID

from pyjava.api.kinds import MAX_NESTING
from pyjava.api.objects import JObject
from pyjava.dbapi.errors import DataError, ProgrammingError

_PLAIN = frozenset([type(None), bool, int, float, str, bytes, Decimal, date, timedelta, UUID])


def plain_row(parameters: Any) -> list[Any]:
    if parameters is None:
        return []
    if not isinstance(parameters, Iterable) or isinstance(parameters, str | bytes | bytearray | Mapping | Set):
        raise ProgrammingError(f"parameters are a sequence with a value for each ?, not {type(parameters).__name__}")
    return [value if type(value) in _PLAIN else plain(value) for value in parameters]


def plain(value: Any, depth: int = 0) -> Any:
    """One of `_PLAIN`, a time or datetime with a fixed offset or none, a Java object, or a list of these."""
    if type(value) in _PLAIN or isinstance(value, JObject):
        return value
    # Their values can exist only if the program has imported them.
    numpy, pandas = sys.modules.get("numpy"), sys.modules.get("pandas")
    if pandas and (value is pandas.NA or value is pandas.NaT):
        return None
    if numpy and isinstance(value, numpy.generic):
        return _from_numpy(value)
    if numpy and isinstance(value, numpy.ndarray):
        value = list(value) if value.ndim else value[()]
        return plain(value, depth)
    match value:
        case datetime():
            return datetime.combine(value.date(), value.time(), _fixed_zone(value))
        case time():
            return value.replace(tzinfo=_fixed_zone(value))
        case date():
            return date(value.year, value.month, value.day)
        case timedelta():
            return timedelta(value.days, value.seconds, value.microseconds)
        case str():
            return str.__str__(value)  # of an Enum, `str` may give the name
        case bytes() | bytearray() | memoryview():
            return bytes(value)
        case int():
            return int(value)
        case float():
            return float(value)
        case Decimal():
            return Decimal(value)
        case UUID():
            return UUID(int=value.int)
        case list() | tuple():
            if depth == MAX_NESTING:
                raise DataError(f"a parameter contains itself, or is nested more than {MAX_NESTING} deep")
            return [plain(item, depth + 1) for item in value]
    raise ProgrammingError(f"a {type(value).__name__} cannot be a parameter")


def _from_numpy(scalar: Any) -> Any:
    kind = scalar.dtype.kind
    if kind in "Mm" and type(scalar.item()) is int:  # its unit is one that Python's types lack
        scalar = scalar.astype(f"{kind}8[us]")
        if type(scalar.item()) is int:
            raise DataError(f"{scalar} is out of the range of Python's dates")
    return float(scalar) if kind == "f" else plain(scalar.item())


def _fixed_zone(value: datetime | time) -> timezone | None:
    offset = value.utcoffset()
    if offset is None and value.tzinfo is not None:
        raise DataError(f"{value!r} has a time zone, but no offset from UTC")
    return None if offset is None else timezone(offset)


def leaves(items: list[Any]) -> Iterator[Any]:
    """All that nested lists hold, except None."""
    for item in items:
        if isinstance(item, list):
            yield from leaves(item)
        elif item is not None:
            yield item
