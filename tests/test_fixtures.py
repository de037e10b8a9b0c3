"""Every program in fixtures/ prints on pyjava what it prints on HotSpot."""

import pytest
from support.fixtures import all_fixtures
from support.launch import DEFAULT_HOME, HOME, HOTSPOT, PYJAVA, RELEASE

FIXTURES = all_fixtures()
PROGRAMS = [
    pytest.param(fixture, id=fixture.name, marks=[pytest.mark.slow] if fixture.is_slow else [])
    for fixture in FIXTURES
    if fixture.is_run and fixture.release <= RELEASE
]


def test_no_fixture_is_stale():
    assert [fixture.name for fixture in FIXTURES if not fixture.is_fresh()] == [], "run `make fixtures`"


@pytest.mark.parametrize("fixture", PROGRAMS)
def test_program(fixture, tmp_path_factory):
    expected = fixture.recorded() if HOME == DEFAULT_HOME else fixture.run(HOTSPOT, tmp_path_factory.mktemp("hotspot"))
    assert str(fixture.run(PYJAVA, tmp_path_factory.mktemp("pyjava"))) == str(expected)
