"""The kind of a Python value: all that the choice of an overload and of a conversion may depend on."""

from __future__ import annotations

import io
import os
from collections.abc import Collection, Iterable, Mapping, Set
from decimal import Decimal
from numbers import Integral, Real
from types import FunctionType, MethodType
from typing import Any, NamedTuple

from pyjava.api.objects import JClass, JObject
from pyjava.api.primitives import MARKED_TYPES, RANGES, is_char
from pyjava.api.times import sort_of
from pyjava.vm.host.code import parameter_names, takes_any_number

MAX_NESTING = 100
INTERFACES = "_java_interfaces"  # the attribute in which `implements` leaves their names

# By the struct module's letter and the size of an item. Unsigned bytes are Java's bytes, bit for bit.
_BUFFER_TYPES = {
    ("?", 1): "Z", ("b", 1): "B", ("B", 1): "B", ("c", 1): "B", ("H", 2): "C", ("h", 2): "S", ("i", 4): "I",
    ("l", 8): "J", ("q", 8): "J", ("f", 4): "F", ("d", 8): "D",
}  # fmt: skip


class Kind(NamedTuple):
    form: str
    detail: Any = None


NULL, BOOLEAN, FLOAT = Kind("null"), Kind("primitive", "Z"), Kind("float")
INT, LONG, HUGE = Kind("integer", "I"), Kind("integer", "J"), Kind("integer")
TEXT, LETTER = Kind("text", False), Kind("text", True)
_SCALARS = {type(None): NULL, bool: BOOLEAN, float: FLOAT}
_SCALARS |= {marked: Kind("primitive", marked.descriptor) for marked in MARKED_TYPES}


def kind_of(value: Any, depth: int = 0) -> Kind:
    if known := _SCALARS.get(type(value)):
        return known
    if isinstance(value, JObject) and isinstance(type(value), JClass):
        return Kind("object", value._class)
    if isinstance(value, str):
        return LETTER if is_char(value) else TEXT
    if isinstance(value, int | Integral):
        return INT if int(value) in RANGES["I"] else LONG if int(value) in RANGES["J"] else HUGE
    if isinstance(value, JClass):
        return Kind("class", value._class)
    if hasattr(type(value), INTERFACES):
        return Kind("implementation", type(value))
    if isinstance(value, Real):
        return FLOAT
    if isinstance(value, Decimal):
        return Kind("decimal")
    if isinstance(value, os.PathLike):
        return Kind("path")
    if sort := sort_of(value):
        return Kind("time", sort)
    if streams := _streams_for(value):
        return Kind("file", streams)
    if callable(value):
        return Kind("callable", arities_of(value))
    return _kind_of_container(value, depth)


def _streams_for(value: Any) -> tuple[str, ...]:
    """The Java streams that it can be, if it is a file."""
    if isinstance(value, io.IOBase):
        abilities = value.readable(), value.writable()
    elif isinstance(value, Collection) or callable(value):
        return ()
    else:
        abilities = hasattr(value, "read"), hasattr(value, "write")
    names = ("Reader", "Writer") if hasattr(value, "encoding") else ("InputStream", "OutputStream")
    return tuple([f"java/io/{name}" for name, is_able in zip(names, abilities, strict=True) if is_able])


def _kind_of_container(value: Any, depth: int) -> Kind:
    if depth == MAX_NESTING:
        raise ValueError(f"a value for Java contains itself, or is nested more than {MAX_NESTING} deep")

    def kinds_of(items: Iterable[Any]) -> frozenset[Kind]:
        return frozenset([kind_of(item, depth + 1) for item in items])

    if isinstance(value, Mapping):
        return Kind("mapping", kinds_of(value) | kinds_of(value.values()))
    if isinstance(value, Set):
        return Kind("set", kinds_of(value))
    try:
        view = memoryview(value)
    except (TypeError, ValueError):
        return Kind("sequence", kinds_of(value)) if isinstance(value, Collection) else Kind("other", type(value))
    descriptor = _BUFFER_TYPES.get((view.format.lstrip("@=<"), view.itemsize))
    if view.ndim == 0:  # one of NumPy's scalars
        return Kind("primitive", descriptor) if descriptor else Kind("other", type(value))
    return Kind("buffer", descriptor) if descriptor and view.ndim == 1 else Kind("sequence", kinds_of(value))


def arities_of(function: Any) -> range | None:
    """How many arguments it can be called with, where that is quick to tell."""
    bound = isinstance(function, MethodType)
    function = function.__func__ if bound else function
    if not isinstance(function, FunctionType) or takes_any_number(function):
        return None
    most = len(parameter_names(function)) - bound
    return range(most - len(function.__defaults__ or ()), most + 1)


def describe(value: Any) -> str:
    """Its type, for a message."""
    return (
        value._class.java_name if isinstance(type(value), JClass) else "None" if value is None else type(value).__name__
    )
