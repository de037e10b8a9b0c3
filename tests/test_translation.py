"""Tier 1 by itself: it takes every method of the library, and its arithmetic is the hardware's."""

import math
import random
from contextlib import closing

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.class_library import ClassLibrary
from support.launch import HOME

from pyjava.vm.classfile.model import ACC_ABSTRACT, ACC_NATIVE
from pyjava.vm.image.home import find_java_home
from pyjava.vm.tier1 import arithmetic
from pyjava.vm.tier1.translate import Translation

seeded = settings(derandomize=True, deadline=None, database=None)
longs = st.integers(-(2**63), 2**63 - 1)


@pytest.mark.parametrize("count", [200, pytest.param(None, marks=pytest.mark.slow)], ids=["some", "all"])
def test_the_methods_of_java_base_translate_and_rarely_need_the_fallback(count):
    with closing(find_java_home(str(HOME))) as home:
        names = sorted(home.image.class_names("java.base"))
        files = map(ClassLibrary(home.image).load, random.Random(1).sample(names, count or len(names)))
        flattened = [
            Translation(file, index).is_flattened
            for file in files
            for index, (flags, *_) in enumerate(file.methods)
            if not flags & (ACC_ABSTRACT | ACC_NATIVE)
        ]
    assert len(flattened) > (count or 50_000)
    assert sum(flattened) <= len(flattened) // 1000


@seeded
@given(longs, longs)
def test_integers_wrap_and_divide_as_in_c(one, other):
    pair = numpy.array([one, other])
    assert arithmetic.wrap_long(one * other) == pair.prod()
    assert arithmetic.wrap_int(one) == pair.astype("int32")[0]
    if other not in (0, -1):
        rest = int(numpy.fmod(*pair))
        assert (arithmetic.divide(one, other), arithmetic.remainder(one, other)) == ((one - rest) // other, rest)


@seeded
@given(
    longs
    | st.builds(lambda high, low: (high << 39) + (1 << 38) + low, st.integers(2**23, 2**24 - 1), st.integers(-1, 1))
)
def test_a_long_is_rounded_to_float_once(value):
    assert arithmetic.long_to_float(value) == numpy.array([value]).astype("float32")[0]


@seeded
@given(st.floats(), st.floats())
def test_floating_point_follows_ieee_754(one, other):
    with numpy.errstate(all="ignore"):
        expected = [numpy.float32(one), numpy.fmod(one, other), numpy.divide(one, math.copysign(0, other))]
    zero = math.copysign(0, other)
    actual = [arithmetic.to_float(one), arithmetic.float_remainder(one, other), arithmetic.divide_by_zero(one, zero)]
    assert list(map(repr, actual)) == [repr(float(each)) for each in expected]
