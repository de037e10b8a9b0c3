"""`jpype.dbapi2`. The layer has one VM for each process, so the program runs in a process of its own."""

import sys

import pytest
from support.databases import H2
from support.launch import launch

from pyjava.fetching.maven import fetch_jars

PROGRAM = """
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime
from decimal import Decimal

import jpype
import jpype.dbapi2 as dbapi2
from pytest import raises

jpype.startJVM(classpath=sys.argv[1:])
URL = "jdbc:h2:mem:a"
keeper = dbapi2.connect(URL, driver="org.h2.Driver", driver_args={"user": "me", "password": "word"})
with raises(jpype.JClass("java.sql.SQLException")) as refusal:
    dbapi2.connect(URL)
assert isinstance(refusal.value, dbapi2.Error)

with dbapi2.connect(URL, user="me", password="word") as connection, connection.cursor() as cursor:
    cursor.execute("create table t (id int auto_increment primary key, a varchar, b dec(5, 2), c timestamp, d blob)")
    row = ["é", Decimal("1.50"), datetime(2024, 2, 29, 1, 2, 3, 4), b"\\xff"]
    cursor.executemany("insert into t (a, b, c, d) values (?, ?, ?, ?)", [row, [None] * 4], keys=True)
    assert (cursor.rowcount, cursor.lastrowid) == (2, [1, 2])
    assert list(cursor.execute("select * from t")) == [[1, *row], [2, *[None] * 4]]
    assert cursor.description[0][:2] == ("ID", dbapi2.NUMBER) and cursor.description[0][1] != dbapi2.STRING

    query = "select a, c from t where id = 1"
    assert isinstance(cursor.execute(query).fetchone(converters=None)[0], jpype.JString)
    assert cursor.execute(query).fetchall(types=[dbapi2.STRING, dbapi2.DATE]) == [["é", date(2024, 2, 29)]]
    assert cursor.execute(query).fetchmany(converters=[len, str]) == [[1, "2024-02-29 01:02:03.000004"]]

    with raises(dbapi2.InterfaceError):
        cursor.execute("select ?", [1j])
    connection.adapters[complex] = str
    assert cursor.execute("select ?", [1j]).fetchone() == ["1j"]

    dbapi2.JDBCType("JSON", getter="getString")
    assert cursor.execute("select json '[1]'").fetchone() == ["[1]"]
    with raises(dbapi2.ProgrammingError):
        cursor.execute("selec")
    with ThreadPoolExecutor() as pool, raises(dbapi2.ProgrammingError, match="another thread"):
        pool.submit(cursor.execute, query).result()

with raises(dbapi2.ProgrammingError):
    connection.close()
print(keeper.cursor().execute("select count(*) from t").fetchone())
"""


@pytest.mark.slow
def test_a_program_written_for_jpype(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM, encoding="utf-8")
    outcome = launch([sys.executable, "-m", "pyjava.jpype", "program.py"], *fetch_jars([H2]), cwd=tmp_path)
    assert outcome == ("[0]\n", "", 0), outcome.stderr
