"""What a connection and its cursors share: the Java objects that must be closed."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from pyjava.api.objects import JException
from pyjava.api.vm import VM
from pyjava.dbapi.dialects import BY_DRIVER
from pyjava.dbapi.dialects.standard import Dialect
from pyjava.dbapi.errors import AsDatabaseErrors, InterfaceError


class Session:
    """Every use of the driver is in a `with` block of this, which gives the `java.sql.Connection`."""

    def __init__(self, vm: VM, jdbc: Any, on_close: Callable[[], None]) -> None:
        self.vm, self.jdbc, self._on_close = vm, jdbc, on_close
        self.is_closed = False
        self.abandoned: deque[Any] = deque()  # the statements of cursors that Python has collected
        with AsDatabaseErrors():
            self.abilities = jdbc.getMetaData()
            self.dialect = self._dialect_type()(vm, jdbc)
        self._translation = AsDatabaseErrors(self.dialect.error_type)

    def _dialect_type(self) -> type[Dialect]:
        return BY_DRIVER.get(self.abilities.getDriverName(), Dialect)

    def check_open(self) -> None:
        if self.is_closed:
            raise InterfaceError("the connection is closed")

    def __enter__(self) -> Any:
        self.check_open()
        while self.abandoned:
            with self._translation, suppress(JException):  # its failure is nothing to do with this call
                self.abandoned.popleft().close()
        return self.jdbc

    def __exit__(self, error_type: object, error: BaseException | None, traceback: object) -> None:
        if error is not None:
            self._translation.__exit__(error_type, error, traceback)

    def close(self) -> None:
        if self.is_closed:
            return
        try:
            if not self.vm.is_closed:
                with self as jdbc:
                    # JDBC lets `close` commit. If this fails, the connection is lost, and its transaction with it.
                    with suppress(JException):
                        if not jdbc.getAutoCommit():
                            jdbc.rollback()
                    jdbc.close()  # and its statements
        finally:
            self.is_closed = True
            self._on_close()
