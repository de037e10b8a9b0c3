"""The deep conversion of Java objects to Python's own types."""

from __future__ import annotations

from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from pathlib import Path
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pyjava.api.kinds import MAX_NESTING
from pyjava.api.objects import JClass
from pyjava.api.primitives import MARKED_TYPES
from pyjava.api.protocols import JArray

_EPOCH = datetime.fromtimestamp(0, UTC)


def _date(value: Any) -> date:
    return date(value.getYear(), value.getMonthValue(), value.getDayOfMonth())


def _time(value: Any) -> time:
    return time(value.getHour(), value.getMinute(), value.getSecond(), value.getNano() // 1000)


def _offset(value: Any) -> timezone:
    return timezone(timedelta(seconds=value.getOffset().getTotalSeconds()))


def _date_time(value: Any) -> datetime:
    return datetime.combine(_date(value), _time(value))


def _with_offset(value: Any) -> datetime:
    return _date_time(value).replace(tzinfo=_offset(value))


def _zoned(value: Any) -> datetime:
    try:
        return _with_offset(value).astimezone(ZoneInfo(value.getZone().getId()))
    except ZoneInfoNotFoundError:  # such as "Z" or "+02:00"
        return _with_offset(value)


def _path(value: Any) -> Any:
    is_on_disk = value.getFileSystem().provider().getScheme() == "file"
    return Path(str(value)) if is_on_disk else value


# The first class or interface here that an object is an instance of decides.
_SCALARS: dict[str, Callable[[Any], Any]] = {
    "java/math/BigInteger": int,
    "java/math/BigDecimal": lambda value: Decimal(str(value)),
    "java/time/LocalDate": _date,
    "java/time/LocalTime": _time,
    "java/time/LocalDateTime": _date_time,
    "java/time/OffsetTime": lambda value: _time(value).replace(tzinfo=_offset(value)),
    "java/time/OffsetDateTime": _with_offset,
    "java/time/ZonedDateTime": _zoned,
    "java/time/Instant": lambda value: _EPOCH + timedelta(0, value.getEpochSecond(), value.getNano() // 1000),
    "java/time/Duration": lambda value: timedelta(0, value.getSeconds(), value.getNano() // 1000),
    "java/sql/Date": lambda value: _date(value.toLocalDate()),
    "java/sql/Time": lambda value: _time(value.toLocalTime()).replace(microsecond=value.getTime() % 1000 * 1000),
    "java/sql/Timestamp": lambda value: _date_time(value.toLocalDateTime()),
    "java/util/Date": lambda value: _EPOCH + timedelta(milliseconds=value.getTime()),
    "java/util/GregorianCalendar": lambda value: _zoned(value.toZonedDateTime()),
    "java/util/UUID": lambda value: UUID(str(value)),
    "java/io/File": lambda value: Path(str(value)),
    "java/nio/file/Path": _path,
    "java/lang/CharSequence": str,
    "java/lang/Boolean": lambda value: value.booleanValue(),
    "java/lang/Character": str,
    **{f"java/lang/{name}": int for name in ("Byte", "Short", "Integer", "Long")},
    **{f"java/lang/{name}": float for name in ("Float", "Double")},
    "[B": bytes,
}
_CONTAINERS: dict[str, type] = {
    "java/util/Map": dict,
    "java/util/Set": set,
    "java/util/Collection": list,
    "java/util/Map$Entry": tuple,
}


def to_python(value: Any) -> Any:
    """A copy in Python's own types, of containers with all that they hold. An object with no such type stays."""
    return _Copier().copy(value, 0, False)


class _Copier:
    def __init__(self) -> None:
        # A container that is reached twice is copied once. The original is kept so that its `id` stays its own.
        self.copies: dict[tuple[int, bool], tuple[object, Any]] = {}

    def copy(self, value: Any, depth: int, is_key: bool) -> Any:
        """A key, or an item of a set, must be hashable."""
        if type(value) in MARKED_TYPES:
            return next(plain(value) for plain in (int, float, str) if isinstance(value, plain))
        if not isinstance(type(value), JClass):
            is_container = type(value) in (dict, set, list, tuple)
            return self._container(value, value, type(value), depth, is_key) if is_container else value
        names = {each.name for each in value._class.supertypes}
        if scalar := next((convert for name, convert in _SCALARS.items() if name in names), None):
            return scalar(value)
        if "java/util/Optional" in names:
            return self._container([value.orElse(None)], value._java, tuple, depth, is_key)[0]
        sorts = [sort for name, sort in _CONTAINERS.items() if name in names] + [list] * isinstance(value, JArray)
        return self._container(value, value._java, sorts[0], depth, is_key) if sorts else value

    def _container(self, items: Any, original: object, sort: type, depth: int, is_key: bool) -> Any:
        if depth == MAX_NESTING:
            raise ValueError(f"a value contains itself, or is nested more than {MAX_NESTING} deep")
        if (key := (id(original), is_key)) not in self.copies:
            self.copies[key] = original, self._filled(items, sort, depth + 1, is_key)
        return self.copies[key][1]

    def _filled(self, items: Any, sort: type, depth: int, is_key: bool) -> Any:
        if sort is dict:
            copies = [(self.copy(key, depth, True), self.copy(each, depth, is_key)) for key, each in items.items()]
        else:
            copies = [self.copy(each, depth, is_key or sort is set) for each in items]
        filled = (tuple if sort in (list, tuple) else frozenset)(copies) if is_key else sort(copies)
        if len(filled) != len(copies):
            what = "keys of a map" if sort is dict else "items of a set"
            raise ValueError(f"two {what} differ in Java but are equal in Python, so one would be lost")
        return filled
