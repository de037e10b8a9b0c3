"""Setting parameters and reading columns as JDBC 4.2 specifies."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import partial
from typing import Any, ClassVar
from uuid import UUID

from pyjava.api.objects import JException
from pyjava.api.primitives import RANGES
from pyjava.api.vm import VM
from pyjava.dbapi.errors import DataError, Error, ProgrammingError, is_a
from pyjava.dbapi.parameters import leaves
from pyjava.dbapi.types import Column, SqlType
from pyjava.dbapi.values import Convert, converted, decimal_of, python_value, widened

Reader = Callable[[], Any]  # gives one column of the current row

_NOT_CODE = re.compile(r"""--[^\n]*|/\*.*?(?:\*/|\Z)|('[^']*'?|"[^"]*"?|`[^`]*`?|\[[^]]*]?)""", re.S)
_NULL_OK = {0: False, 1: True}
# The class to ask for, and the getter of a driver that is older than java.time.
_TEMPORAL = {
    SqlType.DATE: ("java.time.LocalDate", "getDate"),
    SqlType.TIME: ("java.time.LocalTime", "getTime"),
    SqlType.TIMESTAMP: ("java.time.LocalDateTime", "getTimestamp"),
    SqlType.TIME_WITH_TIMEZONE: ("java.time.OffsetTime", "getObject"),
    SqlType.TIMESTAMP_WITH_TIMEZONE: ("java.time.OffsetDateTime", "getObject"),
}
_OLD_CLASSES = {date: "java.sql.Date", time: "java.sql.Time", datetime: "java.sql.Timestamp"}


def code_of(sql: str) -> str:
    """In lower case, without comments, and with `''` for all that is quoted."""
    return _NOT_CODE.sub(lambda found: "''" if found[1] else " ", sql).strip().lower()


def reading(get: Reader, convert: Convert) -> Reader:
    return lambda: None if (value := get()) is None else convert(value)


def _primitive(get: Reader, was_null: Reader) -> Reader:
    return lambda: value if (value := get()) or not was_null() else None


def _fitted(value: Any) -> Any:
    return Decimal(value) if type(value) is int and value not in RANGES["J"] else value


class Dialect:
    """`jdbc` is a `java.sql.Connection`."""

    element_types: ClassVar[dict[type, str]] = {
        bool: "BOOLEAN",
        int: "BIGINT",
        float: "DOUBLE PRECISION",
        Decimal: "NUMERIC",
        str: "VARCHAR",
        bytes: "VARBINARY",
        date: "DATE",
        time: "TIME",
        datetime: "TIMESTAMP",
        timedelta: "INTERVAL",
        UUID: "UUID",
    }
    # Many drivers need a round trip to describe a statement's parameters, and fail for some that they can run.
    counts_parameters = False
    tells_parameter_modes = True

    def __init__(self, vm: VM, jdbc: Any) -> None:
        self.vm, self.jdbc = vm, jdbc

    def error_type(self, error: JException) -> type[Error] | None:
        """Where the driver tells it in a way of its own."""
        return None

    # Statements

    def check(self, sql: str) -> None:
        """Refuse what the driver would get wrong in silence."""

    def wants_keys(self, sql: str) -> bool:
        code = code_of(sql)
        return code.startswith(("insert", "replace", "merge")) and not re.search(r"\b(returning|output)\b", code)

    def generated_key(self, statement: Any) -> Any:
        with suppress(JException):  # some drivers fail where there is none, and yet the row is inserted
            if (keys := statement.getGeneratedKeys()) is not None and (rows := self.all_rows(keys)):
                return rows[0][0]
        return None

    def update_count(self, sql: str, count: int) -> int:
        return count

    # Parameters, which are as `parameters.plain` leaves them

    def bind(self, statement: Any, index: int, value: Any) -> None:
        match value:
            case str():
                statement.setString(index, value)
            case None:
                statement.setNull(index, SqlType.NULL.value)
            case bool():
                statement.setBoolean(index, value)
            case int() if value in RANGES["I"]:
                statement.setInt(index, value)
            case int() if value in RANGES["J"]:
                statement.setLong(index, value)
            case float():
                statement.setDouble(index, value)
            case bytes():
                statement.setBytes(index, value)
            case Decimal() if not value.is_finite():
                statement.setDouble(index, float("nan" if value.is_nan() else value))
            case int() | Decimal():
                statement.setBigDecimal(index, Decimal(value))
            case date() | time():
                self._bind_temporal(statement, index, value)
            case list():
                statement.setArray(index, self.jdbc.createArrayOf(self.element_type(value), self.elements(value)))
            case _:
                statement.setObject(index, value)

    def _bind_temporal(self, statement: Any, index: int, value: date | time) -> None:
        """java.sql's own classes are the last resort, as they go through Java's time zone and the Julian calendar."""
        try:
            statement.setObject(index, value)
        except JException:
            if getattr(value, "tzinfo", None):
                raise
            statement.setObject(index, self.vm.load_class(_OLD_CLASSES[type(value)]).valueOf(value))

    def element_type(self, items: list[Any]) -> str:
        values = list(leaves(items))
        kinds = set(map(type, values)) or {str}
        if kinds == {int} and all(value in RANGES["I"] for value in values):
            return "INTEGER"
        if kinds == {int} and not all(value in RANGES["J"] for value in values):
            kinds = {Decimal}
        if kinds in ({int, float}, {int, Decimal}):
            kinds.remove(int)
        if len(kinds) > 1 or not kinds <= self.element_types.keys():
            raise ProgrammingError(f"an SQL array cannot hold {' and '.join(sorted(kind.__name__ for kind in kinds))}")
        has_offset = {getattr(value, "tzinfo", None) is not None for value in values}
        if len(has_offset) > 1:
            raise DataError("an SQL array cannot hold both naive and aware times")
        return self.element_types[kinds.pop()] + " WITH TIME ZONE" * any(has_offset)

    def elements(self, items: list[Any]) -> Any:
        values = [self.elements(item) if isinstance(item, list) else _fitted(item) for item in items]
        return self.vm.new_array("java.lang.Object", values)

    # Results

    def describe(self, columns: Any, index: int) -> Column:
        """`columns` is a `ResultSetMetaData`."""
        precision = columns.getPrecision(index) or None
        return Column(
            columns.getColumnLabel(index),
            self.column_type(columns, index),
            columns.getColumnDisplaySize(index) or None,
            None,
            precision,
            precision and columns.getScale(index),
            _NULL_OK.get(columns.isNullable(index)),
        )

    def column_type(self, columns: Any, index: int) -> SqlType:
        code = SqlType(columns.getColumnType(index))
        is_unsigned = code == SqlType.BIGINT and columns.getColumnClassName(index) == "java.math.BigInteger"
        is_uuid = code == SqlType.BINARY and columns.getColumnTypeName(index) == "UUID"
        return SqlType.OTHER if is_unsigned or is_uuid else code

    def readers(self, rows: Any) -> list[Reader]:
        columns = rows.getMetaData()
        return [
            self.reader(rows, index, self.column_type(columns, index), columns.getColumnTypeName(index) or "")
            for index in range(1, columns.getColumnCount() + 1)
        ]

    def reader(self, source: Any, index: int, code: SqlType, type_name: str) -> Reader:
        """`source` is a `ResultSet` or a `CallableStatement`."""
        match code:
            case SqlType.TINYINT | SqlType.SMALLINT | SqlType.INTEGER | SqlType.BIGINT:
                return _primitive(partial(source.getLong, index), source.wasNull)
            case SqlType.FLOAT | SqlType.DOUBLE:
                return _primitive(partial(source.getDouble, index), source.wasNull)
            case SqlType.REAL:
                return reading(_primitive(partial(source.getFloat, index), source.wasNull), widened)
            case SqlType.BOOLEAN:
                return _primitive(partial(source.getBoolean, index), source.wasNull)
            case SqlType.CHAR | SqlType.VARCHAR | SqlType.NCHAR | SqlType.NVARCHAR | SqlType.LONGVARCHAR:
                return partial(source.getString, index)
            case SqlType.NUMERIC | SqlType.DECIMAL:  # as text, since a BigDecimal cannot be NaN
                return reading(partial(source.getString, index), decimal_of)
            case SqlType.BINARY | SqlType.VARBINARY | SqlType.LONGVARBINARY:
                return reading(partial(source.getBytes, index), bytes)
            case _ if code in _TEMPORAL:
                return self._temporal_reader(source, index, *_TEMPORAL[code])
            case SqlType.ARRAY:
                return reading(partial(source.getArray, index), self._items)
        return reading(partial(source.getObject, index), self._value)

    def _temporal_reader(self, source: Any, index: int, class_name: str, old_getter: str) -> Reader:
        get = partial(source.getObject, index, self.vm.load_class(class_name).class_)
        has_worked = False

        def read() -> Any:
            nonlocal get, has_worked
            try:
                value = get()
            except JException:
                if has_worked:  # so the value is at fault, and not the driver's age
                    raise
                get = partial(getattr(source, old_getter), index)
                value = get()
            has_worked = has_worked or value is not None
            return None if value is None else converted(value)

        return read

    def _items(self, array: Any) -> Any:
        """Through its result set, since `getArray` would give dates as java.sql's classes."""
        try:
            rows = array.getResultSet()
            read = self.readers(rows)[1]
        except JException:
            return python_value(array)
        with rows:
            return [read() for _ in iter(rows.next, False)]

    def _value(self, value: Any) -> Any:
        is_cursor = hasattr(value, "getMetaData") and is_a(value, "java/sql/ResultSet")
        return self.all_rows(value) if is_cursor else python_value(value)

    def all_rows(self, rows: Any) -> list[tuple[Any, ...]]:
        with rows:
            readers = self.readers(rows)
            return [tuple([read() for read in readers]) for _ in iter(rows.next, False)]
