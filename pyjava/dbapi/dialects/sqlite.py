"""SQLite, through sqlite-jdbc. A value has a type of its own, whatever its column was declared as."""

from __future__ import annotations

import re
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import partial
from typing import Any
from uuid import UUID

from pyjava.api.objects import JException
from pyjava.api.primitives import RANGES
from pyjava.dbapi import errors
from pyjava.dbapi.dialects.standard import Dialect, Reader, code_of
from pyjava.dbapi.types import SqlType
from pyjava.dbapi.values import python_value

# By SQLite's primary result code, as there is no SQLSTATE. Those left out are about files, locks and memory.
_BY_RESULT_CODE: dict[int, type[errors.Error]] = {
    1: errors.ProgrammingError,  # ERROR
    2: errors.InternalError,  # INTERNAL
    11: errors.DatabaseError,  # CORRUPT
    18: errors.DataError,  # TOOBIG
    19: errors.IntegrityError,  # CONSTRAINT
    20: errors.DataError,  # MISMATCH
    21: errors.InterfaceError,  # MISUSE
    25: errors.ProgrammingError,  # RANGE
    26: errors.DatabaseError,  # NOTADB
}
_DECLARED = {
    "DATE": SqlType.DATE,
    "TIME": SqlType.TIME,
    "TIMETZ": SqlType.TIME,
    "DATETIME": SqlType.TIMESTAMP,
    "TIMESTAMP": SqlType.TIMESTAMP,
    "TIMESTAMPTZ": SqlType.TIMESTAMP,
    "BOOL": SqlType.BOOLEAN,
    "BOOLEAN": SqlType.BOOLEAN,
    "DECIMAL": SqlType.DECIMAL,
    "UUID": SqlType.OTHER,
}
# For a column's type, what to make of a stored value of each type.
_PARSERS: dict[SqlType, dict[type, Callable[[Any], Any]]] = {
    SqlType.DATE: {str: date.fromisoformat},
    SqlType.TIME: {str: time.fromisoformat},
    SqlType.TIMESTAMP: {str: datetime.fromisoformat},
    SqlType.BOOLEAN: {int: lambda number: bool(number) if number in (0, 1) else number},
    SqlType.DECIMAL: {int: Decimal, float: lambda number: Decimal(repr(number))},
    SqlType.OTHER: {str: UUID},
}
_TRIGGER = re.compile(r"create\s+(temp\s+|temporary\s+)?trigger\b.*?;\s*end\b", re.S)


class Sqlite(Dialect):
    counts_parameters = True

    def error_type(self, error: JException) -> type[errors.Error] | None:
        code = errors.is_sql_exception(error) and error.getErrorCode() & 0xFF
        return _BY_RESULT_CODE.get(code, errors.OperationalError) if code else None

    def check(self, sql: str) -> None:
        """The driver runs the first statement and drops the rest."""
        count = sum(bool(each.strip()) for each in _TRIGGER.sub("trigger", code_of(sql)).split(";"))
        if count != 1:
            raise errors.ProgrammingError(f"SQLite runs one statement at a time, and this text has {count}")

    def generated_key(self, statement: Any) -> Any:
        """The driver has none if the statement starts with a comment."""
        with self.jdbc.createStatement() as query:
            return self.all_rows(query.executeQuery("select last_insert_rowid()"))[0][0]

    def update_count(self, sql: str, count: int) -> int:
        """After any other statement, the driver repeats the last count."""
        return count if code_of(sql).startswith(("insert", "replace", "update", "delete", "with")) else -1

    def bind(self, statement: Any, index: int, value: Any) -> None:
        match value:
            case date() | time() | UUID():  # as SQLite's own functions and Python's sqlite3 write them
                statement.setString(index, str(value))
            case int() if value not in RANGES["J"]:
                raise errors.DataError("an integer of more than 64 bits is too large for SQLite")
            case list() | timedelta():
                raise errors.NotSupportedError(f"SQLite has no type for a {type(value).__name__}")
            case _:
                super().bind(statement, index, value)

    def column_type(self, columns: Any, index: int) -> SqlType:
        declared = columns.getColumnTypeName(index).partition(" ")[0]
        if declared == "NUMERIC" and columns.getPrecision(index):  # with none, it may be an expression that is NULL
            return SqlType.DECIMAL
        return _DECLARED.get(declared) or SqlType(columns.getColumnType(index))

    def reader(self, source: Any, index: int, code: SqlType, type_name: str) -> Reader:
        get, parsers = partial(source.getObject, index), _PARSERS.get(code)

        def read() -> Any:
            value = python_value(get())
            try:
                return parse(value) if parsers and (parse := parsers.get(type(value))) else value
            except ValueError:
                return value

        return read
