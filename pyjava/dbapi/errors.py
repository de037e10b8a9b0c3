"""PEP 249's exceptions, and which of them a Java exception becomes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from pyjava.api.errors import VMClosed
from pyjava.api.objects import JException


class Warning(Exception):
    """PEP 249 requires it. JDBC's warnings are never raised: `getWarnings` of the Java objects has them."""


class Error(Exception):
    """The base of this module's errors. If a Java exception is behind one, that is its `__cause__`."""

    sqlstate: str | None = None
    vendor_code: int | None = None


class InterfaceError(Error):
    """There is no driver, or a connection, cursor or VM was used after its end."""


class DatabaseError(Error):
    """The database or its driver has failed or refused."""


class DataError(DatabaseError):
    """A value is bad: out of range, too long, or not convertible."""


class OperationalError(DatabaseError):
    """The trouble is outside the statement: a lost connection, a time-out, a deadlock, a full disk."""


class IntegrityError(DatabaseError):
    """A constraint was violated."""


class InternalError(DatabaseError):
    """A transaction or a cursor is in the wrong state, or the driver has a fault."""


class ProgrammingError(DatabaseError):
    """The SQL is bad, names something that does not exist, or got the wrong parameters."""


class NotSupportedError(DatabaseError):
    """The database or its driver cannot do this."""


Classifier = Callable[[JException], type[Error] | None]

# By the first two characters of an SQLSTATE: the classes of the SQL standard and ODBC, and DB2's from 53 on.
_BY_STATE = {
    state_class: error_type
    for error_type, state_classes in {
        NotSupportedError: "0A",
        DataError: "22",
        IntegrityError: "23 27 44",
        ProgrammingError: "07 21 26 2B 34 37 3D 3F 42",
        OperationalError: "08 28 40 53 54 55 57 58 HZ",
        InternalError: "24 25 2D 3B",
    }.items()
    for state_class in state_classes.split()
}
_BY_CLASS: dict[str, type[Error]] = {
    "java/sql/SQLFeatureNotSupportedException": NotSupportedError,
    "java/sql/SQLDataException": DataError,
    "java/sql/DataTruncation": DataError,
    "java/sql/SQLIntegrityConstraintViolationException": IntegrityError,
    "java/sql/SQLSyntaxErrorException": ProgrammingError,
    "java/sql/SQLInvalidAuthorizationSpecException": OperationalError,
    "java/sql/SQLNonTransientConnectionException": OperationalError,
    "java/sql/SQLTransientException": OperationalError,
    "java/sql/SQLRecoverableException": OperationalError,
    "java/lang/UnsupportedOperationException": NotSupportedError,
    "java/lang/AbstractMethodError": NotSupportedError,  # a driver that is older than the method
    "java/lang/LinkageError": InterfaceError,
    "java/lang/VirtualMachineError": OperationalError,
}


def is_a(value: Any, class_name: str) -> bool:
    """`instanceof` for a Java object, by a name such as "java/sql/Clob"."""
    return any(each.name == class_name for each in value._class.supertypes)


def is_sql_exception(error: JException) -> bool:
    return is_a(error, "java/sql/SQLException")


def standard_type(error: JException) -> type[Error]:
    """What its class says, or else its SQLSTATE, or else the failure of one statement that a batch reports."""
    for each in error._class.superclasses():
        if each.name in _BY_CLASS:
            return _BY_CLASS[each.name]
    if not is_sql_exception(error):
        return InternalError
    if found := _BY_STATE.get(str(error.getSQLState())[:2]):
        return found
    if is_a(error, "java/sql/BatchUpdateException"):
        for inner in (error.getNextException(), error.__cause__):
            if isinstance(inner, JException) and not is_a(inner, "java/sql/BatchUpdateException"):
                return standard_type(inner)
    return DatabaseError


class AsDatabaseErrors:
    """A `with` block that Java's exceptions leave as DB-API errors. `classify` knows better than the standard."""

    def __init__(self, classify: Classifier = lambda error: None) -> None:
        self.classify = classify

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(error, VMClosed):
            raise InterfaceError(str(error)) from error
        if not isinstance(error, JException) or isinstance(error, Error):
            return
        error_type = self.classify(error) or standard_type(error)
        if not is_sql_exception(error):
            raise error_type(f"{error.java_class_name}: {error}") from error
        raise _with_codes(error_type(str(error)), error) from error  # in a variable, it would hold its own traceback


def _with_codes(translated: Error, error: JException) -> Error:
    translated.sqlstate, translated.vendor_code = error.getSQLState(), error.getErrorCode()
    return translated
