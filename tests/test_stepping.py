"""Watching changes no result, and a stopped frame holds what the verifier says that it does."""

import pytest
from support.fixtures import all_fixtures, classes_of
from support.launch import DEFAULT_HOME, HOME, launch
from support.machine_code import AT_LOOPS, IMPATIENT, ONLY_MADE, OPTIMISED, CountingLauncher
from support.random_methods import write_random_classes
from support.random_objects import write_random_families
from support.watching import WatchingLauncher

MODES = ("stepping", "guarded", "moving")
QUICK_FIXTURES = ("core/ExceptionFlow", "memory/LocalsOutOfScope")


def check_counts(counts, mode):
    if mode == "guarded":
        assert counts["guarded methods"] > 100
        assert not counts["steps"]
    else:
        assert counts["steps"]
        assert bool(counts["moves"]) == (mode == "moving")


def random_methods(folder, seeds, rounds):
    write_random_classes(folder, seeds)
    return "-cp", f".:{classes_of('tiers/CallEach')}", "CallEach", len(seeds), rounds


def random_families(folder, seeds, rounds):
    write_random_families(folder, seeds)
    return "-cp", f".:{classes_of('tiers/CallFamilies')}", "CallFamilies", len(seeds), rounds


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("seeds", [range(8), pytest.param(range(8, 60), marks=pytest.mark.slow)], ids=str)
def test_random_methods(hotspot, tmp_path, mode, seeds):
    program = random_methods(tmp_path, seeds, 20)
    watching = WatchingLauncher(tmp_path, mode)
    assert str(launch(watching.command, *program, cwd=tmp_path)) == str(hotspot("-Xint", *program))
    check_counts(counts := watching.counts, mode)
    assert counts["throws"]
    assert mode == "guarded" or counts["operands"] > 1000
    assert mode != "moving" or counts["moves with operands"]


@pytest.mark.slow
@pytest.mark.parametrize("mode", MODES)
def test_random_families_of_classes(hotspot, tmp_path, mode):
    program = random_families(tmp_path, range(20), 10)
    watching = WatchingLauncher(tmp_path, mode)
    assert str(launch(watching.command, *program, cwd=tmp_path)) == str(hotspot("-Xint", *program))
    check_counts(watching.counts, mode)


@pytest.mark.slow
@pytest.mark.parametrize(("flags", "entry"), [(OPTIMISED, {}), (["-Xcomp"], AT_LOOPS)], ids=["methods", "loops"])
@pytest.mark.parametrize("make", [random_methods, random_families])
def test_machine_code_hands_over_to_a_watcher_that_comes_late(hotspot, tmp_path, make, flags, entry):
    program, watching = make(tmp_path, range(15), 200), WatchingLauncher(tmp_path, "attaching")
    env = ONLY_MADE | IMPATIENT | entry | {"PYTHONMALLOC": "debug"}
    assert str(launch(watching.command, *flags, *program, cwd=tmp_path, env=env)) == str(hotspot("-Xint", *program))
    assert CountingLauncher(tmp_path).exits("Made") > 100
    assert watching.counts["attachments"] > 3
    assert watching.counts["steps"] > 100


def fixtures():
    chosen = [each for each in all_fixtures() if each.is_run]
    return [
        pytest.param(each, id=each.name, marks=[pytest.mark.slow] * (each.name not in QUICK_FIXTURES))
        for each in chosen
    ]


@pytest.mark.skipif(HOME != DEFAULT_HOME, reason="the recorded results are of the default library")
@pytest.mark.parametrize("mode", ["stepping", "moving"])
@pytest.mark.parametrize("fixture", fixtures())
def test_fixtures(fixture, mode, tmp_path):
    watching = WatchingLauncher(tmp_path, mode)
    assert str(fixture.run(watching.command, tmp_path)) == str(fixture.recorded())
    assert watching.counts["steps"] or mode == "moving"


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["stepping", "moving"])
def test_the_library_from_its_first_instruction(hotspot, tmp_path, mode):
    program = ("-cp", classes_of("core/Strings"), "Strings")
    watching = WatchingLauncher(tmp_path, mode, prefix="j")
    assert str(launch(watching.command, *program, cwd=tmp_path)) == str(hotspot(*program))
    assert watching.counts["steps"] > 50_000
