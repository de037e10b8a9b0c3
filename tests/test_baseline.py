"""Baseline code gives HotSpot's results, is found again by later runs, and never serves a class that has changed."""

import os
import re
import shutil
import signal
import subprocess
import threading
import time
from pathlib import Path

import pytest
from support.class_writer import PUBLIC, STATIC, ClassWriter, CodeWriter
from support.fixtures import all_fixtures, classes_of
from support.launch import DEFAULT_HOME, HANG_SECONDS, HOME, PYJAVA, environment, launch
from support.machine_code import ALWAYS_BROAD, BROAD_ONCE_HOT, ONLY_MADE, only
from support.random_methods import DESCRIPTOR, write_random_classes
from support.random_objects import write_random_families
from support.scripts import run_script

CALL_EACH = ("-cp", f".:{classes_of('tiers/CallEach')}", "CallEach")
QUICK_FIXTURES = ("core/ExceptionFlow", "linking/InitialisationLock", "agents/Redefinition")
SLOW_GROUPS = ("agents/", "boot/", "core/Deep", "core/Null", "linking/Lazy", "linking/Erroneous", "memory/Unloading")


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.fixture(scope="session")
def warm_cache(tmp_path_factory):
    """It has what any run needs, and no baseline code."""
    folder = tmp_path_factory.mktemp("cache")
    program = ("-Xcomp", "-XX:CompileOnly=Absent::absent", *CALL_EACH, 0, 0)
    assert launch(PYJAVA, *program, cwd=folder, env={"PYJAVA_CACHE": folder}).status == 0
    return folder


@pytest.fixture(autouse=True)
def cache(warm_cache, tmp_path_factory, monkeypatch):
    """Each test has its own, so that no other test finds baseline code."""
    folder = shutil.copytree(warm_cache, tmp_path_factory.mktemp("own") / "cache")
    monkeypatch.setenv("PYJAVA_CACHE", str(folder))
    yield folder
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture
def run(counting, tmp_path):
    return lambda *words, env=ONLY_MADE: launch(counting.command, *words, cwd=tmp_path, env=env)


def compiled_count(outcome):
    return int(
        re.fullmatch(r"pyjava: compiled ([\d,]+) methods in \d+ s, into .*\n", outcome.stderr)[1].replace(",", "")
    )


def write_constant_class(folder, text):
    file = ClassWriter("Made0")
    code = CodeWriter(file, 8)
    code.constant("i", len(text))
    code.call("static", "java/lang/Integer", "reverse", "(I)I")
    for name in ("i2l", "lreturn"):
        code.emit(name)
    file.add_method(PUBLIC | STATIC, "f", DESCRIPTOR, code)
    (folder / "Made0.class").write_bytes(bytes(file))
    os.utime(folder / "Made0.class", (0, 0))


@pytest.mark.parametrize("seeds", [range(8), slow(range(8, 120))], ids=str)
def test_random_methods(run, counting, hotspot, tmp_path, seeds):
    write_random_classes(tmp_path, seeds)
    program = (*CALL_EACH, len(seeds), 300)
    expected, first = hotspot("-Xint", *program), run("--precompile", *program)
    assert (first.stdout, compiled_count(first) >= len(seeds)) == (expected.stdout, True)
    assert not counting.exits("baseline ")
    assert str(run(*program)) == str(expected)
    assert sum(counting.exits(f"baseline Made{number}.") > 0 for number in range(len(seeds))) > len(seeds) * 0.7


@pytest.mark.parametrize("seeds", [range(3), slow(range(3, 40))], ids=str)
def test_random_families(run, counting, hotspot, tmp_path, seeds):
    write_random_families(tmp_path, seeds)
    program = ("-cp", f".:{classes_of('tiers/CallFamilies')}", "CallFamilies", len(seeds), 50)
    assert compiled_count(run("--precompile", *program))
    assert str(run(*program, env=ONLY_MADE | {"PYTHONMALLOC": "debug"})) == str(hotspot("-Xint", *program))
    assert sum(counting.exits(f"baseline Made{number}.run") > 0 for number in range(len(seeds))) > len(seeds) * 0.6


def fixture_cases():
    for each in (each for each in all_fixtures() if each.is_run):
        mark = pytest.mark.slow if each.name.startswith(SLOW_GROUPS) else pytest.mark.exhaustive
        yield pytest.param(each, id=each.name, marks=[] if each.name in QUICK_FIXTURES else [mark])


@pytest.mark.skipif(HOME != DEFAULT_HOME, reason="the recorded results are of the default library")
@pytest.mark.parametrize("fixture", list(fixture_cases()))
def test_fixtures(fixture, counting, tmp_path, monkeypatch):
    if fixture.name in QUICK_FIXTURES:  # the library's methods would take most of the time
        monkeypatch.setenv(*only(fixture.main_class, "support/").popitem())
    for folder, options in ((tmp_path / "first", ["--precompile"]), (tmp_path / "second", [])):
        folder.mkdir()
        outcome = fixture.run([*counting.command, *options], folder)
    assert str(outcome) == str(fixture.recorded())
    assert counting.exits("baseline ")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["core/Strings", "library/Formatting", "intrinsics/ArrayOperations"])
def test_classes_are_loaded_in_the_same_order(run, counting, name):
    program = ("-verbose:class", "-cp", classes_of(name), Path(name).name)
    cold, warm = (run(*words, *program, env={}).stdout for words in (["--precompile"], []))
    assert re.findall(r"\] ([\w.$]+)\S* source:", warm) == re.findall(r"\] ([\w.$]+)\S* source:", cold) != []
    assert counting.exits("baseline java.lang.String.")


def test_code_follows_the_bytes_of_its_class_and_can_be_copied(run, counting, hotspot, tmp_path, cache):
    program = (*CALL_EACH, 1, 3)
    write_constant_class(tmp_path, "one")
    assert compiled_count(run("--precompile", *program)) > 0
    write_constant_class(tmp_path, "other")  # of the same size and age
    assert (str(run(*program)), counting.exits("baseline ")) == (str(hotspot(*program)), 0)

    write_constant_class(tmp_path, "one")
    copied = shutil.copytree(cache, tmp_path / "copied", copy_function=shutil.copy)
    (folder,) = copied.iterdir()
    (file,) = folder.rename(copied / "code-4242").iterdir()  # as another user's, which is only read
    content = file.read_bytes()
    assert str(run(*program, env=ONLY_MADE | {"PYJAVA_CACHE": copied})) == str(hotspot(*program))
    assert counting.exits("baseline Made0.f") and not counting.exits("loaded LLVM")
    assert file.read_bytes() == content


def test_precompiling_keeps_the_exit_status_and_refuses_what_cannot_work(run, pyjava, tmp_path):
    assert run("--precompile", "Absent").status == 1
    assert pyjava("--precompile", "-Xint", "Absent").stderr.startswith("Error: cannot precompile: -Xint")
    debuggable = pyjava("--precompile", "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n", "Absent")
    assert debuggable.stderr.startswith("Error: cannot precompile: a VM that can be debugged")
    (tmp_path / "file").touch()
    refused = pyjava("--precompile", "Absent", env={"PYJAVA_CACHE": tmp_path / "file/cache"})
    assert (refused.status, "is not a private, writable directory" in refused.stderr) == (1, True)


@pytest.mark.slow
def test_the_api_precompiles_and_hooks_reach_the_code(tmp_path):
    script = """
        from pyjava.vm.events import BaselineLoaded
        with pyjava.VM(SAMPLE) as vm:
            vm.load_class("Sample").sumOfSquares(3)
            steps = []
            print(vm.precompile(lambda *step: steps.append(step)) == steps[-1][0] == steps[-1][1] > 0)
        with pyjava.VM(SAMPLE) as vm:
            events = []
            vm._machine.events.listeners.append(events.append)
            sample = vm.load_class("Sample")
            usual = sample.sumOfSquares(3)
            print(any(isinstance(each, BaselineLoaded) and each.klass.name == "Sample" for each in events))
            with vm.wrap("Sample", "sumOfSquares", lambda original, count: -original(count)):
                print(sample.sumOfSquares(3) == -usual)
            print(sample.sumOfSquares(3) == usual)
    """
    assert run_script(tmp_path, script).split() == ["True"] * 4


@pytest.mark.slow
def test_its_own_code_shows_a_program_broad_even_if_tier_2_started_first(tmp_path):
    script = """
        from pyjava.vm.tier2.policy.background import CompilerThread
        for _ in range(2):
            with pyjava.VM(SAMPLE) as vm:
                vm.load_class("java.lang.Object")
                compiler = vm._machine.state(CompilerThread)
                compiler.load()
                vm.load_class("Sample").sumOfSquares(3)
                print(compiler.sampler.has_proved_broad)
                vm.precompile()
    """
    assert run_script(tmp_path, script).split() == ["False", "True"]


# The second process


def state_and_parent(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()[:2]
    except (FileNotFoundError, ProcessLookupError):
        return "Z", None


def children_of(process):
    pids = map(int, filter(str.isdigit, os.listdir("/proc")))
    return [pid for pid in pids if state_and_parent(pid)[1] == str(process.pid)]


def is_running(pid):
    return state_and_parent(pid)[0] != "Z"


def wait_until(condition):
    deadline = time.monotonic() + HANG_SECONDS
    while not (outcome := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return outcome


@pytest.fixture
def idler(counting, tmp_path):
    """Starts a program that runs until its input ends."""
    words = ["-XX:+PrintCompilation", "-cp", str(classes_of("tiers/Idling")), "Idling"]
    started, timers = [], []

    def start(env):
        pipe = subprocess.PIPE
        env = environment(env | only("Idling"))
        started.append(subprocess.Popen([*counting.command, *words], stdin=pipe, stdout=pipe, text=True, env=env))
        timers.append(threading.Timer(HANG_SECONDS, started[-1].kill))
        timers[-1].start()
        return started[-1]

    yield start
    for process, timer in zip(started, timers, strict=True):
        timer.cancel()
        with process:
            process.kill()


def read_until(process, pattern):
    assert any(re.search(pattern, line) for line in process.stdout)


def finish(process):
    process.stdin.close()
    assert ("children: 0" in process.stdout.read().splitlines(), process.wait()) == (True, 0)


def test_a_second_process_compiles_for_this_run_and_the_next(idler, counting):
    process = idler(ALWAYS_BROAD)
    (first,) = wait_until(lambda: children_of(process))
    wait_until(lambda: os.getpriority(os.PRIO_PROCESS, first) == 19)
    read_until(process, r" b +Idling .* new")
    finish(process)
    wait_until(lambda: not is_running(first))
    finish(idler({}))
    assert counting.exits("baseline Idling.main")


def test_many_hot_methods_start_it_too(idler):
    process = idler(BROAD_ONCE_HOT)
    read_until(process, r" b +\S+ .* new")
    finish(process)


def test_the_end_of_either_process_costs_the_other_nothing(idler):
    process = idler(ALWAYS_BROAD)
    (worker,) = wait_until(lambda: children_of(process))
    process.kill()
    wait_until(lambda: not is_running(worker))

    process = idler(ALWAYS_BROAD)
    os.kill(wait_until(lambda: children_of(process))[0], signal.SIGKILL)
    read_until(process, r" b +Idling .* new")
    finish(process)


@pytest.mark.parametrize("env", [{"PYJAVA_AUTO_COMPILE": "1"}, ALWAYS_BROAD | {"PYJAVA_AUTO_COMPILE": "0"}], ids=str)
def test_there_is_none_for_a_small_program_or_when_it_is_turned_off(idler, env):
    process = idler(env)
    read_until(process, r"Idling::\w+ ")  # tier 2 is at work
    assert children_of(process) == []
    finish(process)
