"""Python classes that extend Java classes."""

import functools
import gc
import io
import weakref

import pytest
from support.fixtures import classes_of

import pyjava


@pytest.fixture(scope="module")
def java():
    with pyjava.VM(classes_of("api/Shape")) as vm:
        yield vm.load_class


@pytest.fixture
def square(java):
    class Square(java("Shape")):
        def __init__(self, side=3):
            self.side = side
            super().__init__(4)

        def area(self):
            return self.side**2

        def name(self):
            return f"square {super().name()}"

    return Square


def test_java_calls_the_overrides_even_from_its_constructor(java, square):
    shape = square(side=5)
    assert (shape.describe(), shape.firstName) == ("square shape 4 25.0cm", "square shape")
    assert java("Shape").sumOfAreas(shape, 20_000) == 500_000


def test_an_override_takes_only_the_overloads_that_fit_its_parameters(java, square):
    assert java("Shape").name(square(), "a ") == "a square shape"


def test_protected_members_are_for_subclasses_alone(java, square):
    shape = square()
    shape.sides += 1
    assert (shape.unit(), shape.describe()) == ("cm", "square shape 5 9.0cm")
    assert not hasattr(java("Shape"), "unit")


def test_the_object_comes_back_as_itself(java, square):
    shape = square()
    assert java("java.util.List").of(shape).get(0) is shape
    assert isinstance(shape, java("Shape")) and isinstance(shape, java("java.lang.Cloneable"))
    assert square.class_.isInstance(shape) and square.class_.getSuperclass() == java("Shape").class_


def test_a_clone_is_another_python_object(square):
    shape = square()
    twin = shape.twin()
    twin.side = 10
    assert (twin.describe(), shape.describe()) == ("square shape 4 100.0cm", "square shape 4 9.0cm")


def test_a_subclass_is_extended_in_turn_with_interfaces_and_mixins(java, square):
    class Units:
        def unit(self):
            return "m"

    class Cube(Units, square, java("java.lang.Comparable")):
        def area(self):
            return 6 * super().area()

        def compareTo(self, other):
            return self.side - other.side

    small, large = Cube(1), Cube(2)
    assert java("java.util.Collections").max([small, large]).describe() == "square shape 4 24.0m"
    assert small < large and isinstance(small, square) and not isinstance(square(), Cube)


def test_the_constructor_with_no_parameters_is_implied(java):
    class Point(java("Shape")):
        def __init__(self):
            self.size = 0

        def area(self):
            return self.size

    class Twice(Point):
        def __init__(self):
            self.unit()
            java("Shape").__init__(self, 3)

    assert Point().describe() == "shape -1 0.0cm"
    with pytest.raises(TypeError, match="once, before it uses its Java side"):
        Twice()


def test_a_call_of_super_stays_right_once_it_has_a_shortcut(square):
    shape = square()
    assert {shape.name() for _ in range(200)} == {"square shape"}


def test_a_result_gets_the_narrowest_type_that_is_declared(java):
    class Seven(java("Shape.Counter")):
        def get(self):
            return 7

    assert Seven.classOfResult(Seven()) == "java.lang.Long"


def test_a_sax_handler(java):
    class Names(java("org.xml.sax.helpers.DefaultHandler")):
        def __init__(self):
            super().__init__()
            self.seen = []

        def startElement(self, uri, local_name, name, attributes):
            self.seen.append((name, attributes.getValue("id")))

    parser = java("javax.xml.parsers.SAXParserFactory").newInstance().newSAXParser()
    parser.parse(io.BytesIO(b'<a id="1"><b/></a>'), handler := Names())
    assert handler.seen == [("a", "1"), ("b", None)]


def test_an_input_stream_a_list_and_a_thread(java):
    def passing_on(function):
        return functools.wraps(function)(lambda *arguments: function(*arguments))

    class Countdown(java("java.io.InputStream")):
        left = 3

        @passing_on
        def read(self):
            self.left -= 1
            return max(self.left, -1)

    class Squares(java("java.util.AbstractList")):
        def size(self):
            return 3

        def get(self, index):
            return index**2

    class Worker(java("java.lang.Thread")):
        def run(self):
            self.ran_on = self.currentThread()

    worker = Worker("mine")
    worker.start()
    worker.join()
    assert (bytes(Countdown().readAllBytes()), list(Squares()), str(Squares())) == (b"\2\1\0", [0, 1, 4], "[0, 1, 4]")
    assert pyjava.as_file(Countdown()).read() == b"\2\1\0"
    assert worker.ran_on is worker and worker.getName() == "mine"


def test_interfaces_alone_keep_their_default_methods(java):
    class IsOdd(java("java.util.function.IntPredicate")):
        def test(self, value):
            return value % 2 == 1

        def negate(self):
            return super().negate()

        def toString(self):
            return "odd"

    assert IsOdd().negate().test(2) and java("java.lang.String").valueOf(IsOdd()) == "odd"


def test_an_exception_is_caught_by_java_and_by_python(java):
    class Refused(java("java.lang.IllegalStateException"), java("java.io.Serializable")):
        def __init__(self, code):
            super().__init__(f"code {code}", java("java.lang.Error")("deeper"))
            self.code = code

    def refuse():
        raise Refused(7)

    assert java("Shape").caught(refuse) == "caught code 7"
    with pytest.raises(Refused, match="code 7") as raised:
        java("java.util.Optional").empty().orElseGet(refuse)
    assert raised.value.code == 7 and "Caused by: java.lang.Error: deeper" in raised.value.stacktrace()


def test_class_attributes_are_pythons_but_static_fields_stay_javas(java, square):
    square.colour, square.made = "red", 5
    assert (square().colour, java("Shape").made) == ("red", 5)


@pytest.mark.parametrize(
    ("bases", "members", "complaint"),
    [
        (["java.lang.String"], {}, "cannot extend java.lang.String, which is final"),
        (["int[]"], {}, "which is final"),
        (["Shape.Sealed"], {}, "which is sealed"),
        (["Shape.Closed"], {}, "no public or protected constructor"),
        (["Shape", "java.lang.Thread"], {}, "cannot extend both"),
        (["Shape"], {"describe": lambda self: ""}, r"cannot override the final method .*describe\(\)"),
        (["Shape"], {"area": lambda self, scale: 0}, r"Bad is abstract: it lacks double Shape.area\(\)"),
    ],
)
def test_what_java_forbids_is_refused(java, bases, members, complaint):
    with pytest.raises(TypeError, match=complaint):
        type("Bad", tuple(map(java, bases)), members)()


def test_bases_of_two_vms_are_refused(java, vm):
    with pytest.raises(pyjava.WrongVM):
        type("Bad", (java("Shape"), vm.load_class("java.lang.Runnable")), {})


def test_an_instance_lives_as_long_as_either_side_holds_it(java, square):
    holder = java("java.util.ArrayList")([square(7)])
    gc.collect()
    watched = weakref.ref(holder[0])
    assert watched().side == 7
    holder.clear()
    gc.collect()
    assert watched() is None


def test_a_field_is_reached_behind_a_method_of_its_name(java, square):
    shape = square()
    scale = pyjava.field(shape, "scale")
    scale.value += 1
    assert (scale.value, shape.scale(), pyjava.field(shape, "secret").value) == (3, 30, "hidden")
    assert pyjava.field(java("java.lang.Integer"), "MAX_VALUE").value == 2**31 - 1
    for name, complaint in (("scale", "no static field 'scale'"), ("none", "no field 'none'")):
        with pytest.raises(AttributeError, match=complaint):
            pyjava.field(java("Shape"), name)
