"""Both tiers give HotSpot's results."""

import pytest
from support.fixtures import all_fixtures, classes_of
from support.launch import DEFAULT_HOME, HOME, PYJAVA
from support.random_methods import random_class

MODES = {"tier1": ["-Xint"], "quick": ["-Xcomp"], "optimised": ["-Xcomp", "-XX:-TieredCompilation"]}
QUICK_FIXTURES = (
    "core/ArrayChecks",
    "core/DeepRecursion",
    "core/ExceptionFlow",
    "core/HotLoopExits",
    "threads/Deadlock",
)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("seeds", [range(15), pytest.param(range(15, 400), marks=pytest.mark.slow)], ids=str)
def test_random_methods(pyjava, hotspot, tmp_path, mode, seeds):
    for number, seed in enumerate(seeds):
        (tmp_path / f"Made{number}.class").write_bytes(random_class(f"Made{number}", seed))
    # Tier 2 leaves out what has not run yet, and takes it in once that has been reached often enough.
    program = ("-cp", f".:{classes_of('tiers/CallEach')}", "CallEach", len(seeds), 700)
    expected = hotspot("-Xint", *program)
    assert (len(expected.stdout.splitlines()), expected.stderr) == (len(seeds), "")
    assert str(pyjava(*MODES[mode], *program)) == str(expected)


@pytest.mark.skipif(HOME != DEFAULT_HOME, reason="the recorded results are of the default library")
@pytest.mark.parametrize(
    "fixture",
    [
        pytest.param(each, id=each.name, marks=[] if each.name in QUICK_FIXTURES else [pytest.mark.slow])
        for each in all_fixtures()
        if each.is_run and each.name.startswith(("core", "boot", "linking", "intrinsics", "memory", "threads/Deadlock"))
    ],
)
def test_fixtures_in_machine_code(fixture, tmp_path):
    assert str(fixture.run([*PYJAVA, *MODES["optimised"]], tmp_path)) == str(fixture.recorded())


def test_hot_code_is_compiled_unless_that_is_turned_off(pyjava):
    program = ("-XX:+PrintCompilation", "-cp", classes_of("tiers/UntilCompiled"), "UntilCompiled")
    assert "mixed mode" in pyjava("-version").stderr
    assert "interpreted mode" in pyjava("-Xint", "-version").stderr
    assert "UntilCompiled::" not in pyjava("-Xint", *program, 5).stdout
    assert "UntilCompiled::" in pyjava(*program, 300).stdout
