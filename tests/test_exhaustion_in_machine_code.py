"""Machine code that runs out of stack or of memory throws Java's error, and the program can go on."""

import sys

import pytest
from support.fixtures import classes_of
from support.launch import launch
from support.machine_code import OPTIMISED, only

MODES = [pytest.param(["-Xcomp"], id="quick"), pytest.param(OPTIMISED, id="optimised", marks=pytest.mark.slow)]
FILLERS = ["objects", "numbers", "cycles", "arrays", "strings", "boxes", "lambdas", "exceptions", "monitors"]

# The limit comes once LLVM is loaded, so that the system refuses before the heap does.
LIMITING = """
import resource, runpy, sys
from pyjava.vm.host.memory_use import PAGE_SIZE, process_pages
from pyjava.vm.tier2.policy.scheduler import Scheduler

def limiting(self, method, translated=Scheduler.translated):
    translated(self, method)
    if (method.owner.name, method.name) == ("FillingMemory", "main"):
        resource.setrlimit(resource.RLIMIT_AS, (process_pages()[0] * PAGE_SIZE + (100 << 20), resource.RLIM_INFINITY))

Scheduler.translated = limiting
del sys.argv[0]
runpy.run_path(sys.argv[0], run_name="__main__")
"""


@pytest.mark.parametrize("mode", MODES)
def test_an_overflow_in_any_call_into_the_vm(counting, tmp_path, mode):
    program = ("-Xss200k", "-cp", classes_of("tiers/NearOverflow"), "NearOverflow")
    outcome = launch(counting.command, *mode, *program, cwd=tmp_path, env=only("NearOverflow"))
    assert (outcome.stderr, outcome.status) == ("", 0)
    assert [line.split()[-2:] for line in outcome.stdout.splitlines()] == [["true", "false"]] * 10
    assert counting.exits("NearOverflow.descend") > 1000


@pytest.mark.parametrize(
    ("mode", "kinds"),
    [(["-Xcomp"], ["numbers", "arrays"]), pytest.param(OPTIMISED, FILLERS, marks=pytest.mark.slow)],
    ids=["quick", "optimised"],
)
def test_the_system_refuses_memory(counting, tmp_path, mode, kinds):
    command = [sys.executable, "-c", LIMITING, *counting.command[2:]]
    program = ("-Xmx4g", "-cp", classes_of("tiers/FillingMemory"), "FillingMemory", *kinds)
    outcome = launch(command, *mode, *program, cwd=tmp_path, env={"PYJAVA_STRICT": "", **only("FillingMemory")})
    assert (outcome.stderr, outcome.status) == ("", 0)
    assert outcome.stdout.splitlines() == [f"{kind}: Java heap space false" for kind in kinds]
    assert counting.exits("FillingMemory.numbers") > 10_000
