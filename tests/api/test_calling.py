"""Classes, overloads and conversions. Each expected overload is the one that javac picks for the like expression."""

import collections.abc
import pickle
import pydoc
import traceback
import weakref
from decimal import Decimal
from pathlib import Path

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pyjava
from pyjava import JByte, JChar, JFloat, JLong

PICKS = [
    ((1,), "int"), ((-(2**31),), "int"), ((2**31,), "long"), ((-(2**31) - 1,), "long"), ((JLong(1),), "long"),
    ((JByte(1),), "int"), ((1.5,), "double"), ((JFloat(1.5),), "double"), ((True,), "boolean"), (("x",), "String"),
    ((JChar("x"),), "char"), (([1],), "List"), (({1: 2},), "Object"), ((1, 2, 3), "int...2"), ((1, [2]), "int...1"),
    ((numpy.int64(1),), "int"), ((numpy.bool_(True),), "boolean"), ((b"ab",), "Object"),
]  # fmt: skip


def test_overloads_are_chosen_as_java_does_however_often_they_are_called(sample):
    for arguments, expected in [*[each for each in PICKS for _ in range(12)], *PICKS]:
        assert sample.pick(*arguments) == expected


def test_a_function_chooses_by_its_arity_and_prefers_to_return(sample):
    assert (sample.task(lambda: 1), sample.task(lambda a, b: 1)) == ("Callable", "BinaryOperator")


def test_no_fit_and_a_tie_list_the_overloads(sample):
    with pytest.raises(TypeError, match=r"(?s)Sample.asByte: no overload takes \(str\).*static byte asByte\(byte\)"):
        sample.asByte("x")
    with pytest.raises(TypeError, match=r"(?s)pyjava.method must choose.*tie\(int, java.lang.Object\)"):
        sample.tie(1, 1)


def test_method_names_one_overload_of_any_access(vm, sample):
    assert pyjava.method(sample, "tie", "Object", "int")(1, 1) == "Object, int"
    assert pyjava.method(sample, "secret", "int")(4) == "secret 4"
    assert pyjava.method(sample, "<init>", vm.load_class("java.lang.String"))("9").size == 9
    numbers = vm.load_class("java.util.ArrayList")([5, 0])
    assert pyjava.method(numbers, "remove", "Object")(0) is True
    assert list(numbers) == [5]
    with pytest.raises(AttributeError, match=r"no method secret\(long\)"):
        pyjava.method(sample, "secret", "long")


@pytest.mark.parametrize(
    ("name", "value"), [("asByte", 128), ("asByte", -129), ("asFloat", 1e39), ("same", 2**63), ("depth", 2**31)]
)
def test_a_number_out_of_range_is_an_error(sample, name, value):
    with pytest.raises(OverflowError, match="out of range"):
        getattr(sample, name)(value)


def test_loose_conversions(vm, sample):
    assert (sample.asByte(-128), sample.asFloat(0.1), sample.asChar("é")) == (-128, numpy.float32(0.1), "é")
    assert sample.length(range(3)) == sample.length(numpy.zeros(3, dtype="int64")) == 3
    assert int(vm.load_class("java.math.BigInteger").TEN.multiply(-(10**30))) == -(10**31)
    assert vm.load_class("java.nio.file.Files").isDirectory(Path("/"))
    assert vm.load_class("java.util.Arrays").toString([1.5, 2]) == "[1.5, 2.0]"
    assert vm.load_class("java.lang.String").format("%s %d", "é", 3) == "é 3"


scalars = st.none() | st.booleans() | st.integers(-(2**63), 2**63 - 1) | st.floats(allow_nan=False) | st.text()


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(st.recursive(scalars, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=10))
def test_values_survive_a_round_trip(vm, value):
    def plain(item):
        if isinstance(item, collections.abc.Mapping):
            return {key: plain(each) for key, each in item.items()}
        return [plain(each) for each in item] if isinstance(item, pyjava.JObject) else item

    assert plain(vm.load_class("Sample").same(value)) == value


def test_a_boxed_number_goes_back_as_its_own_type(sample):
    assert [sample.classOf(sample.same(each)) for each in (1, JLong(1), JChar("a"), 1.0)] == [
        f"java.lang.{name}" for name in ("Integer", "Long", "Character", "Double")
    ]


def test_a_list_that_contains_itself_is_refused(sample):
    endless = []
    endless.append(endless)
    with pytest.raises(ValueError, match="contains itself"):
        sample.same(endless)


def test_fields_and_nested_classes(vm, sample):
    instance = sample(5)
    instance.size += 1
    sample.counter = 3
    assert (instance.size, sample.counter, instance.counter, sample.CONSTANT) == (6, 3, 3, "fixed")
    assert instance.in_() == "keyword"
    assert sample.Colour is vm.load_class("Sample.Colour") is vm.load_class("Sample$Colour")
    assert sample.Colour.RED < sample.Colour.GREEN
    assert sample.class_.getName() == "Sample"
    for target, name in ((sample, "CONSTANT"), (sample, "size"), (sample, "misspelt"), (instance, "misspelt")):
        with pytest.raises(AttributeError):
            setattr(target, name, 1)


def test_what_cannot_be_constructed_or_found_says_why(vm, sample):
    with pytest.raises(TypeError, match="is abstract"):
        sample.Greeter()
    with pytest.raises(vm.load_class("java.lang.ClassNotFoundException"), match=r"no\.Such"):
        vm.load_class("no.Such")


def test_collections_follow_pythons_protocols(vm):
    items = vm.load_class("java.util.ArrayList")(["a", "b", "c", "d"])
    items[-1] = "z"
    del items[0]
    items.append("y")
    assert (len(items), items[::2], "z" in items, items == ["b", "c", "z", "y"]) == (4, ["b", "z"], True, True)
    assert isinstance(items, vm.load_class("java.util.Collection"))
    assert list(items.stream().map(str.upper)) == list("BCZY")
    table = vm.load_class("java.util.TreeMap")({JLong(2): None, JLong(1): "one"})
    assert [table[key] for key in table] == ["one", None]
    assert dict(table) == {1: "one", 2: None}
    with pytest.raises(KeyError):
        table[JLong(3)]
    with pytest.raises(IndexError):
        items[4]


def test_with_closes(sample):
    with sample() as opened:
        assert not opened.closed
    assert opened.closed


def test_numpy_shares_a_primitive_array(vm):
    values = vm.new_array("double", [3, 1, 2])
    shared = numpy.asarray(values)
    vm.load_class("java.util.Arrays").sort(values)
    shared[0] = 9
    assert (shared.tolist(), values[0], shared.dtype) == ([9, 2, 3], 9, "float64")
    assert numpy.asarray(vm.new_array("boolean", 2)).dtype == bool
    assert bytes(vm.new_array("byte", b"\xff\x00")) == b"\xff\x00"
    assert [list(row) for row in vm.new_array("int[]", numpy.eye(2, dtype="int32"))] == [[1, 0], [0, 1]]
    with pytest.raises(TypeError, match=r"cannot convert int to java\.lang\.String"):
        vm.new_array("java.lang.String", 1)[0] = 1


def test_a_java_exception_has_its_class_stack_and_cause(vm, sample):
    with pytest.raises(vm.load_class("java.lang.Exception")) as caught:
        sample.fail("bad")
    assert (type(caught.value), caught.value.getMessage()) == (vm.load_class("java.io.IOException"), "bad")
    for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
        assert isinstance(error, pyjava.JException)
        assert error.stacktrace().startswith("java.io.IOException: bad\n\tat Sample.fail(Sample.java:")
    printed = "".join(traceback.format_exception(caught.value))
    assert "java.lang.IllegalStateException: root" in printed
    assert "java.io.IOException: bad\n\tat Sample.fail(" in printed


def test_implicit_exceptions_are_javas_on_the_short_path_too(vm, sample):
    for _ in range(20):
        with pytest.raises(vm.load_class("java.lang.NullPointerException"), match="Cannot read the array length"):
            sample.length(None)


def test_java_recurses_past_pythons_limit_and_then_overflows(vm, sample):
    assert sample.depth(4000) == 4000
    with pytest.raises(vm.load_class("java.lang.StackOverflowError")):
        sample.depth(-1)


def test_dir_repr_and_help(vm, sample):
    assert {"pick", "size", "Colour"} <= set(dir(sample()))
    assert repr(vm.load_class("java.util.List").of(1, 2)).endswith(" [1, 2]>")
    assert "static java.lang.String pick(int, int...)" in pydoc.render_doc(sample, renderer=pydoc.plaintext)


def test_caller_sensitive_methods_see_a_class_on_the_class_path(vm, sample):
    assert vm.load_class("java.util.logging.Logger").getLogger("mine").getName() == "mine"
    lookup = vm.load_class("java.lang.invoke.MethodHandles").lookup()
    assert lookup.findClass("Sample") == sample.class_


def test_pythons_habits(vm, sample):
    assert vm.load_class("java.util.HashMap")({"a": 1}).get("b", 2) == 2
    assert vm.load_class("java.lang.String").join("+", {1: "a", 2: "b"}.values()) == "a+b"
    assert str(vm.load_class("java.math.BigDecimal").ONE.add(Decimal("0.10"))) == "1.10"
    assert vm.load_class("long[]")(3).length == 3
    error = vm.load_class("java.lang.Error")()
    assert sample.same(error) in {error}


def test_a_caught_exception_keeps_no_variable_of_the_caller(new_vm, without_collector):
    parse = new_vm().load_class("java.lang.Integer").parseInt

    def fail():
        variable = set()
        try:
            parse("x")
        except pyjava.JException as error:
            took_shortcut = "finish" in [each.name for each in traceback.extract_tb(error.__traceback__)]
        return took_shortcut, weakref.ref(variable)

    outcomes = [fail()]
    assert sum(parse("1") for _ in range(1000)) == 1000
    outcomes.append(fail())
    assert [(took_shortcut, variable()) for took_shortcut, variable in outcomes] == [(False, None), (True, None)]
