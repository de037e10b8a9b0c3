"""Connecting, and what is particular to one driver."""

import doctest
import re
import threading
from datetime import date
from decimal import Decimal
from uuid import UUID

import pytest
from support.databases import H2, HSQLDB, SQLITE, USER
from support.launch import ROOT

import pyjava
from pyjava import dbapi

pytestmark = pytest.mark.slow


def on(database):
    return pytest.mark.parametrize("database", [database])


@pytest.mark.filterwarnings("ignore:pandas only supports SQLAlchemy")
def test_the_examples_of_the_manual(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```pycon\n(.*?)```", (ROOT / "docs/dbapi.md").read_text(), re.S)
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks), {}, "dbapi", None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert (failed, attempted > 8) == (0, True)


def test_connections_without_a_vm_see_each_others_locks(tmp_path, capfd, without_collector):
    url, settings = f"jdbc:sqlite:{tmp_path}/db", {"dependencies": [SQLITE], "properties": {"busy_timeout": 0}}
    first, second = dbapi.connect(url, **settings), dbapi.connect(url, **settings)
    first.cursor().execute("create table t (a)")
    with pytest.raises(dbapi.OperationalError, match="locked"):
        second.cursor().execute("create table u (a)")
    first.close()
    assert second.cursor().execute("select count(*) from sqlite_master").fetchall() == [(0,)]
    vm = second.vm
    del second  # which closes it too
    for closer in [each for each in threading.enumerate() if each.name == "pyjava.dbapi closer"]:
        closer.join()
    assert (vm.is_closed, capfd.readouterr().err) == (True, "")


def test_a_driver_with_no_dialect_is_added_to_a_running_vm():
    with pyjava.VM() as vm:
        with pytest.raises(dbapi.InterfaceError):
            dbapi.connect("jdbc:hsqldb:mem:a", vm=vm)
        connection = dbapi.connect("jdbc:hsqldb:mem:a", "SA", vm=vm, dependencies=HSQLDB)
        cursor = connection.cursor().execute(
            "create procedure p (in a int, inout b int, out c date) begin atomic set b = a + b; "
            "set c = date '2024-02-29'; end"
        )
        assert cursor.callproc("p", [1, 2, None]) == (1, 3, date(2024, 2, 29))
        cursor.execute("create table t (a uuid)")  # it has no key to generate, and its driver fails if asked for one
        assert cursor.execute("insert into t values (?)", [UUID(int=1)]).lastrowid is None
        assert cursor.execute("select * from t").fetchall() == [(UUID(int=1),)]
    with pytest.raises(dbapi.InterfaceError, match="VM is closed"):
        cursor.execute("values 1")
    connection.close()


def test_a_driver_by_its_class(drivers_vm):
    with dbapi.connect("jdbc:h2:mem:", vm=drivers_vm, driver="org.h2.Driver", dependencies=[H2]) as connection:
        assert connection.cursor().execute("select 1, row(2, 'a')").fetchall() == [(1, (2, "a"))]
    with pytest.raises(dbapi.InterfaceError, match=r"org.h2.Driver does not take this jdbc:sqlite: URL"):
        dbapi.connect("jdbc:sqlite:", vm=drivers_vm, driver="org.h2.Driver")


def test_a_failure_to_connect(drivers_vm, postgresql_url, tmp_path):
    with pytest.raises(dbapi.OperationalError, match="password") as raised:
        dbapi.connect(postgresql_url, USER, "wrong", vm=drivers_vm)
    assert raised.value.sqlstate == "28P01"
    for url in (f"jdbc:sqlite:{tmp_path}/no/such/db", f"jdbc:h2:{tmp_path}/db;IFEXISTS=TRUE"):
        with pytest.raises(dbapi.OperationalError):
            dbapi.connect(url, vm=drivers_vm)


@pytest.mark.parametrize("database", ["h2", "postgresql"])
def test_callproc(cursor):
    assert (cursor.callproc("lower", ["ABC"]), cursor.fetchall()) == (("ABC",), [("abc",)])
    with pytest.raises(dbapi.ProgrammingError):
        cursor.callproc("nothing")


@on("postgresql")
def test_several_results(people):
    people.execute("select 1 as a; delete from people; select 'x' as b")
    assert people.fetchall() == [(1,)]
    assert (people.nextset(), people.rowcount, people.description) == (True, 3, None)
    assert (people.nextset(), people.description[0].name, people.fetchall()) == (True, "b", [("x",)])
    assert (people.nextset(), people.nextset()) == (None, None)


@on("postgresql")
def test_the_types_of_postgresql(cursor):
    cursor.execute("create type mood as enum ('calm')").execute("create table t (a mood, b jsonb, c inet, d numeric)")
    cursor.execute("insert into t values (?, ?, ?, ?)", ["calm", "[1]", "127.0.0.1", Decimal("Infinity")])
    row = cursor.execute("select *, b'101', 1234.5::money from t").fetchone()
    assert row == ("calm", "[1]", "127.0.0.1", Decimal("Infinity"), "101", "$1,234.50")


@on("postgresql")
def test_a_user_who_may_only_insert(people):
    (schema,) = people.execute("select current_schema").fetchone()
    people.execute(f"create role writer; grant usage on schema {schema} to writer; grant insert on people to writer")
    assert people.execute("set role writer").execute("insert into people values (4, 'Di')").rowcount == 1


@on("postgresql")
def test_a_failed_transaction_and_a_lost_connection(cursor):
    with pytest.raises(dbapi.DataError):
        cursor.execute("select 1 / 0")
    with pytest.raises(dbapi.InternalError):
        cursor.execute("select 1")
    cursor.connection.rollback()
    with pytest.raises(dbapi.OperationalError):
        cursor.execute("select pg_terminate_backend(pg_backend_pid())")
    with pytest.raises(dbapi.OperationalError):
        cursor.execute("select 1")
    cursor.connection.close()


@on("sqlite")
@pytest.mark.parametrize("declared", ["", "integer", "date", "timestamp", "boolean", "uuid", "numeric"])
def test_a_value_of_sqlite_keeps_its_own_type(cursor, declared):
    values = [None, 7, 2**40, 1.5, "text", b"\0\xff"]
    cursor.execute(f"create table t (a {declared})").executemany("insert into t values (?)", zip(values))
    found = [value for (value,) in cursor.execute("select a from t")]
    assert (found, list(map(type, found))) == (values, list(map(type, values)))


@on("sqlite")
def test_sqlite_refuses_what_it_would_lose(people):
    for sql in ("delete from people where id = 1; delete from people", " -- nothing", ""):
        with pytest.raises(dbapi.ProgrammingError, match="one statement at a time"):
            people.execute(sql)
    people.execute("create trigger a after delete on people begin select case when 1 then 2 end; select 1; end;")
    assert people.execute("select ';' as [;], count(*) from people; /* ; a */ -- ; b").fetchall() == [(";", 3)]
    with pytest.raises(dbapi.DataError):
        people.execute("select ?", [2**63])
    with pytest.raises(dbapi.NotSupportedError):
        people.execute("select ?", [[1]])
