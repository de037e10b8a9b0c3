"""PEP 249's type objects and constructors, and JDBC's type codes."""

from __future__ import annotations

from datetime import date, datetime, time
from enum import IntEnum
from typing import NamedTuple


class SqlType(IntEnum):
    """The constants of `java.sql.Types`. A code of a vendor's own counts as OTHER."""

    NULL = 0
    BIT = -7
    BOOLEAN = 16
    TINYINT = -6
    SMALLINT = 5
    INTEGER = 4
    BIGINT = -5
    REAL = 7
    FLOAT = 6
    DOUBLE = 8
    NUMERIC = 2
    DECIMAL = 3
    CHAR = 1
    VARCHAR = 12
    LONGVARCHAR = -1
    NCHAR = -15
    NVARCHAR = -9
    LONGNVARCHAR = -16
    CLOB = 2005
    NCLOB = 2011
    SQLXML = 2009
    BINARY = -2
    VARBINARY = -3
    LONGVARBINARY = -4
    BLOB = 2004
    DATE = 91
    TIME = 92
    TIME_WITH_TIMEZONE = 2013
    TIMESTAMP = 93
    TIMESTAMP_WITH_TIMEZONE = 2014
    ROWID = -8
    ARRAY = 2003
    STRUCT = 2002
    DISTINCT = 2001
    JAVA_OBJECT = 2000
    REF = 2006
    REF_CURSOR = 2012
    DATALINK = 70
    OTHER = 1111

    @classmethod
    def _missing_(cls, value: object) -> SqlType:
        return cls.OTHER


class Column(NamedTuple):
    """An item of a cursor's `description`."""

    name: str
    type_code: SqlType
    display_size: int | None
    internal_size: None  # JDBC does not tell
    precision: int | None
    scale: int | None
    null_ok: bool | None


class TypeGroup:
    """It is equal to each of its type codes."""

    def __init__(self, names: str) -> None:
        self.codes = [SqlType[name] for name in names.split()]

    def __eq__(self, other: object) -> bool:
        return other is self if isinstance(other, TypeGroup) else other in self.codes

    def __hash__(self) -> int:
        return id(self)

    def __repr__(self) -> str:
        return f"<any of {', '.join(code.name for code in self.codes)}>"


STRING = TypeGroup("CHAR VARCHAR LONGVARCHAR NCHAR NVARCHAR LONGNVARCHAR CLOB NCLOB SQLXML")
BINARY = TypeGroup("BINARY VARBINARY LONGVARBINARY BLOB")
NUMBER = TypeGroup("BIT BOOLEAN TINYINT SMALLINT INTEGER BIGINT REAL FLOAT DOUBLE NUMERIC DECIMAL")
DATETIME = TypeGroup("DATE TIME TIME_WITH_TIMEZONE TIMESTAMP TIMESTAMP_WITH_TIMEZONE")
ROWID = TypeGroup("ROWID")

Date, Time, Timestamp, Binary = date, time, datetime, bytes
DateFromTicks, TimestampFromTicks = date.fromtimestamp, datetime.fromtimestamp


def TimeFromTicks(ticks: float) -> time:
    return datetime.fromtimestamp(ticks).time()
