"""The objects that stand for SQL types, each with JDBC's methods for getting and setting one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pyjava.api.objects import JException
from pyjava.dbapi.errors import is_sql_exception
from pyjava.dbapi.types import SqlType
from pyjava.jpype.dbapi2.errors import InterfaceError

by_name: dict[str, JDBCType] = {}
_by_code: dict[int, JDBCType] = {}


class JDBCType:
    """Creating one registers it for columns of its name and its code. With several names, it equals each of them."""

    def __init__(
        self,
        name: str | Sequence[str] | None,
        code: int | None = None,
        getter: str | None = None,
        setter: str | None = None,
    ) -> None:
        self._names = [] if name is None else [name] if isinstance(name, str) else list(name)
        self._getter, self._setter = getter or "getObject", setter or "setObject"
        if self._names:
            by_name[self._names[0].upper()] = self
        if code is not None:
            _by_code[code] = self

    def get(self, rs: Any, column: int, st: bool) -> Any:
        """A column of a result set or, if `st`, an OUT parameter of a statement."""
        try:
            value = getattr(rs, self._getter)(column)
            return None if isinstance(value, int | float) and not value and rs.wasNull() else value
        except JException as error:
            if is_sql_exception(error):
                raise InterfaceError(f"{self._getter} cannot read column {column}: {error}") from error
            raise

    def set(self, ps: Any, column: int, value: Any) -> None:
        """A parameter of a statement. A value that the type's own method does not take goes to `setObject`."""
        try:
            try:
                getattr(ps, self._setter)(column, value)
            except TypeError:
                ps.setObject(column, value)
        except (TypeError, OverflowError) as error:
            raise InterfaceError(f"this {type(value).__name__} does not fit {self._setter}") from error

    def __repr__(self) -> str:
        return "".join(self._names[:1])

    def __eq__(self, other: object) -> bool:
        return other is self or (repr(other) if isinstance(other, JDBCType) else other) in self._names

    def __hash__(self) -> int:
        return hash(repr(self))


# By what follows `get` and `set` in their methods' names.
_BY_ACCESSOR = {
    "Object": "OBJECT NULL OTHER RESULTSET NUMBER",
    "Boolean": "BIT BOOLEAN",
    "Short": "TINYINT SMALLINT",
    "Int": "INTEGER",
    "Long": "BIGINT",
    "Float": "REAL",
    "Double": "FLOAT DOUBLE",
    "BigDecimal": "DECIMAL NUMERIC",
    "String": "CHAR NCHAR VARCHAR NVARCHAR LONGVARCHAR LONGNVARCHAR STRING TEXT",
    "Bytes": "BINARY VARBINARY LONGVARBINARY",
    "Date": "DATE",
    "Time": "TIME TIME_WITH_TIMEZONE",
    "Timestamp": "TIMESTAMP TIMESTAMP_WITH_TIMEZONE",
    **{accessor: accessor.upper() for accessor in ("Array", "Blob", "Clob", "NClob", "Ref", "RowId", "SQLXML")},
}
_ALSO_EQUAL_TO = {
    "STRING": "CHAR NCHAR NVARCHAR VARCHAR OTHER",
    "TEXT": "CLOB LONGVARCHAR LONGNVARCHAR NCLOB SQLXML",
    "BINARY": "BLOB LONGVARBINARY VARBINARY",
    "NUMBER": "BOOLEAN BIGINT BIT INTEGER SMALLINT TINYINT",
    "FLOAT": "REAL DOUBLE",
    "DECIMAL": "NUMERIC",
}
_CODES = {each.name: each.value for each in SqlType} | {"OBJECT": SqlType.JAVA_OBJECT.value, "RESULTSET": -10}
_NAMELESS = {
    "ASCII_STREAM": "AsciiStream",
    "BINARY_STREAM": "BinaryStream",
    "CHARACTER_STREAM": "CharacterStream",
    "NCHARACTER_STREAM": "NCharacterStream",
    "URL": "URL",
}

BUILT_IN = {
    name: JDBCType([name, *_ALSO_EQUAL_TO.get(name, "").split()], _CODES.get(name), f"get{accessor}", f"set{accessor}")
    for accessor, names in _BY_ACCESSOR.items()
    for name in names.split()
}
BUILT_IN |= {name: JDBCType(None, None, f"get{accessor}", f"set{accessor}") for name, accessor in _NAMELESS.items()}
BUILT_IN["DATETIME"] = BUILT_IN["TIMESTAMP"]

# These are read in a plainer way unless a program asks for their own.
_PLAINER = {
    **dict.fromkeys(["ARRAY", "REF", "ROWID", "TIME_WITH_TIMEZONE", "TIMESTAMP_WITH_TIMEZONE"], "OBJECT"),
    **dict.fromkeys(["CLOB", "NCLOB", "SQLXML"], "STRING"),
    "BLOB": "BINARY",
}


def for_code(code: int) -> JDBCType:
    return _by_code.get(code, BUILT_IN["OTHER"])


def usual(declared: JDBCType) -> JDBCType:
    name = repr(declared)
    return BUILT_IN[_PLAINER[name]] if name in _PLAINER and declared is BUILT_IN[name] else declared
