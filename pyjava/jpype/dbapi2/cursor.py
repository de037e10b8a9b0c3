"""JPype's cursors. A row is a list, and `types` and `converters` choose how each of its values crosses."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from threading import get_ident
from typing import Any, Self

from pyjava import dbapi
from pyjava.dbapi.errors import ProgrammingError
from pyjava.jpype.dbapi2.errors import InterfaceError, raising
from pyjava.jpype.dbapi2.jdbc_types import JDBCType, for_code, usual

Types = Sequence[JDBCType | None] | None
DEFAULT: Any = object()  # where None means "none at all"


def _check(value: Any, expected: type, what: str) -> None:
    if not isinstance(value, expected):
        raise InterfaceError(f"{what} cannot be of type {type(value).__name__}")


class Cursor(dbapi.Cursor):
    """Only the thread that made it may use it."""

    def __init__(self, connection: Any) -> None:
        super().__init__(connection, connection._session)
        self._thread = get_ident()
        self._wants_keys = False
        self._keys: list[int] | None = None
        self._parameter_types: Types = None
        self._declared_parameters: Any = None
        self._column_types: Sequence[JDBCType] | None = None

    def __exit__(self, *_: object) -> None:
        super().close()

    def close(self) -> None:
        """A second call is an error."""
        self._check_open()
        super().close()

    def _check_open(self) -> None:
        if self.closed:
            raise ProgrammingError("the cursor is closed")
        if get_ident() != self._thread:
            raise ProgrammingError("the cursor belongs to another thread")

    # Running

    def execute(self, operation: str, parameters: Any = None, *, types: Types = None, keys: bool = False) -> Self:
        """With `keys`, the driver is asked to keep generated keys for `lastrowid`."""
        self._begin(operation, types, keys)
        return super().execute(operation, parameters)

    def executemany(self, operation: str, seq_of_parameters: Any, *, types: Types = None, keys: bool = False) -> Self:
        self._begin(operation, types, keys)
        rows = () if seq_of_parameters is None else seq_of_parameters
        _check(rows, Iterable, "the rows of parameters")
        return super().executemany(operation, rows)

    def _run_for_each(self, rows: Iterator[list[Any]]) -> Iterator[int]:
        with raising(ProgrammingError):
            yield from super()._run_for_each(rows)

    def callproc(self, procname: str, parameters: Any = (), *, types: Types = None) -> Any:
        self._begin(procname, types, False)
        return list(super().callproc(procname, parameters))

    def _begin(self, sql: str, types: Types, keys: bool) -> None:
        self._check_open()
        _check(sql, str, "SQL")
        self._parameter_types, self._wants_keys, self._declared_parameters = types, keys, None

    def _values(self, parameters: Any) -> list[Any]:
        if isinstance(parameters, str | Mapping) or not isinstance(parameters, Iterable | None):
            raise InterfaceError(f"parameters are a sequence with a value for each ?, not {type(parameters).__name__}")
        adapters, values = self.connection.adapters, () if parameters is None else parameters
        adapted = [adapters[type(value)](value) if type(value) in adapters else value for value in values]
        if self._parameter_types and len(self._parameter_types) != len(adapted):
            raise ProgrammingError(f"there are {len(self._parameter_types)} types for {len(adapted)} parameters")
        return adapted

    def _prepared(self, prepare: Callable[..., Any], sql: str, wants_keys: bool = False) -> Any:
        with raising(ProgrammingError):
            return super()._prepared(prepare, sql, self._wants_keys)

    def _declared(self) -> Any:
        if self._declared_parameters is None:
            self._declared_parameters = self._statement.getParameterMetaData()
        return self._declared_parameters

    def _parameter_count(self, values: Sequence[Any]) -> int:
        """Some drivers fail to describe a statement that has no parameters."""
        return int(self._declared().getParameterCount()) if values else 0

    def _given_type(self, index: int) -> JDBCType | None:
        return self._parameter_types[index - 1] if self._parameter_types else None

    def _bind_one(self, index: int, value: Any) -> None:
        connection = self.connection
        setter = self._given_type(index) or connection.setters(connection, self._declared(), index - 1, type(value))
        if setter is None:
            raise InterfaceError(f"a {type(value).__name__} needs an adapter or a setter to be a parameter")
        setter.set(self._statement, index, value)

    def _output_reader(self, index: int, code: int) -> Callable[[], Any]:
        getter = self._given_type(index) or usual(for_code(code))
        return lambda: _by_type(self.connection.converters)(getter.get(self._statement, index, True))

    def _take_result(self, has_rows: bool) -> None:
        if has_rows:
            self._result_set, self._column_types = self._statement.getResultSet(), None
            meta = self._result_set.getMetaData()
            columns: Any = [_description(meta, index) for index in range(1, meta.getColumnCount() + 1)]
            self.description = columns
        self.rowcount = int(self._statement.getUpdateCount())

    @property
    def lastrowid(self) -> Any:
        """The generated key, a list of them if there are several, or None."""
        if self._keys is None and self._statement is not None:
            with self._session, self._statement.getGeneratedKeys() as rows:
                self._keys = [] if rows.isClosed() else [rows.getLong(1) for _ in iter(rows.next, False)]
        return self._keys[0] if self._keys and len(self._keys) == 1 else self._keys or None

    @lastrowid.setter
    def lastrowid(self, keys: list[int] | None) -> None:
        self._keys = keys

    @property
    def parameters(self) -> list[tuple[Any, ...]]:
        """For each of the last statement's: its type's name, its `JDBCType`, mode, precision, scale and nullability."""
        if self._statement is None:
            raise ProgrammingError("no statement has been run")
        with self._session:
            meta = self._declared()
            facts = (meta.getParameterMode, meta.getPrecision, meta.getScale, meta.isNullable)
            return [
                (str(meta.getParameterTypeName(at)), for_code(meta.getParameterType(at)), *[get(at) for get in facts])
                for at in range(1, meta.getParameterCount() + 1)
            ]

    # Fetching

    @property
    def resultSet(self) -> Any:
        """The `java.sql.ResultSet`, or None."""
        return self._result_set

    def fetchone(self, *, types: Any = None, converters: Any = DEFAULT) -> Any:
        return next(iter(self._rows(1, types, converters)), None)

    def fetchmany(self, size: int | None = None, *, types: Any = None, converters: Any = DEFAULT) -> list[Any]:
        return self._rows(self.arraysize if size is None else size, types, converters)

    def fetchall(self, *, types: Any = None, converters: Any = DEFAULT) -> list[Any]:
        """`converters` is a mapping by type, a function for each column, or None for Java's own values."""
        return self._rows(None, types, converters)

    def _rows(self, limit: int | None, types: Any, converters: Any) -> list[list[Any]]:
        self._check_open()
        if (rows := self._result_set) is None or self.description is None:
            raise ProgrammingError("there are no rows to fetch: the last statement, if any, gave no result set")
        connection, count = self.connection, len(self.description)
        converters = connection.converters if converters is DEFAULT else converters
        functions = converters if isinstance(converters, Sequence) else [_by_type(converters or {})] * count
        with self._session:
            if types is None and (types := self._column_types) is None:
                types = [connection.getters(connection, rows.getMetaData(), position) for position in range(count)]
            if not len(types) == len(functions) == count:
                raise ProgrammingError(f"types and converters need an item for each of the {count} columns")
            self._column_types = types
            columns = list(zip(range(1, count + 1), types, functions, strict=True))
            try:
                return [
                    [None if (value := kind.get(rows, at, False)) is None else use(value) for at, kind, use in columns]
                    for _ in islice(iter(rows.next, False), limit)
                ]
            except InterfaceError:
                raise
            except TypeError as error:
                raise InterfaceError(f"a converter has failed: {error}") from error


def _by_type(converters: Mapping[type, Callable[[Any], Any]]) -> Callable[[Any], Any]:
    return lambda value: convert(value) if (convert := converters.get(type(value))) else value


def _description(meta: Any, index: int) -> tuple[Any, ...]:
    name, type_name = str(meta.getColumnLabel(index)), str(meta.getColumnTypeName(index))
    size = meta.getColumnDisplaySize(index)
    return name, type_name, size, size, meta.getPrecision(index), meta.getScale(index), meta.isNullable(index)
