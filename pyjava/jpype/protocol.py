"""`jpype.protocol`: the types that conversions are registered for, and `_py()`, which converts the other way."""

from collections.abc import Callable, Mapping, Sequence, Set
from os import PathLike as SupportsPath
from typing import Any, Protocol, SupportsFloat, SupportsIndex

from pyjava.api.plain_values import to_python
from pyjava.jpype.customizers import JImplementationFor

__all__ = ["Callable", "Mapping", "Protocol", "Sequence", "Set", "SupportsFloat", "SupportsIndex", "SupportsPath"]


@JImplementationFor("java.math.BigDecimal")
@JImplementationFor("java.sql.Date")
@JImplementationFor("java.sql.Time")
@JImplementationFor("java.sql.Timestamp")
class _WithPythonValue:
    def _py(self) -> Any:
        return to_python(self)
