"""What needs no driver from the network."""

import enum
import pickle
import struct
from datetime import date, datetime, time, timedelta
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import numpy
import pytest
from hypothesis import given, settings, strategies

import pyjava
from pyjava import dbapi
from pyjava.dbapi import machines
from pyjava.dbapi.errors import AsDatabaseErrors
from pyjava.dbapi.parameters import plain
from pyjava.dbapi.values import widened


@pytest.fixture(scope="module")
def vm():
    with pyjava.VM(properties={"user.timezone": "Asia/Tokyo"}) as opened:
        yield opened


def test_the_module_is_as_pep_249_says():
    assert (dbapi.apilevel, dbapi.paramstyle, dbapi.threadsafety) == ("2.0", "qmark", 1)
    assert {each.__name__ for each in dbapi.DatabaseError.__subclasses__()} >= {
        "DataError", "IntegrityError", "InternalError", "NotSupportedError", "OperationalError", "ProgrammingError"
    }  # fmt: skip
    assert dbapi.InterfaceError.__bases__ == dbapi.DatabaseError.__bases__ == (dbapi.Error,)
    assert not issubclass(dbapi.Warning, dbapi.Error)
    moment = dbapi.Timestamp(2024, 2, 29, 1, 2, 3)
    made = [make(moment.timestamp()) for make in (dbapi.DateFromTicks, dbapi.TimeFromTicks, dbapi.TimestampFromTicks)]
    assert made == [dbapi.Date(2024, 2, 29), dbapi.Time(1, 2, 3), moment]
    assert dbapi.SqlType.CLOB == dbapi.STRING != dbapi.BINARY != dbapi.SqlType.CLOB


def test_the_type_codes_are_jdbcs(vm):
    known = {each.name(): each.getVendorTypeNumber() for each in vm.load_class("java.sql.JDBCType").values()}
    assert {each.name: each.value for each in dbapi.SqlType} == known


@pytest.mark.parametrize(
    ("class_name", "state", "expected"),
    [
        ("SQLException", "23505", dbapi.IntegrityError),
        ("SQLException", "08006", dbapi.OperationalError),
        ("SQLException", "0A000", dbapi.NotSupportedError),
        ("SQLException", "HY000", dbapi.DatabaseError),
        ("SQLException", None, dbapi.DatabaseError),
        ("SQLDataException", None, dbapi.DataError),
        ("SQLSyntaxErrorException", "90022", dbapi.ProgrammingError),
        ("SQLTimeoutException", None, dbapi.OperationalError),
    ],
)
def test_an_exception_is_translated(vm, class_name, state, expected):
    original = vm.load_class(f"java.sql.{class_name}")("why", state, 7)
    batch = vm.load_class("java.sql.BatchUpdateException")("why", state, 7, [1], original)
    for thrown in (original, batch):
        with pytest.raises(dbapi.Error) as raised, AsDatabaseErrors():
            raise thrown
        copy = pickle.loads(pickle.dumps(raised.value))
        assert (type(copy), str(copy), copy.sqlstate, copy.vendor_code) == (expected, "why", state, 7)
        assert raised.value.__cause__ is thrown


def test_a_missing_driver_has_a_remedy_and_leaves_no_vm():
    with pytest.raises(dbapi.InterfaceError) as raised:
        dbapi.connect("jdbc:postgresql://127.0.0.1/db?password=secret")
    assert 'dependencies=["org.postgresql:postgresql:VERSION"]' in str(raised.value)
    assert "secret" not in str(raised.value)
    assert () not in machines._by_class_path


@pytest.mark.parametrize(
    ("url", "settings", "message"),
    [
        ("postgresql://127.0.0.1/db", {}, 'starts with "jdbc:"'),
        ("jdbc:odd:x", {}, "no JDBC driver takes this jdbc:odd: URL.*GROUP:ARTIFACT"),
        ("jdbc:odd:x", {"driver": "org.odd.Driver"}, "org.odd.Driver is not on the class path.*class_path="),
        ("jdbc:odd:x", {"driver": "java.lang.Object"}, "not a java.sql.Driver"),
        ("jdbc:odd:x", {"dependencies": ["odd"]}, "odd"),
    ],
)
def test_a_bad_argument_of_connect(vm, url, settings, message):
    with pytest.raises(dbapi.InterfaceError, match=message):
        dbapi.connect(url, vm=vm, **settings)


def test_parameters_become_plain_values():
    colour = enum.Enum("Colour", {"RED": "red"}, type=str).RED
    given = [colour, bytearray(b"a"), numpy.timedelta64(1500, "ns"), numpy.array(1), numpy.array([[1.5]])]
    expected = ["red", b"a", timedelta(microseconds=1), 1, [[1.5]]]
    assert [(type(each), each) for each in plain(given)] == [(type(each), each) for each in expected]
    given.append(given)
    with pytest.raises(dbapi.DataError):
        plain(given)
    with pytest.raises(dbapi.DataError):
        plain(time(1, tzinfo=ZoneInfo("Asia/Tokyo")))
    with pytest.raises(dbapi.DataError):
        plain(numpy.datetime64("12345-01-01"))
    with pytest.raises(dbapi.ProgrammingError):
        plain({})


@settings(derandomize=True, deadline=None)
@given(strategies.floats(width=32, allow_nan=False))
def test_a_widened_float_is_the_same_float(single):
    assert struct.pack("f", widened(single)) == struct.pack("f", single)


class OldStatement:
    """A driver's statement from before java.time and batches. Its one row holds its parameters."""

    def __init__(self, vm):
        self.vm, self.values = vm, {}

    def setObject(self, index, value):
        if not isinstance(value, self.vm.load_class("java.util.Date")):
            raise self.vm.load_class("java.sql.SQLDataException")("unknown class")
        self.values[index] = value

    def execute(self):
        return True

    def executeUpdate(self):
        return 2

    def close(self):
        pass

    def getResultSet(self):
        columns, steps = self.vm.load_class("javax.sql.rowset.RowSetMetaDataImpl")(), iter([True, False])
        columns.setColumnCount(len(self.values))
        for index, value in self.values.items():
            columns.setColumnType(index, dbapi.SqlType[type(value).__name__.upper()].value)
        getters = dict.fromkeys(["getDate", "getTime", "getTimestamp"], self.values.get)
        return SimpleNamespace(
            getMetaData=lambda: columns, next=steps.__next__, close=self.close, getObject=refusal(self.vm), **getters
        )


def refusal(vm):
    def refuse(*_):
        raise vm.load_class("java.sql.SQLFeatureNotSupportedException")("no")

    return refuse


def test_a_driver_that_can_do_little(vm):
    abilities = dict.fromkeys(["supportsBatchUpdates", "supportsGetGeneratedKeys", "supportsTransactions"], bool)
    jdbc = SimpleNamespace(
        getMetaData=lambda: SimpleNamespace(getDriverName=str, **abilities),
        prepareStatement=lambda sql: OldStatement(vm),
        setAutoCommit=refusal(vm),
        getAutoCommit=lambda: True,
        close=lambda: None,
    )
    with dbapi.Connection(vm, jdbc) as connection:
        row = (date(2024, 2, 29), time(1, 2, 3), datetime(2024, 2, 29, 1, 2, 3, 456789))
        assert connection.cursor().execute("values (?, ?, ?)", row).fetchall() == [row]
        assert connection.cursor().executemany("insert (?, ?, ?)", [row] * 3).rowcount == 6
        with pytest.raises(dbapi.NotSupportedError):
            connection.rollback()
