"""JPype's connections."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from pyjava import dbapi
from pyjava.dbapi.dialects.standard import Dialect
from pyjava.dbapi.errors import NotSupportedError, OperationalError, ProgrammingError
from pyjava.dbapi.session import Session
from pyjava.jpype import running
from pyjava.jpype.classes import JClass
from pyjava.jpype.dbapi2.conversions import GETTERS_BY_TYPE, SETTERS_BY_TYPE, default_adapters, default_converters
from pyjava.jpype.dbapi2.cursor import DEFAULT, Cursor
from pyjava.jpype.dbapi2.errors import InterfaceError, raising
from pyjava.jpype.dbapi2.jdbc_types import JDBCType, for_code


def connect(
    dsn: str,
    *,
    driver: str | None = None,
    driver_args: Any = None,
    adapters: Any = DEFAULT,
    converters: Any = DEFAULT,
    getters: Callable[..., Any] = GETTERS_BY_TYPE,
    setters: Callable[..., Any] = SETTERS_BY_TYPE,
    **kwargs: Any,
) -> Connection:
    """Connect to a JDBC URL in the running VM. The driver gets `driver_args`, or else the other keywords."""
    if driver:
        JClass(driver)()  # it registers itself
    properties = driver_args
    if not isinstance(properties, JClass("java.util.Properties")):
        properties = JClass("java.util.Properties")()
        for name, value in (kwargs if driver_args is None else driver_args).items():
            properties.setProperty(name, value)
    jdbc = JClass("java.sql.DriverManager").getConnection(dsn, properties)
    return Connection(jdbc, adapters, converters, setters, getters)


class _Dialect(Dialect):
    """The program, and not the layer, knows its driver's habits."""

    def wants_keys(self, sql: str) -> bool:
        return False


class _Session(Session):
    def _dialect_type(self) -> type[Dialect]:
        return _Dialect

    def check_open(self) -> None:
        if self.is_closed:
            raise ProgrammingError("the connection is closed")


class Connection(dbapi.Connection):
    """A `with` block closes it, without committing.

    `adapters` maps a parameter's type to a function that is applied to it, and `converters` does so for results.
    `setters(connection, meta, position, type)` and `getters(connection, meta, position)` choose a `JDBCType`.
    """

    InterfaceError = InterfaceError

    def __init__(self, jconnection: Any, adapters: Any, converters: Any, setters: Any, getters: Any) -> None:
        self.adapters = default_adapters() if adapters is DEFAULT else adapters
        self.converters = default_converters() if converters is DEFAULT else converters
        self.setters, self.getters = setters, getters
        self._open(_Session(running.vm(), jconnection, lambda: None), autocommit=False)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in ("adapters", "converters"):
            value = {} if value is None else value
            if not isinstance(value, Mapping):
                raise InterfaceError(f"{name} is a mapping from types to functions, not {type(value).__name__}")
        elif name not in ("getters", "setters", "autocommit", "isolation_level") and not name.startswith("_"):
            raise AttributeError(f"a connection has no setting {name!r}")
        super().__setattr__(name, value)

    def __exit__(self, *_: object) -> None:
        super().close()

    def close(self) -> None:
        """Roll back what is not committed, and close it. A second call is an error."""
        self._session.check_open()
        super().close()

    def cursor(self) -> Cursor:
        self._session.check_open()
        return Cursor(self)

    def commit(self) -> None:
        self._end_transaction("commit")

    def rollback(self) -> None:
        self._end_transaction("rollback")

    def _end_transaction(self, method: str) -> None:
        with self._session as jdbc, raising(OperationalError):
            if jdbc.getAutoCommit():
                raise NotSupportedError(f"there is no {method} while autocommit is on")
            getattr(jdbc, method)()

    @property
    def connection(self) -> Any:
        """The `java.sql.Connection`."""
        return self._session.jdbc

    @property
    def isolation_level(self) -> int:
        """One of the module's TRANSACTION_ constants."""
        with self._session as jdbc:
            return int(jdbc.getTransactionIsolation())

    @isolation_level.setter
    def isolation_level(self, level: int) -> None:
        with self._session as jdbc, raising(NotSupportedError):
            jdbc.setTransactionIsolation(level)

    @property
    def typeinfo(self) -> dict[str, JDBCType]:
        """The database's types, by their names."""
        with self._session, self._session.abilities.getTypeInfo() as rows:
            steps = iter(rows.next, False)
            return {str(rows.getString("TYPE_NAME")): for_code(rows.getInt("DATA_TYPE")) for _ in steps}
