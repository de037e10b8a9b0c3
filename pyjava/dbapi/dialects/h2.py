"""H2."""

from __future__ import annotations

from functools import partial
from typing import Any

from pyjava.dbapi.dialects.standard import Dialect, Reader, reading
from pyjava.dbapi.types import SqlType
from pyjava.dbapi.values import converted


class H2(Dialect):
    counts_parameters = True

    def bind(self, statement: Any, index: int, value: Any) -> None:
        if isinstance(value, list):  # `setArray` would take its dates through java.sql's classes
            self.element_type(value)  # which refuses a mixture
            statement.setObject(index, self.elements(value))
        else:
            super().bind(statement, index, value)

    def reader(self, source: Any, index: int, code: SqlType, type_name: str) -> Reader:
        if code == SqlType.OTHER and type_name.startswith(("JSON", "INTERVAL YEAR", "INTERVAL MONTH")):
            return partial(source.getString, index)
        if code == SqlType.OTHER and type_name.startswith("INTERVAL"):
            return reading(partial(source.getObject, index, self.vm.load_class("java.time.Duration")), converted)
        read = super().reader(source, index, code, type_name)
        is_row = code == SqlType.OTHER and type_name.startswith("ROW")  # which comes as a result set
        return reading(read, lambda rows: rows[0]) if is_row else read
