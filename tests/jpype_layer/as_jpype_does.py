"""Checks that pass on JPype too. They start a VM for the whole process, so test_jpype_layer.py runs them in a child."""

import copy
import datetime
import io
import pickle
import threading

import jpype
import jpype.imports
import numpy
import pytest
from jpype import JArray, JChar, JClass, JException, JImplements, JInt, JObject, JOverride, JProxy, JString, java
from jpype.pickle import JPickler, JUnpickler

OFTEN = range(30)  # enough for a call to get its shortcut


@JImplements("java.util.function.IntSupplier", deferred=True)
class Constant:
    def __init__(self, value):
        self.value = value

    @JOverride
    def getAsInt(self):
        return self.value


@jpype.JImplementationFor("java.util.BitSet")
class Bits:
    def __len__(self):
        return self.cardinality()


jpype.startJVM("-ea", "-Dgreeting=hello")


def test_a_string_is_javas_and_compares_as_pythons():
    text = java.lang.System.getProperty("greeting")
    assert not isinstance(text, str)
    assert (text.toUpperCase(), text + "!", text[1:3], text[-1], len(text)) == ("HELLO", "hello!", "el", "o", 5)
    assert {"hello": 1}[text] == 1 and text < "world" and "ell" in text and isinstance(text, JString)


def test_an_int_boxes_as_a_long_and_a_result_keeps_its_type():
    items = java.util.ArrayList()
    for _ in OFTEN:
        items.add(1)
        items.add(items.size())
    items.add(numpy.int16(1))
    assert [type(each).__name__[10:] for each in items[-3:]] == ["Long", "Integer", "Short"]
    assert (items[-2] + 1, items[-2].intValue(), copy.deepcopy(items[-2])) == (60, 59, 59)


def test_primitives_are_casts():
    assert (jpype.JByte(200), JInt(2**32 + 5), JInt(-1.9), jpype.JFloat(0.1)) == (-56, 5, -1, numpy.float32(0.1))
    assert (JChar(65), JChar("a") + 1, JChar("a") + "b", str(jpype.JBoolean(2))) == ("A", 98, "ab", "True")
    with pytest.raises(OverflowError):
        java.util.ArrayList(2**31)


def test_a_cast_chooses_the_overload_but_not_the_override():
    letters = JChar[:]("ab")
    assert java.lang.String.valueOf(letters) == "ab"
    assert java.lang.String.valueOf(JObject @ letters).startsWith("[C@")
    for _ in OFTEN:
        assert JObject("text", JObject).toString() == "text"
    assert JObject(JInt(5), JObject).toString() == "5"
    assert java.lang.Object().toString().startsWith("java.lang.Object@")
    with pytest.raises(TypeError):
        JObject(java.lang.Object(), JString)


def test_a_typed_null():
    null = JObject(None, JString)
    assert null == None and java.util.Objects.isNull(null)  # noqa: E711
    with pytest.raises(java.lang.NullPointerException):
        null.trim()


def test_a_slice_of_an_array_is_a_view():
    numbers = JArray(JInt)([1, 2, 3, 4])
    numbers[::-1][0] = 9
    numbers[:2] = numpy.array([7.5, 8.5])
    assert (list(numbers), java.util.Arrays.toString(JInt[:](numbers[1::2]))) == ([7, 8, 3, 9], "[8, 9]")
    with pytest.raises(ValueError):
        numbers[:2] = [1]


def test_numpy_gets_and_gives_copies():
    matrix = JArray.of(numpy.arange(6.0).reshape(2, 3))
    before = numpy.asarray(matrix[0])
    matrix[0][0] = 9
    assert isinstance(matrix, jpype.JDouble[:, :]) and before[0] == 0
    assert numpy.array(matrix).tolist() == [[9, 1, 2], [3, 4, 5]]
    assert bytes(JArray(jpype.JByte)(b"\xff\x01")) == b"\xff\x01"


def test_a_direct_buffer_shares_memory():
    memory = bytearray(4)
    buffer = jpype.nio.convertToDirectBuffer(memory)
    buffer.putInt(258)
    assert memory == b"\0\0\1\2" and numpy.asarray(buffer).tolist() == [0, 0, 1, 2]


def test_collections_have_pythons_methods():
    items = java.util.ArrayList(["a", "b", "c"])
    items[1:2] = ["x", "y"]
    items.remove("a")
    assert (items.pop(), list(items), object() in items) == ("c", ["x", "y"], False)
    assert {key: value for key, value in java.util.TreeMap({"a": 1}).items()} == {"a": 1}  # noqa: C416
    with pytest.raises(TypeError):
        items.add([1])


def test_exceptions():
    with pytest.raises(java.lang.IllegalArgumentException) as caught:
        java.lang.Integer.parseInt("x")
    assert isinstance(caught.value, JException) and caught.value.message() == 'For input string: "x"'
    assert str(caught.value.stacktrace()).startswith(f"{caught.value}\n\tat ")
    with pytest.raises(TypeError, match="not found"):
        JClass("no.Such")


def test_java_sees_one_object_for_an_implementation():
    one = Constant(1)
    same = java.util.IdentityHashMap()
    same.put(one, "found")
    assert (same.get(one), same.get(Constant(1)), next(iter(same)) is one) == ("found", None, True)
    assert java.util.OptionalInt.empty().orElseGet(Constant(7)) == 7
    with pytest.raises(NotImplementedError):
        JImplements("java.lang.Runnable")(type("Empty", (), {}))


def test_proxies():
    order = JProxy("java.util.Comparator", dict={"compare": lambda one, other: len(one) - len(other)})
    assert java.util.Collections.max(["bb", "a"], order) == "bb"
    inner = object()
    assert java.util.Optional.of(JProxy("java.io.Serializable", inst=inner, convert=True)).get() is inner


def test_customizers_and_conversions():
    class Seed:
        bits = 0b101

    jpype.JConversion("java.util.BitSet", instanceof=Seed)(lambda cls, seed: cls.valueOf(jpype.JLong[:]([seed.bits])))
    bits = java.util.BitSet()
    bits.or_(Seed())
    assert len(bits) == 2
    assert str(java.time.Instant @ datetime.datetime(2024, 1, 2)) == "2024-01-02T00:00:00Z"


def test_imports():
    jpype.imports.registerDomain("jutil", alias="java.util")
    from java.lang.Math import PI
    from java.util.Map import Entry
    from jpype import dbapi2
    from jutil.concurrent import TimeUnit

    assert (round(PI, 2), Entry, TimeUnit) == (3.14, java.util.Map.Entry, JClass("java.util.concurrent.TimeUnit"))
    assert dbapi2.apilevel == "2.0"
    with pytest.raises(ImportError):
        from java.util import NoSuchClass  # noqa: F401


def test_threads_and_monitors():
    lock, seen = java.lang.Object(), []

    def work():
        seen.append(java.lang.Thread.isAttached())
        with jpype.synchronized(lock):
            seen.extend([java.lang.Thread.holdsLock(lock), java.lang.Thread.currentThread().isDaemon()])
        seen.append(java.lang.Thread.holdsLock(lock))
        java.lang.Thread.detach()
        seen.append(java.lang.Thread.isAttached())

    assert not java.lang.Thread.currentThread().isDaemon()
    thread = threading.Thread(target=work)
    thread.start()
    thread.join()
    assert seen == [False, True, True, False, False]


def test_pickles():
    file = io.BytesIO()
    JPickler(file).dump({"items": java.util.ArrayList(["a"])})
    assert list(JUnpickler(io.BytesIO(file.getvalue())).load()["items"]) == ["a"]
    assert pickle.loads(pickle.dumps(JInt(3))) == 3


def test_beans():
    import jpype.beans  # noqa: F401

    date = java.util.Date(5)
    date.time += 1
    assert date.getTime() == 6


def test_a_method_named_through_a_superclass_is_that_classes():
    items = java.util.ArrayList(["a"])
    for _ in OFTEN:
        assert java.lang.Object.toString(items).startsWith("java.util.ArrayList@")
        assert (java.util.List.size(items), java.util.AbstractList.get(items, 0), items.toString()) == (1, "a", "[a]")
