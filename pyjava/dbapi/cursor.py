"""Running statements, and fetching their rows."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, islice
from typing import Any, Self

from pyjava.api.errors import VMClosed
from pyjava.api.objects import JException
from pyjava.dbapi.dialects.standard import Reader
from pyjava.dbapi.errors import InterfaceError, ProgrammingError
from pyjava.dbapi.parameters import plain_row
from pyjava.dbapi.session import Session
from pyjava.dbapi.types import Column, SqlType

Row = tuple[Any, ...]

_BATCH = 1000  # rows that `executemany` lets the driver hold
_RETURN_GENERATED_KEYS = 1
_IN, _IN_OUT, _OUT = 1, 2, 4


class Cursor:
    """A `with` block closes it."""

    _statement: Any = None

    def __init__(self, connection: Any, session: Session) -> None:
        self.connection = connection
        self.arraysize = 1
        self.description: tuple[Column, ...] | None = None
        self.rowcount = -1
        self.rownumber: int | None = None
        self.lastrowid: Any = None
        self._session = session
        self._is_closed = False
        self._result_set: Any = None  # until its last row has been read
        self._readers: list[Reader] = []

    def __enter__(self) -> Self:
        self._check_open()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __del__(self) -> None:
        if self._statement is not None:  # a finalizer is no place to call Java
            self._session.abandoned.append(self._statement)

    @property
    def closed(self) -> bool:
        return self._is_closed or self._session.is_closed

    def close(self) -> None:
        """A second call does nothing."""
        was_open, self._is_closed = not self.closed, True
        if was_open and not self._session.vm.is_closed:
            with self._session:
                self._close_statement()

    def _check_open(self) -> None:
        self._session.check_open()
        if self._is_closed:
            raise InterfaceError("the cursor is closed")

    def _close_statement(self) -> None:
        statement, self._statement, self._result_set = self._statement, None, None
        if statement is not None:
            statement.close()  # and its result set

    def _forget_result(self) -> None:
        self.description, self.rowcount, self.rownumber, self._result_set = None, -1, None, None

    # Running

    @contextmanager
    def _running(self, sql: str) -> Iterator[Any]:
        """The last statement is closed first, and a new one if it fails."""
        self._check_open()
        with self._session as jdbc:
            self._close_statement()
            self._forget_result()
            self.lastrowid = None
            if not isinstance(sql, str):
                raise ProgrammingError(f"SQL is a str, not {type(sql).__name__}")
            self._session.dialect.check(sql)
            try:
                yield jdbc
            except BaseException:
                self._forget_result()
                with suppress(JException, VMClosed):
                    self._close_statement()
                raise

    def execute(self, operation: str, parameters: Iterable[Any] | None = None) -> Self:
        """Run a statement, with a parameter for each `?`."""
        dialect = self._session.dialect
        with self._running(operation) as jdbc:
            values = self._values(parameters)
            wants_keys = dialect.wants_keys(operation) and self._session.abilities.supportsGetGeneratedKeys()
            self._statement = self._prepared(jdbc.prepareStatement, operation, wants_keys)
            self._bind(values, self._parameter_count(values))
            self._take_result(self._statement.execute())
            if self.description is None:
                self.rowcount = dialect.update_count(operation, self.rowcount)
                if wants_keys and self.rowcount == 1:
                    self.lastrowid = dialect.generated_key(self._statement)
        return self

    def executemany(self, operation: str, seq_of_parameters: Iterable[Iterable[Any]]) -> Self:
        """Run a statement for each sequence of parameters, in batches. It gives no rows."""
        with self._running(operation) as jdbc:
            if not isinstance(seq_of_parameters, Iterable):
                raise ProgrammingError(f"executemany takes rows of parameters, not {type(seq_of_parameters).__name__}")
            self._statement = self._prepared(jdbc.prepareStatement, operation)
            total, is_known = 0, True
            for count in self._run_for_each(map(self._values, seq_of_parameters)):
                total, is_known = total + count, is_known and count >= 0
            self.rowcount = self._session.dialect.update_count(operation, total) if is_known else -1
        return self

    def _run_for_each(self, rows: Iterator[list[Any]]) -> Iterator[int]:
        if (first := next(rows, None)) is None:
            return
        statement, count, rows = self._statement, self._parameter_count(first), chain([first], rows)
        has_batches = self._session.abilities.supportsBatchUpdates()
        while batch := list(islice(rows, _BATCH)):
            for values in batch:
                self._bind(values, count)
                if has_batches:
                    statement.addBatch()
                else:
                    yield statement.executeUpdate()
            if has_batches:
                yield from statement.executeBatch()

    def callproc(self, procname: str, parameters: Iterable[Any] = ()) -> Row:
        """Call a stored procedure, whose name becomes part of the SQL. Gives the parameters, with OUT ones replaced."""
        with self._running(procname) as jdbc:
            given = list(parameters) if isinstance(parameters, Iterator) else parameters
            values = self._values(given)
            call = f"{{call {procname}({', '.join('?' * len(values))})}}"
            statement = self._statement = self._prepared(jdbc.prepareCall, call)
            outputs: dict[int, Reader] = {}
            for index, (value, mode) in enumerate(zip(values, self._modes(len(values)), strict=True), 1):
                if mode != _OUT:
                    self._bind_one(index, value)
                if mode in (_IN_OUT, _OUT):
                    declared = statement.getParameterMetaData()
                    statement.registerOutParameter(index, code := declared.getParameterType(index))
                    outputs[index] = self._output_reader(index, code)
            self._take_result(statement.execute())
            originals = enumerate(given if values else (), 1)
            return tuple(outputs[index]() if index in outputs else each for index, each in originals)

    def _output_reader(self, index: int, code: int) -> Reader:
        return self._session.dialect.reader(self._statement, index, SqlType(code), "")

    def _modes(self, count: int) -> list[int]:
        with suppress(JException):  # a driver that cannot tell them
            if count and self._session.dialect.tells_parameter_modes:
                return list(map(self._statement.getParameterMetaData().getParameterMode, range(1, count + 1)))
        return [_IN] * count

    def _values(self, parameters: Any) -> list[Any]:
        return plain_row(parameters)

    def _prepared(self, prepare: Callable[..., Any], sql: str, wants_keys: bool = False) -> Any:
        return prepare(sql, _RETURN_GENERATED_KEYS) if wants_keys else prepare(sql)

    def _parameter_count(self, values: Sequence[Any]) -> int:
        """Where the driver is not asked, it complains itself."""
        is_asked = self._session.dialect.counts_parameters
        return self._statement.getParameterMetaData().getParameterCount() if is_asked else len(values)

    def _bind(self, values: Sequence[Any], count: int) -> None:
        if len(values) != count:
            raise ProgrammingError(f"the statement takes {count} parameter{'s' * (count != 1)}, not {len(values)}")
        for index, value in enumerate(values, 1):
            self._bind_one(index, value)

    def _bind_one(self, index: int, value: Any) -> None:
        self._session.dialect.bind(self._statement, index, value)

    def _take_result(self, has_rows: bool) -> None:
        if not has_rows:
            self.rowcount = self._statement.getUpdateCount()
            return
        dialect, rows = self._session.dialect, self._statement.getResultSet()
        columns = rows.getMetaData()
        self.description = tuple(dialect.describe(columns, index + 1) for index in range(columns.getColumnCount()))
        self._result_set, self._readers, self.rownumber = rows, dialect.readers(rows), 0

    def nextset(self) -> bool | None:
        """Go to the statement's next result, which is rows or a count. Gives None if there is none."""
        self._check_open()
        if self._statement is None:
            raise ProgrammingError("no statement has been run")
        with self._session:
            has_rows = self._statement.getMoreResults()
            if not has_rows and self._statement.getUpdateCount() == -1:
                self._result_set = None
                return None
            self._forget_result()
            self._take_result(has_rows)
            return True

    def setinputsizes(self, sizes: Sequence[Any]) -> None:
        """JDBC needs no sizes."""
        self._check_open()

    def setoutputsize(self, size: int, column: int | None = None) -> None:
        """JDBC needs no sizes."""
        self._check_open()

    # Fetching

    def fetchone(self) -> Row | None:
        return rows[0] if (rows := self._fetch(1)) else None

    def fetchmany(self, size: int | None = None) -> list[Row]:
        size = self.arraysize if size is None else size
        if size < 0:
            raise ProgrammingError(f"cannot fetch {size} rows")
        return self._fetch(size)

    def fetchall(self) -> list[Row]:
        return self._fetch(None)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Row:
        if (row := self.fetchone()) is None:
            raise StopIteration
        return row

    next = __next__

    def _fetch(self, limit: int | None) -> list[Row]:
        self._check_open()
        if self.rownumber is None:
            raise ProgrammingError("there are no rows to fetch: the last statement, if any, gave no result set")
        if self._result_set is None:
            return []
        with self._session:
            readers, steps = self._readers, islice(iter(self._result_set.next, False), limit)
            rows = [tuple([read() for read in readers]) for _ in steps]
            self.rownumber += len(rows)
            if limit is None or len(rows) < limit:
                ended, self._result_set, self.rowcount = self._result_set, None, self.rownumber
                ended.close()
            return rows
