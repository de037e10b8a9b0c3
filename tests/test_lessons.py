"""Each command of examples/lessons/README.md shows what its sentences say. test_fixtures.py checks the classes."""

import re
import shlex

from support.fixtures import LESSONS, Fixture
from support.launch import HOTSPOT, PYJAVA, launch

README = (LESSONS / "README.md").read_text()
COMMANDS = {words[-1]: words[1:] for words in map(shlex.split, re.findall(r"^pyjava .*", README, re.M))}


def run(name):
    """What the program printed, and the answer with single spaces. Without the lines of a log, it prints HotSpot's."""
    outcome = launch(PYJAVA, *COMMANDS[name], cwd=LESSONS)
    expected = Fixture(LESSONS / f"{name}.java").run(HOTSPOT, LESSONS)
    assert (re.sub(r"^\[.*\n", "", outcome.stdout, flags=re.M), outcome.status) == (expected.stdout, 0)
    assert len(outcome.stderr.splitlines()) < 90
    return outcome.stdout.splitlines(), re.sub(" +", " ", outcome.stderr)


def assert_in_order(text, *parts):
    rest = text
    for part in parts:
        assert part in rest, text
        rest = rest.partition(part)[2]


def test_each_program_has_one_command_and_a_link():
    programs = sorted(each.stem for each in LESSONS.glob("*.java"))
    assert sorted(COMMANDS) == programs == sorted(re.findall(r"\]\((\w+)\.java\)", README))
    assert README.count("\npyjava ") == len(programs)


def test_what_runs_before_main():
    printed, answer = run("BeforeMain")
    assert printed == ["the static initialiser", "main"]
    assert_in_order(answer, "start the VM", "initPhase1", "initPhase2", "load the main class", " main ")
    assert int(re.search(r"(\d+) start the VM", answer)[1]) > 200


def test_what_initialises_a_class():
    printed, answer = run("Triggers")
    assert [line for line in printed if "initialised" in line] == ["Parent is initialised", "Created is initialised"]
    assert dict(re.findall(r"^(\w+)\n.*?^ initialised [^\n]*?(\w+)\)?$", answer, re.M | re.S)) == {
        "Element": "never",
        "Literal": "never",
        "Parent": "getstatic",
        "Child": "never",
        "Created": "new",
    }


def test_preparation_and_initialisation():
    printed, answer = run("Preparation")
    assert printed == ["0", "10"]
    assert_in_order(
        answer, "5.4.2 preparation", "LIMIT = 100", "size = 0", "read early: Settings.size was still 0",
        "5.5 initialisation", "early = 0", "size = 5", "late = 10",
    )  # fmt: skip


def test_the_order_of_construction():
    printed, answer = run("Construction")
    assert printed == ["0", "4"]
    assert_in_order(
        answer, "call Square.<init>", "{sidesAtFirst = 0, sides = 0}", "call Shape.<init>",
        "invokespecial Object.<init>", "call Square.countSides", "countSides returns 0", "Shape.<init> returns",
        "putfield Square.sides", "sides = 4",
    )  # fmt: skip


def test_parent_delegation():
    printed, answer = run("Delegation")
    assert printed == ["true", "false"]
    assert_in_order(
        re.sub(r" @\w+", "", answer), "asked child, then app,", "defined by app", "source Delegation.built/classes",
        "asked stranger, then platform,", "defined by stranger", "source Delegation.built/classes",
    )  # fmt: skip


def test_a_frame_and_its_operand_stack():
    _, answer = run("Frame")
    assert_in_order(
        answer, "int width = 6, int height = 3", "[int 6, int 3, int 1]", "iadd [int 6, int 4]", "imul [int 24]",
        "i2l [long 24]", "lstore_2 (area) []", "area = 24", "lreturn", "returns 24",
    )  # fmt: skip


def test_virtual_dispatch():
    _, answer = run("Dispatch")
    call = "1 invokevirtual Animal.sound()"
    assert_in_order(answer, call, "call Dog.sound(this = Dog#", call, "call Animal.sound(this = Fish#")
    assert len(re.findall(r"resolve .*Animal\.sound", answer)) == 1


def test_unloading():
    printed, answer = run("Unloading")
    assert [line.rpartition("] ")[2] for line in printed] == ["unloading class Unloading$Plugin", "kept"]
    assert_in_order(answer, "the static field Unloading.kept", "its class", "classLoader", "Class loaders", "kept @")
    assert "dropped" not in answer


def test_a_lesson_as_a_page(tmp_path):
    options = re.search(r"add `(--explain-format=html .*?)`", README)[1].replace("steps.html", f"{tmp_path}/page")
    assert launch(PYJAVA, *options.split(), *COMMANDS["Frame"], cwd=LESSONS).status == 0
    assert (tmp_path / "page").read_text().startswith("<!DOCTYPE html>")
