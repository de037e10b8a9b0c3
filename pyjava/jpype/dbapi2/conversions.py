"""The default getters, setters, adapters and converters, and PEP 249's constructors, which give Java objects."""

from __future__ import annotations

from collections.abc import Callable
from datetime import date, datetime, time
from decimal import Decimal
from time import localtime
from types import NoneType
from typing import Any

from pyjava.api.plain_values import to_python
from pyjava.jpype.classes import JClass
from pyjava.jpype.dbapi2.jdbc_types import BUILT_IN, JDBCType, by_name, for_code, usual
from pyjava.jpype.primitives import JBoolean, JDouble, JFloat, JInt, JLong, JShort

_TAKEN_BY: dict[str, list[type]] = {
    "OBJECT": [NoneType],
    "BOOLEAN": [bool, JBoolean],
    "INTEGER": [JShort, JInt],
    "BIGINT": [int, JLong],
    "REAL": [JFloat],
    "DOUBLE": [float, JDouble],
    "STRING": [str],
    "BINARY": [bytes, bytearray, memoryview],
    "DATE": [date],
    "TIME": [time],
    "TIMESTAMP": [datetime],
}
_FOR_PYTHON_TYPES = {each: BUILT_IN[name] for name, taken in _TAKEN_BY.items() for each in taken}
_SQL_CLASSES = ("Date", "Time", "Timestamp", "Array", "Blob", "Clob", "SQLXML", "Ref", "RowId")
_FOR_JAVA_TYPES = {
    "java/lang/String": BUILT_IN["STRING"],
    "java/math/BigDecimal": BUILT_IN["DECIMAL"],
    "[B": BUILT_IN["BINARY"],
    **{f"java/sql/{name}": BUILT_IN[name.upper()] for name in _SQL_CLASSES},
}
_COPIED = (
    "java.sql.Date", "java.sql.Time", "java.sql.Timestamp", "java.time.OffsetTime", "java.time.OffsetDateTime",
    "java.math.BigDecimal",
)  # fmt: skip


def SETTERS_BY_TYPE(cx: Any, meta: Any, col: int, ptype: type) -> JDBCType | None:
    """Chooses by the type of the value, once it has been adapted."""
    if ptype in _FOR_PYTHON_TYPES or not isinstance(ptype, JClass):
        return _FOR_PYTHON_TYPES.get(ptype)
    return next((_FOR_JAVA_TYPES[each.name] for each in ptype._class.supertypes if each.name in _FOR_JAVA_TYPES), None)


def SETTERS_BY_META(cx: Any, meta: Any, col: int, ptype: type) -> JDBCType:
    """Chooses by the type that the driver gives for the parameter."""
    return usual(for_code(meta.getParameterType(col + 1)))


def GETTERS_BY_TYPE(cx: Any, meta: Any, idx: int) -> JDBCType:
    """Chooses by the column's type code, or by its type's name if the code is OTHER."""
    declared = for_code(meta.getColumnType(idx + 1))
    return GETTERS_BY_NAME(cx, meta, idx) if declared is BUILT_IN["OTHER"] else usual(declared)


def GETTERS_BY_NAME(cx: Any, meta: Any, idx: int) -> JDBCType:
    """Chooses by the name of the column's type, or by its code if no `JDBCType` has that name."""
    return usual(by_name.get(str(meta.getColumnTypeName(idx + 1)).upper()) or for_code(meta.getColumnType(idx + 1)))


def default_adapters() -> dict[type, Callable[[Any], Any]]:
    return {Decimal: lambda number: JClass("java.math.BigDecimal")(str(number))}


def default_converters() -> dict[type, Callable[[Any], Any]]:
    return {JClass("java.lang.String"): str, JClass("byte[]"): bytes, **dict.fromkeys(map(JClass, _COPIED), to_python)}


def Date(year: int, month: int, day: int) -> Any:
    return JClass("java.sql.Date")(year - 1900, month - 1, day)


def Time(hour: int, minute: int, second: int) -> Any:
    return JClass("java.sql.Time")(hour, minute, second)


def Timestamp(year: int, month: int, day: int, hour: int, minute: int, second: int, nano: int = 0) -> Any:
    return JClass("java.sql.Timestamp")(year - 1900, month - 1, day, hour, minute, second, nano)


def DateFromTicks(ticks: float) -> Any:
    return Date(*localtime(ticks)[:3])


def TimeFromTicks(ticks: float) -> Any:
    return Time(*localtime(ticks)[3:6])


def TimestampFromTicks(ticks: float) -> Any:
    return Timestamp(*localtime(ticks)[:6])


def Binary(data: Any) -> Any:
    return JClass("byte[]")(data)
