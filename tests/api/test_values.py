"""Dates, times, UUIDs and files as arguments, and the deep conversion of results."""

import io
import tempfile
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from pathlib import Path
from uuid import UUID
from zoneinfo import ZoneInfo

import pandas
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import pyjava

REPEATED_HOUR = datetime(2024, 10, 27, 2, fold=1, tzinfo=ZoneInfo("Europe/Paris"))
OFFSETS = st.integers(-18 * 3600, 18 * 3600).map(lambda seconds: timezone(timedelta(seconds=seconds)))
SCALARS = st.one_of(
    st.dates(), st.times(), st.times(timezones=OFFSETS), st.datetimes(), st.datetimes(timezones=OFFSETS),
    st.timedeltas(), st.uuids(), st.decimals(allow_nan=False, allow_infinity=False), st.integers(-(2**63), 2**63 - 1),
    st.text(), st.binary(), st.none(),
)  # fmt: skip
SEEDED = settings(derandomize=True, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck))


@pytest.fixture
def java(vm):
    return vm.load_class


@SEEDED
@given(st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=5))
def test_a_value_comes_back_from_java_unchanged(vm, value):
    back = pyjava.to_python(vm.load_class("Sample").same(value))
    assert (back, type(back)) == (value, type(value))


@pytest.mark.parametrize(
    ("value", "java_class", "text"),
    [
        (date(1500, 2, 28), "java.time.LocalDate", "1500-02-28"),
        (time(1, 2, 3, 4), "java.time.LocalTime", "01:02:03.000004"),
        (time(1, tzinfo=UTC), "java.time.OffsetTime", "01:00Z"),
        (datetime(2024, 2, 29, 1), "java.time.LocalDateTime", "2024-02-29T01:00"),
        (pandas.Timestamp("2024-01-01 00:00:00.000000001"), "java.time.LocalDateTime", "2024-01-01T00:00:00.000000001"),
        (datetime(2024, 2, 29, tzinfo=UTC), "java.time.OffsetDateTime", "2024-02-29T00:00Z"),
        (REPEATED_HOUR, "java.time.ZonedDateTime", "2024-10-27T02:00+01:00[Europe/Paris]"),
        (timedelta(microseconds=-1), "java.time.Duration", "PT-0.000001S"),
        (UUID(int=2**128 - 2), "java.util.UUID", "ffffffff-ffff-ffff-ffff-fffffffffffe"),
    ],
)  # fmt: skip
def test_what_java_gets(sample, value, java_class, text):
    assert (sample.classOf(value), str(sample.same(value))) == (java_class, text)


def test_other_classes_take_a_time_where_they_are_declared(new_vm):
    vm = new_vm(properties={"user.timezone": "Europe/Paris"})
    moment, naive = datetime(1970, 1, 1, 0, 0, 1, 5000, UTC), datetime(1970, 1, 1, 1, 0, 1, 5000)

    def as_a(name, value):
        return vm.new_array(name, [value])[0]

    assert as_a("java.time.Instant", moment).toEpochMilli() == 1005
    for name in ("java.util.Date", "java.sql.Timestamp"):
        assert [as_a(name, each).getTime() for each in (moment, naive)] == [1005, 1005]
    for name, value in (("sql.Date", naive.date()), ("sql.Time", time(1, 2, 3, 4000)), ("sql.Timestamp", naive)):
        assert pyjava.to_python(as_a(f"java.{name}", value)) == value
    assert pyjava.to_python([as_a("java.util.Date", moment), as_a("java.time.Instant", moment)]) == [moment] * 2
    with pytest.raises(TypeError, match=r"cannot convert datetime to java\.time\.Instant"):
        as_a("java.time.Instant", naive)


def test_the_deep_conversion_gives_plain_types_and_leaves_the_rest(vm, java, sample):
    thread, entry = java("java.lang.Thread").currentThread(), java("java.util.Map").entry
    nested = java("java.util.Map").of(
        java("java.util.List").of(1, 2), java("java.util.Set").of(java("java.util.Set").of("a")),
        "rest", [java("java.util.Optional").empty(), java("java.io.File")("x"), java("java.lang.StringBuilder")("b"),
                 vm.new_array("int[]", [[1], []]), entry(Decimal("1.50"), pyjava.JLong(2)), thread],
    )  # fmt: skip
    plain = pyjava.to_python(nested)
    assert plain == {(1, 2): {frozenset("a")}, "rest": [None, Path("x"), "b", [[1], []], (Decimal("1.50"), 2), thread]}
    assert type(plain["rest"][4][1]) is int
    assert repr(pyjava.to_python(sample.same(REPEATED_HOUR))) == repr(REPEATED_HOUR)


def test_the_deep_conversion_refuses_what_it_cannot_copy_whole(java):
    endless, keys = java("java.util.ArrayList")(), java("java.util.HashMap")()
    endless.add(endless)
    keys[1], keys[pyjava.JLong(1)] = "int", "long"
    with pytest.raises(ValueError, match="contains itself"):
        pyjava.to_python(endless)
    with pytest.raises(ValueError, match="one would be lost"):
        pyjava.to_python(keys)


def test_a_shared_container_is_copied_once(java):
    tower = java("java.util.List").of()
    for _ in range(60):
        tower = java("java.util.List").of(tower, tower)
    plain = pyjava.to_python(tower)
    assert plain[0] is plain[1]


def test_binary_files_are_streams_and_stay_open(java):
    data, packed = bytes(range(256)) * 1000, io.BytesIO()
    with java("java.util.zip.GZIPOutputStream")(packed) as stream:
        stream.write(data)
        stream.write(-1)
    packed.seek(0)
    with java("java.util.zip.GZIPInputStream")(packed) as stream:
        assert bytes(stream.readAllBytes()) == data + b"\xff"
    assert not packed.closed


@SEEDED
@given(st.text(), st.integers(1, 4))
def test_text_survives_any_size_of_buffer(vm, text, size):
    copy = io.StringIO(newline="")
    source = vm.load_class("java.io.BufferedReader")(io.StringIO(text, newline=""), size)
    with vm.load_class("java.io.BufferedWriter")(copy, size) as sink:
        while (unit := source.read()) >= 0:
            sink.write(unit)
    assert copy.getvalue() == text
    assert pyjava.as_file(vm.load_class("java.io.StringReader")(text)).read() == text


def test_a_text_file_is_a_reader_or_a_writer(java):
    assert list(java("java.util.Scanner")(io.StringIO("a \N{SNAKE} c"))) == ["a", "\N{SNAKE}", "c"]
    with tempfile.NamedTemporaryFile("w+", encoding="latin-1") as file:
        with java("java.io.PrintWriter")(file) as writer:
            writer.write("\N{SNAKE}été!", 2, 3)
        assert Path(file.name).read_bytes() == b"\xe9t\xe9"
    with pytest.raises(TypeError, match="no overload takes"):
        java("java.io.DataInputStream")(io.StringIO())


def test_a_files_failure_is_an_io_exception(java):
    with open("/dev/full", "wb", buffering=0) as full:
        stream = java("java.io.DataOutputStream")(full)
        with pytest.raises(java("java.io.IOException"), match="No space left"):
            stream.writeInt(1)
    with pytest.raises(java("java.io.IOException"), match="Stream closed"):
        stream.writeInt(1)
    with pytest.raises(java("java.lang.IndexOutOfBoundsException")):
        java("java.io.PushbackInputStream")(io.BytesIO(b"abc")).read(bytes(2), 1, 2)


def test_pandas_reads_and_writes_java_streams(java):
    table = pandas.DataFrame({"name": ["é", "\N{SNAKE}"] * 20_000, "count": range(40_000)})
    for output, source, content in (
        ("ByteArrayOutputStream", "ByteArrayInputStream", "toByteArray"),
        ("StringWriter", "StringReader", "toString"),
    ):
        stream = java(f"java.io.{output}")()
        with pyjava.as_file(stream) as file:
            table.to_csv(file, index=False)
        assert pandas.read_csv(pyjava.as_file(java(f"java.io.{source}")(getattr(stream, content)()))).equals(table)


def test_closing_the_file_closes_the_stream(java):
    reader = java("java.io.StringReader")("one\r\ntwo")
    with pyjava.as_file(reader) as file:
        assert list(file) == ["one\r\n", "two"]
    with pytest.raises(java("java.io.IOException"), match="closed"):
        reader.read()
    with pytest.raises(TypeError, match="not str"):
        pyjava.as_file("name")
