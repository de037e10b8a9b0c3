"""`jpype.dbapi2`: `pyjava.dbapi`'s connections and cursors, with JPype's ways of choosing conversions."""

from pyjava.dbapi.errors import (
    DatabaseError,
    DataError,
    Error,
    IntegrityError,
    InternalError,
    NotSupportedError,
    OperationalError,
    ProgrammingError,
    Warning,
)
from pyjava.jpype.dbapi2 import jdbc_types
from pyjava.jpype.dbapi2.connection import Connection, connect
from pyjava.jpype.dbapi2.conversions import (
    GETTERS_BY_NAME,
    GETTERS_BY_TYPE,
    SETTERS_BY_META,
    SETTERS_BY_TYPE,
    Binary,
    Date,
    DateFromTicks,
    Time,
    TimeFromTicks,
    Timestamp,
    TimestampFromTicks,
)
from pyjava.jpype.dbapi2.cursor import Cursor
from pyjava.jpype.dbapi2.errors import InterfaceError
from pyjava.jpype.dbapi2.jdbc_types import JDBCType

apilevel, threadsafety, paramstyle = "2.0", 2, "qmark"
TRANSACTION_NONE, TRANSACTION_READ_UNCOMMITTED, TRANSACTION_READ_COMMITTED = 0, 1, 2
TRANSACTION_REPEATABLE_READ, TRANSACTION_SERIALIZABLE = 4, 8
globals().update(jdbc_types.BUILT_IN)

__all__ = [
    "GETTERS_BY_NAME", "GETTERS_BY_TYPE", "SETTERS_BY_META", "SETTERS_BY_TYPE", "TRANSACTION_NONE",
    "TRANSACTION_READ_COMMITTED", "TRANSACTION_READ_UNCOMMITTED", "TRANSACTION_REPEATABLE_READ",
    "TRANSACTION_SERIALIZABLE", "Binary", "Connection", "Cursor", "DataError", "DatabaseError", "Date", "DateFromTicks",
    "Error", "IntegrityError", "InterfaceError", "InternalError", "JDBCType", "NotSupportedError", "OperationalError",
    "ProgrammingError", "Time", "TimeFromTicks", "Timestamp", "TimestampFromTicks", "Warning", "apilevel", "connect",
    "paramstyle", "threadsafety",
]  # fmt: skip
__all__ += jdbc_types.BUILT_IN
