"""Python's values go into each database and come out the same."""

import math
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from uuid import UUID
from zoneinfo import ZoneInfo

import numpy
import pandas
import pytest

from pyjava import dbapi

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:pandas only supports SQLAlchemy")]

INDIA = timezone(timedelta(hours=5, minutes=30))
KEY = UUID("f47ac10b-58cc-4372-a567-0e02b2c3d479")
IN_A_GAP = datetime(2024, 3, 10, 2, 30, 0, 123456)  # New York had no such time
NOT_JULIAN = date(1582, 10, 10)
VALUES = {
    "boolean": [True, False],
    "smallint": [0, -32768],
    "integer": [0, 2**31 - 1],
    "bigint": [0, 1, -(2**63), 2**63 - 1],
    "real": [0.0, 1.1],
    "double precision": [0.0, 0.1, 1e308, 5e-324, math.inf],
    "numeric(12, 2)": [Decimal("0"), Decimal("-1234567890.12")],
    "varchar(20)": ["", "x", "it's ? é 日本 😀"],
    "clob": ["", "é" * 20_000],
    "blob": [b"", bytes(range(256)) * 80],
    "date": [date.min, NOT_JULIAN, date(2024, 2, 29), date.max],
    "time(6)": [time.min, time(2, 30, 1, 500), time.max],
    "time(6) with time zone": [time(2, 30, 1, 500, INDIA)],
    "timestamp": [datetime.min, datetime(1582, 10, 10, 1), datetime(1969, 1, 1, 0, 0, 0, 1), IN_A_GAP, datetime.max],
    "timestamp with time zone": [IN_A_GAP.replace(tzinfo=zone) for zone in (UTC, INDIA, ZoneInfo("Asia/Tokyo"))],
    "uuid": [KEY, UUID(int=0)],
}  # fmt: skip
SPELLINGS = {
    ("postgresql", "clob"): "text",
    ("postgresql", "blob"): "bytea",
    ("sqlite", "time(6) with time zone"): "time with time zone",
}


def stored(cursor, sql_type, values):
    cursor.execute(f"create table t (n integer, v {sql_type})")
    cursor.executemany("insert into t values (?, ?)", enumerate(values))
    # From its sixth run on, PostgreSQL's driver gets a query's values in binary.
    runs = 7 if "postgresql" in cursor.connection.jdbc.getMetaData().getURL() else 1
    results = [[value for (value,) in cursor.execute("select v from t order by n")] for _ in range(runs)]
    assert results == [results[0]] * runs
    return results[0]


def typed(values):
    return [(type(value), value) for value in values]


@pytest.mark.parametrize("sql_type", VALUES)
def test_a_round_trip(cursor, database, sql_type):
    values = [None, *VALUES[sql_type], None]
    assert typed(stored(cursor, SPELLINGS.get((database, sql_type), sql_type), values)) == typed(values)


def test_the_database_understands_a_value_as_python_does(cursor):
    """A round trip alone would hide a shift that reading undoes."""
    cursor.execute("create table t (d date, s timestamp)").execute(
        "insert into t values (?, ?)", [NOT_JULIAN, IN_A_GAP]
    )
    texts = cursor.execute("select cast(d as varchar), cast(s as varchar) from t where d = ?", ["1582-10-10"])
    assert texts.fetchall() == [("1582-10-10", "2024-03-10 02:30:00.123456")]


def test_numpy_and_pandas_scalars(cursor):
    cursor.execute("create table t (a bigint, b double precision, c boolean, d varchar(9), e timestamp, f date)")
    moment = numpy.datetime64("2024-03-10T02:30:00.123456789")
    rows = [
        (numpy.uint8(200), numpy.float32(0.5), numpy.True_, numpy.str_("x"), moment, numpy.datetime64("1582-10-10")),
        (numpy.int64(200), numpy.float64(0.5), True, "x", pandas.Timestamp(moment), NOT_JULIAN),
        (pandas.NA, pandas.NA, pandas.NA, pandas.NA, pandas.NaT, numpy.datetime64("NaT", "D")),
    ]
    cursor.executemany("insert into t values (?, ?, ?, ?, ?, ?)", rows)
    expected = (200, 0.5, True, "x", IN_A_GAP, NOT_JULIAN)
    assert cursor.execute("select * from t").fetchall() == [expected, expected, (None,) * 6]


def test_pandas_reads_with_its_own_dtypes(cursor):
    cursor.execute(
        "create table t (a integer, b bigint, c double precision, d numeric(5, 2), e boolean, f varchar(9), "
        "g timestamp, h timestamp with time zone)"
    )
    aware = IN_A_GAP.replace(tzinfo=UTC)
    rows = [(1, None, 0.5, Decimal("1.25"), True, "x", IN_A_GAP, aware), (2, 7, None, 3, False, None, None, aware)]
    cursor.executemany("insert into t values (?, ?, ?, ?, ?, ?, ?, ?)", rows)
    frame = pandas.read_sql("select * from t where a > ? order by a", cursor.connection, params=[0])
    assert "".join(dtype.kind for dtype in frame.dtypes) == "ifffbOMM"
    assert frame.iloc[0].drop("b").tolist() == [1, 0.5, 1.25, True, "x", IN_A_GAP, aware]
    chunks = pandas.read_sql("select a from t order by a", cursor.connection, chunksize=1)
    assert [chunk["a"].tolist() for chunk in chunks] == [[1], [2]]


@pytest.mark.parametrize("database", ["h2", "postgresql"])
class TestWithStrictTypes:
    @pytest.mark.parametrize("sql_type", [each for each in VALUES if each != "clob"])
    def test_an_array(self, cursor, sql_type):
        values = [[None, *VALUES[sql_type]], [], [None], None]
        found = stored(cursor, f"{sql_type.replace('blob', 'bytea')} array", values)
        assert (found, typed(found[0])) == (values, typed(values[0]))

    def test_a_nested_array(self, cursor, database):
        values = [[[1, 2], [None, 4]]]
        assert stored(cursor, "integer array array" if database == "h2" else "integer[][]", values) == values

    def test_an_array_in_a_condition(self, people):
        sql = "select id from people where id = any(?) and name = any(?)"
        assert people.execute(sql, [numpy.array([1, 2]), ("Bo", "Cy")]).fetchall() == [(2,)]
        with pytest.raises(dbapi.ProgrammingError):
            people.execute(sql, [[1, "a"], []])

    def test_numbers_of_any_size(self, cursor):
        values = [10**40, Decimal("0.12345678901234567890123456789")]
        assert stored(cursor, "numeric(80, 30)", values) == values

    def test_a_duration(self, cursor):
        values = [timedelta(2, 3, 4), -timedelta(microseconds=1), None]
        assert stored(cursor, "interval day to second(6)", values) == values

    def test_other_types_are_text(self, cursor, database):
        row = cursor.execute("select json '[1]', interval '3' month").fetchone()
        assert row == ("[1]", "INTERVAL '3' MONTH" if database == "h2" else "3 mons")

    def test_a_date_that_python_lacks(self, cursor):
        with pytest.raises(dbapi.DataError, match="12345"):
            cursor.execute("select date '12345-01-01'").fetchall()
