"""Finding a driver, and connecting through it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from typing import Any

from pyjava.api.errors import StartError
from pyjava.api.objects import JException
from pyjava.api.vm import VM, Path
from pyjava.dbapi import machines
from pyjava.dbapi.connection import Connection
from pyjava.dbapi.errors import AsDatabaseErrors, InterfaceError, OperationalError, is_a, is_sql_exception
from pyjava.fetching.errors import FetchError

_ARTIFACTS = {
    "db2": "com.ibm.db2:jcc",
    "duckdb": "org.duckdb:duckdb_jdbc",
    "h2": "com.h2database:h2",
    "hsqldb": "org.hsqldb:hsqldb",
    "mariadb": "org.mariadb.jdbc:mariadb-java-client",
    "mysql": "com.mysql:mysql-connector-j",
    "oracle": "com.oracle.database.jdbc:ojdbc11",
    "postgresql": "org.postgresql:postgresql",
    "sqlite": "org.xerial:sqlite-jdbc",
    "sqlserver": "com.microsoft.sqlserver:mssql-jdbc",
}


def connect(
    url: str,
    user: str | None = None,
    password: str | None = None,
    *,
    vm: VM | None = None,
    dependencies: str | Iterable[str] = (),
    class_path: Path | Iterable[Path] = (),
    properties: Mapping[str, object] | None = None,
    driver: str | None = None,
    autocommit: bool = False,
) -> Connection:
    """Connect to the database at a JDBC URL, such as "jdbc:h2:mem:".

    The driver is among `dependencies`, which are Maven coordinates, or on `class_path`, or already in `vm`. Without
    `vm`, the connection has one for as long as it is open. `properties` go to the driver. `driver` names its class,
    for a jar that does not declare it as a service.
    """
    if not isinstance(url, str) or not url.lower().startswith("jdbc:"):
        raise InterfaceError('a JDBC URL is a string that starts with "jdbc:", as in "jdbc:postgresql://host/database"')
    settings = {**(properties or {}), **_given(user=user, password=password)}
    with (
        AsDatabaseErrors(lambda error: OperationalError if is_sql_exception(error) else None),
        ExitStack() as on_failure,
    ):
        try:
            entries = _entries(class_path, dependencies)
            vm, give_back = machines.borrow(entries) if vm is None else (_extended(vm, entries), lambda: None)
            on_failure.callback(give_back)
            vm.start()
        except (FetchError, StartError) as error:
            raise InterfaceError(str(error)) from error
        jdbc = open_jdbc(vm, url, settings, driver)
        on_failure.callback(jdbc.close)
        connection = Connection(vm, jdbc, autocommit, give_back)
        on_failure.pop_all()
    return connection


def _given(**values: object) -> dict[str, object]:
    return {name: value for name, value in values.items() if value is not None}


def _entries(class_path: Path | Iterable[Path], dependencies: str | Iterable[str]) -> list[str]:
    paths = [class_path] if isinstance(class_path, str | os.PathLike) else list(class_path)
    if coordinates := [dependencies] if isinstance(dependencies, str) else list(dependencies):
        from pyjava.fetching.maven import fetch_jars

        paths += fetch_jars(coordinates)
    return list(map(os.path.abspath, paths))


def _extended(vm: VM, entries: list[str]) -> VM:
    for entry in entries:
        vm.add_to_class_path(entry)
    return vm


def open_jdbc(vm: VM, url: str, settings: Mapping[str, object], driver: str | None) -> Any:
    """A `java.sql.Connection`."""
    manager, properties = vm.load_class("java.sql.DriverManager"), vm.load_class("java.util.Properties")()
    for name, value in _given(**settings).items():
        properties.setProperty(name, str(value).lower() if isinstance(value, bool) else str(value))
    if driver is not None:
        if (jdbc := _named_driver(vm, driver).connect(url, properties)) is None:
            raise InterfaceError(f"{driver} does not take this {_scheme(url)} URL")
        return jdbc
    if not _has_driver(manager, url):
        # DriverManager looks for services only once, and jars may have been added since. A driver registers itself.
        list(vm.load_class("java.util.ServiceLoader").load(vm.load_class("java.sql.Driver")))
        if not _has_driver(manager, url):
            raise InterfaceError(f"no JDBC driver takes this {_scheme(url)} URL. {_remedy(url)}")
    return manager.getConnection(url, properties)


def _has_driver(manager: Any, url: str) -> bool:
    try:
        return manager.getDriver(url) is not None
    except JException as error:
        if not is_sql_exception(error):
            raise
        return False


def _named_driver(vm: VM, name: str) -> Any:
    try:
        klass = vm.load_class(name)
    except JException as error:
        if not is_a(error, "java/lang/ClassNotFoundException"):
            raise
        raise InterfaceError(f"the driver {name} is not on the class path. {_remedy('')}") from error
    if not issubclass(klass, vm.load_class("java.sql.Driver")):
        raise InterfaceError(f"{name} is not a java.sql.Driver")
    return klass()


def _scheme(url: str) -> str:
    """The rest may hold a password."""
    return re.sub(r"(\w*:?[\w+.-]*:?).*", r"\1", url, count=1, flags=re.S)


def _remedy(url: str) -> str:
    artifact = _ARTIFACTS.get(_scheme(url).lower().removeprefix("jdbc:").rstrip(":"), "GROUP:ARTIFACT")
    return f'Name its jar with dependencies=["{artifact}:VERSION"] or class_path=["driver.jar"], or check the spelling.'
