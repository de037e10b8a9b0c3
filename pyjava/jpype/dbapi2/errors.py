"""Where JPype's exceptions differ from `pyjava.dbapi`'s. An SQLException is itself an `Error`, so it stays."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from pyjava.api.objects import JException
from pyjava.dbapi import errors
from pyjava.jpype.customizers import JImplementationFor

with suppress(TypeError):  # the program has used the class already, so `pyjava.dbapi` will translate its instances
    JImplementationFor("java.sql.SQLException", base=True)(errors.Error)


class InterfaceError(errors.InterfaceError, TypeError):
    """An argument has a type that cannot be used, or a column cannot be read as the type that was asked for."""


@contextmanager
def raising(error_type: type[errors.Error]) -> Iterator[None]:
    """An SQLException in the block becomes this error."""
    try:
        yield
    except JException as error:
        if errors.is_sql_exception(error):
            raise error_type(str(error.getMessage())) from error
        raise
