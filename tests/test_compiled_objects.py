"""Random families of classes give HotSpot's results in both tiers, and a poll that throws leaves nothing behind."""

import pytest
from support.fixtures import classes_of
from support.launch import launch
from support.machine_code import AT_LOOPS, IMPATIENT, INTERRUPTED, ONLY_MADE, OPTIMISED, SHORT_STRIPS
from support.random_objects import write_random_families

ROUNDS = 50
# CPython then overwrites what it frees, so that a reference which was not counted shows.
ENVIRONMENT = ONLY_MADE | IMPATIENT | SHORT_STRIPS | {"PYTHONMALLOC": "debug"}
PROFILED = ["--explain=profile", "--explain-file=profile"]  # which adds polls to optimised code
MODES = {
    "tier1": (["-Xint"], {}),
    "quick": (["-Xcomp"], {}),
    "optimised": (OPTIMISED, {}),
    "loops": (["-Xcomp"], AT_LOOPS),
    "profiled": ([*OPTIMISED, *PROFILED], {}),
    "profiled loops": (["-Xcomp", *PROFILED], AT_LOOPS),
}


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


def program(folder, seeds):
    write_random_families(folder, seeds)
    return "-cp", f".:{classes_of('tiers/CallFamilies')}", "CallFamilies", len(seeds), ROUNDS


def share_compiled(counting, seeds):
    return sum(counting.exits(f"Made{number}.run") > 0 for number in range(len(seeds))) / len(seeds)


@pytest.mark.parametrize(
    ("mode", "seeds"),
    [
        ("optimised", range(6)),
        ("loops", range(6, 9)),
        slow("tier1", range(60)),
        slow("quick", range(60, 70)),
        slow("optimised", range(70, 110)),
        slow("loops", range(110, 130)),
        slow("profiled", range(130, 145)),
        slow("profiled loops", range(145, 150)),
    ],
    ids=str,
)
def test_random_families(counting, hotspot, tmp_path, mode, seeds):
    (options, environment), words = MODES[mode], program(tmp_path, seeds)
    expected = hotspot("-Xint", *words)
    assert (len(expected.stdout.splitlines()), expected.stderr) == (2 * len(seeds), "")
    outcome = launch(counting.command, *options, *words, cwd=tmp_path, env=ENVIRONMENT | environment)
    assert str(outcome) == str(expected)
    assert share_compiled(counting, seeds) == 0 if mode == "tier1" else share_compiled(counting, seeds) > 0.6


@pytest.mark.parametrize(
    ("seeds", "options"), [(range(4), []), slow(range(4, 24), []), slow(range(24, 30), PROFILED)], ids=str
)
def test_an_exception_from_a_poll_runs_each_finally_and_unlocks(counting, tmp_path, seeds, options):
    words = [*options, *program(tmp_path, seeds)]
    outcome = launch(counting.command, *OPTIMISED, *words, cwd=tmp_path, env=ENVIRONMENT | INTERRUPTED)
    assert (len(outcome.stdout.splitlines()), outcome.stderr, outcome.status) == (2 * len(seeds), "", 0)
    assert counting.exits("made java/lang/Error") > 10 * len(seeds)
    assert share_compiled(counting, seeds) > 0.6
