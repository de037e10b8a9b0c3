"""A connection and its transaction."""

from __future__ import annotations

import os
import threading
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self

from pyjava.api.objects import JException
from pyjava.api.vm import VM
from pyjava.dbapi import errors
from pyjava.dbapi.cursor import Cursor
from pyjava.dbapi.session import Session


class Connection:
    """A `with` block commits, or rolls back if it raises, and then closes the connection."""

    Warning, Error, InterfaceError = errors.Warning, errors.Error, errors.InterfaceError
    DatabaseError, DataError, OperationalError = errors.DatabaseError, errors.DataError, errors.OperationalError
    IntegrityError, InternalError = errors.IntegrityError, errors.InternalError
    ProgrammingError, NotSupportedError = errors.ProgrammingError, errors.NotSupportedError

    def __init__(
        self, vm: VM, jdbc: Any, autocommit: bool = False, on_close: Callable[[], None] = lambda: None
    ) -> None:
        """Take over a `java.sql.Connection`."""
        self._open(Session(vm, jdbc, on_close), autocommit)

    def _open(self, session: Session, autocommit: bool) -> None:
        self._session = session
        with session as jdbc:
            try:
                jdbc.setAutoCommit(bool(autocommit))
            except JException as error:
                if errors.standard_type(error) is not errors.NotSupportedError:  # a database may have no transactions
                    raise
        self._finalizer = weakref.finalize(self, _abandon, self._session, os.getpid())
        self._finalizer.atexit = False

    def __enter__(self) -> Self:
        self._session.check_open()
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        try:
            if error_type is None and not self.closed:
                self.commit()
        finally:
            self.close()

    @property
    def vm(self) -> VM:
        """The VM that the driver runs in."""
        return self._session.vm

    @property
    def jdbc(self) -> Any:
        """The `java.sql.Connection`, for what DB-API does not cover."""
        self._session.check_open()
        return self._session.jdbc

    @property
    def closed(self) -> bool:
        return self._session.is_closed

    @property
    def autocommit(self) -> bool:
        """Whether each statement is a transaction of its own. Turning it on commits."""
        with self._session as jdbc:
            return bool(jdbc.getAutoCommit())

    @autocommit.setter
    def autocommit(self, is_on: bool) -> None:
        with self._session as jdbc:
            jdbc.setAutoCommit(bool(is_on))

    def cursor(self) -> Cursor:
        self._session.check_open()
        return Cursor(self, self._session)

    def commit(self) -> None:
        with self._session as jdbc:
            if not jdbc.getAutoCommit():
                jdbc.commit()

    def rollback(self) -> None:
        with self._session as jdbc:
            if not jdbc.getAutoCommit():
                jdbc.rollback()
            elif not jdbc.getMetaData().supportsTransactions():
                raise errors.NotSupportedError("this database has no transactions")

    def close(self) -> None:
        """Roll back what is not committed, and close it and its cursors. A second call does nothing."""
        self._finalizer.detach()
        self._session.close()


def _abandon(session: Session, owner: int) -> None:
    """Python's collector may run in the middle of the VM's own work, so another thread calls Java."""
    if os.getpid() == owner and not session.vm.is_closed:  # a forked child shares its parent's socket
        threading.Thread(target=_close_quietly, args=(session,), name="pyjava.dbapi closer").start()


def _close_quietly(session: Session) -> None:
    with suppress(errors.Error):
        session.close()
