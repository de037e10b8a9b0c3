"""Python's values for what a driver hands out."""

from __future__ import annotations

from array import array
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import pyjava
from pyjava.api.objects import JObject
from pyjava.api.primitives import JByte, JChar, JFloat, JLong, JShort
from pyjava.api.protocols import JArray
from pyjava.dbapi.errors import DataError, is_a

Convert = Callable[[Any], Any]


def widened(single: float) -> float:
    """A 32-bit float as the database would print it: 1.1, and not 1.100000023841858."""
    for digits in range(6, 10):
        if array("f", [short := float(f"{single:.{digits}g}")])[0] == single:
            return short
    return float(single)


def converted(value: Any) -> Any:
    """A date, time or the like, as `pyjava.to_python` gives it."""
    try:
        return pyjava.to_python(value)
    except (ValueError, OverflowError) as error:
        raise DataError(f"Python's types cannot hold {value}: {error}") from error


def _text_of_clob(clob: Any) -> Any:
    return clob.getSubString(1, length) if (length := clob.length()) else ""


def _bytes_of_blob(blob: Any) -> bytes:
    return bytes(blob.getBytes(1, length)) if (length := blob.length()) else b""


def _of_object(value: Any) -> Any:
    """A vendor's own type becomes its text, since a row must outlast the connection's VM."""
    found = converted(value)
    return str(value) if isinstance(found, JObject) else python_value(found) if isinstance(found, int) else found


_BY_INTERFACE: dict[str, Convert] = {
    "[B": bytes,
    "java/sql/Clob": _text_of_clob,
    "java/sql/Blob": _bytes_of_blob,
    "java/sql/SQLXML": lambda xml: xml.getString(),
    "java/sql/RowId": lambda row_id: bytes(row_id.getBytes()),
    "java/sql/Array": lambda items: python_value(items.getArray()),
    "java/sql/Struct": lambda struct: tuple(map(python_value, struct.getAttributes())),
}
_UNMARKED: dict[type, Convert] = {JByte: int, JShort: int, JLong: int, JFloat: widened, JChar: str}


def python_value(value: Any) -> Any:
    """For any result of `getObject`."""
    if convert := _UNMARKED.get(type(value)):
        return convert(value)
    if not isinstance(value, JObject):
        return value
    for name, convert in _BY_INTERFACE.items():
        if is_a(value, name):
            return convert(value)
    return list(map(python_value, value)) if isinstance(value, JArray) else _of_object(value)


def decimal_of(text: str) -> Decimal:
    try:
        return Decimal(text)
    except ArithmeticError:
        raise DataError(f"the driver gives {text!r} for a decimal number") from None
