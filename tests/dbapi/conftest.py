import itertools
from contextlib import closing
from functools import partial

import pytest
from support.databases import H2, PASSWORD, POSTGRESQL, SQLITE, USER, postgresql_server

import pyjava
from pyjava import dbapi
from pyjava.fetching.maven import fetch_jars

_numbers = itertools.count()


@pytest.fixture(scope="package")
def drivers_vm():
    """Its zone has gaps in local time and is not Python's, so that a shift would show."""
    settings = {"properties": {"user.timezone": "America/New_York"}, "options": ["--enable-native-access=ALL-UNNAMED"]}
    with pyjava.VM(fetch_jars([H2, SQLITE, POSTGRESQL]), **settings) as vm:
        yield vm


@pytest.fixture(scope="package")
def postgresql_url():
    with postgresql_server() as url:
        yield url


@pytest.fixture(params=["h2", "sqlite", "postgresql"])
def database(request):
    return request.param


@pytest.fixture
def connect(database, drivers_vm, tmp_path, request):
    """Each call gives another connection to the test's own empty database."""
    name, properties = f"test{next(_numbers)}", {}
    if database == "postgresql":
        url, properties = request.getfixturevalue("postgresql_url"), {"currentSchema": name}
    else:
        url = f"jdbc:h2:mem:{name};DATABASE_TO_LOWER=TRUE" if database == "h2" else f"jdbc:sqlite:{tmp_path}/é.db"
    new, opened = partial(dbapi.connect, url, USER, PASSWORD, vm=drivers_vm, properties=properties), []

    def create(**settings):
        opened.append(new(**settings))
        return opened[-1]

    with closing(new(autocommit=True)) as keeper:  # H2 drops a database with its last connection
        if database == "postgresql":
            keeper.cursor().execute(f"create schema {name}")
        yield create
        for each in opened:
            each.close()


@pytest.fixture
def connection(connect):
    return connect()


@pytest.fixture
def cursor(connection):
    return connection.cursor()


@pytest.fixture
def people(cursor):
    """The cursor, after it has made and committed a table."""
    cursor.execute("create table people (id integer primary key, name varchar(9) not null, check (id > 0))")
    cursor.executemany("insert into people values (?, ?)", [(1, "Ada"), (2, "Bo"), (3, "Cy")])
    cursor.connection.commit()
    return cursor
