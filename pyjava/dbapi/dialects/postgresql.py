"""PostgreSQL, through pgjdbc."""

from __future__ import annotations

from datetime import date, time, timedelta
from decimal import Decimal
from functools import partial
from typing import Any, ClassVar

from pyjava.api.objects import JException
from pyjava.dbapi.dialects.standard import Dialect, Reader, reading
from pyjava.dbapi.errors import Error, ProgrammingError, is_a
from pyjava.dbapi.parameters import leaves
from pyjava.dbapi.types import SqlType

_UNTYPED = SqlType.OTHER.value  # the server then infers a type, as it does for a quoted literal
_MISREPORTED = {
    "bool": SqlType.BOOLEAN,
    "bit": SqlType.VARCHAR,
    "money": SqlType.VARCHAR,  # text in the server's locale
    "timetz": SqlType.TIME_WITH_TIMEZONE,
    "timestamptz": SqlType.TIMESTAMP_WITH_TIMEZONE,
}


def _interval_text(value: timedelta) -> str:
    return f"{value.days} days {value.seconds:+} seconds {value.microseconds:+} microseconds"


class PostgreSql(Dialect):
    element_types: ClassVar[dict[type, str]] = Dialect.element_types | {str: "text", bytes: "bytea"}
    tells_parameter_modes = False

    def error_type(self, error: JException) -> type[Error] | None:
        """The driver reports too few or too many parameters as a bad value."""
        is_drivers = is_a(error, "org/postgresql/util/PSQLException") and error.getServerErrorMessage() is None
        return ProgrammingError if is_drivers and error.getSQLState() == "22023" else None

    def wants_keys(self, sql: str) -> bool:
        """The driver would append RETURNING *, which fails for a user who may insert but not select."""
        return False

    def bind(self, statement: Any, index: int, value: Any) -> None:
        match value:
            case str():
                statement.setObject(index, value, _UNTYPED)
            case list() if next(leaves(value), None) is None:
                statement.setObject(index, str(self.jdbc.createArrayOf("text", self.elements(value))), _UNTYPED)
            case timedelta():
                statement.setObject(index, self._typed("interval", _interval_text(value)))
            case Decimal() if not value.is_finite():
                statement.setObject(index, self._typed("numeric", str(value)))
            case time():  # the driver would move an aware one to Java's zone, and round 23:59:59.999999 to 24:00
                statement.setObject(index, self._typed("timetz" if value.tzinfo else "time", value.isoformat()))
            case _:
                super().bind(statement, index, value)

    def _typed(self, type_name: str, text: str) -> Any:
        typed = self.vm.load_class("org.postgresql.util.PGobject", self.jdbc.getClass().getClassLoader())()
        typed.setType(type_name)
        typed.setValue(text)
        return typed

    def elements(self, items: list[Any]) -> Any:
        """The driver sends the `toString` of each."""
        return super().elements(list(map(_element_text, items)))

    def column_type(self, columns: Any, index: int) -> SqlType:
        return _MISREPORTED.get(columns.getColumnTypeName(index)) or SqlType(columns.getColumnType(index))

    def reader(self, source: Any, index: int, code: SqlType, type_name: str) -> Reader:
        if type_name != "interval":
            return super().reader(source, index, code, type_name)

        def duration(interval: Any) -> timedelta | str:
            if interval.getYears() or interval.getMonths():  # which have no fixed length
                return str(source.getString(index))
            seconds = 3600 * interval.getHours() + 60 * interval.getMinutes() + interval.getWholeSeconds()
            return timedelta(interval.getDays(), seconds, interval.getMicroSeconds())

        return reading(partial(source.getObject, index), duration)


def _element_text(value: Any) -> Any:
    match value:
        case bytes():
            return "\\x" + value.hex()
        case timedelta():
            return _interval_text(value)
        case date() | time() | Decimal():
            return str(value)
    return value
