"""Python's dates, times, durations and UUIDs as Java's. `plain_values` has the way back."""

from __future__ import annotations

from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from typing import TYPE_CHECKING, Any
from uuid import UUID

from pyjava.api.lookup import find_class
from pyjava.api.results import facade_of

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

Java = Callable[[str], Any]  # gives a class by its name
Maker = Callable[[Java, Any], Any]


def _nanoseconds(value: datetime | time) -> int:
    return value.microsecond * 1000 + int(getattr(value, "nanosecond", 0))  # pandas counts these too


def _date(java: Java, value: date) -> Any:
    return java("java.time.LocalDate").of(value.year, value.month, value.day)


def _time(java: Java, value: datetime | time) -> Any:
    return java("java.time.LocalTime").of(value.hour, value.minute, value.second, _nanoseconds(value))


def _date_time(java: Java, value: datetime) -> Any:
    return _date(java, value).atTime(_time(java, value))


def _offset(java: Java, value: Any) -> Any:
    return java("java.time.ZoneOffset").ofTotalSeconds(round(value.utcoffset().total_seconds()))


def _with_offset(java: Java, value: datetime) -> Any:
    return _date_time(java, value).atOffset(_offset(java, value))


def _zoned(java: Java, value: datetime) -> Any:
    name = getattr(value.tzinfo, "key", None)
    zone = java("java.time.ZoneId").of(name) if name else _offset(java, value)
    return _with_offset(java, value).atZoneSameInstant(zone)


def _instant(java: Java, value: datetime) -> Any:
    return _with_offset(java, value).toInstant()


def _local_instant(java: Java, value: date) -> Any:
    local = _date_time(java, value) if isinstance(value, datetime) else _date(java, value).atStartOfDay()
    return local.atZone(java("java.time.ZoneId").systemDefault()).toInstant()


def _sql_time(java: Java, value: time) -> Any:
    whole_seconds = java("java.sql.Time").valueOf(_time(java, value))
    return java("java.sql.Time")(whole_seconds.getTime() + value.microsecond // 1000)


def _duration(java: Java, value: timedelta) -> Any:
    nanoseconds = value.microseconds * 1000 + getattr(value, "nanoseconds", 0)
    return java("java.time.Duration").ofSeconds(value.days * 86_400 + value.seconds, nanoseconds)


def _uuid(java: Java, value: UUID) -> Any:
    return java("java.util.UUID")(*[int.from_bytes(half, signed=True) for half in (value.bytes[:8], value.bytes[8:])])


def _through(class_name: str, factory: str, make: Maker) -> dict[str, Maker]:
    return {class_name: lambda java, value: getattr(java(class_name), factory)(make(java, value))}


_OF_A_MOMENT: dict[str, Maker] = {
    "java.time.Instant": _instant,
    **_through("java.sql.Timestamp", "from_", _instant),
    **_through("java.util.Date", "from_", _instant),
}
# For each sort of value, the classes that it can become, the nearest first.
MAKERS: dict[str, dict[str, Maker]] = {
    "date": {
        "java.time.LocalDate": _date,
        **_through("java.sql.Date", "valueOf", _date),
        **_through("java.util.Date", "from_", _local_instant),
    },
    "time": {"java.time.LocalTime": _time, "java.sql.Time": _sql_time},
    "aware time": {"java.time.OffsetTime": lambda java, value: _time(java, value).atOffset(_offset(java, value))},
    "datetime": {
        "java.time.LocalDateTime": _date_time,
        **_through("java.sql.Timestamp", "valueOf", _date_time),
        **_through("java.util.Date", "from_", _local_instant),
    },
    "aware datetime": {"java.time.OffsetDateTime": _with_offset, "java.time.ZonedDateTime": _zoned, **_OF_A_MOMENT},
    "zoned datetime": {"java.time.ZonedDateTime": _zoned, "java.time.OffsetDateTime": _with_offset, **_OF_A_MOMENT},
    "duration": {"java.time.Duration": _duration},
    "uuid": {"java.util.UUID": _uuid},
}


def sort_of(value: object) -> str | None:
    """Its key in `MAKERS`, if it has one."""
    if isinstance(value, datetime):
        is_zoned = getattr(value.tzinfo, "key", None)
        return "datetime" if value.utcoffset() is None else "zoned datetime" if is_zoned else "aware datetime"
    if isinstance(value, time):
        return "time" if value.utcoffset() is None else "aware time"
    sorts = ((date, "date"), (timedelta, "duration"), (UUID, "uuid"))
    return next((sort for python_type, sort in sorts if isinstance(value, python_type)), None)


def convert(vm: Machine, make: Maker, value: Any) -> Any:
    return make(lambda name: facade_of(find_class(vm, name)), value)._java
