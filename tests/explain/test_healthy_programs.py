"""No question finds a fault in a healthy program, and none changes what a program does."""

import json

import pytest
from support.fixtures import all_fixtures
from support.launch import DEFAULT_HOME, HOME, PYJAVA

from pyjava.diagnostics.explain.catalogue import QUESTIONS

pytestmark = pytest.mark.skipif(HOME != DEFAULT_HOME, reason="the recorded outcomes are the default library's")

QUICK = "core/Strings"
# These provoke a failure on purpose, and survive it. The questions named must see it, and the others nothing.
PROVOKED = {"invoke/Services": {"services"}}
HEALTHY = [
    pytest.param(each, id=each.name, marks=[pytest.mark.slow] * (each.name != QUICK))
    for each in all_fixtures()
    if each.is_run and not each.is_slow and not each.recorded().status
]


def answers_in(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.mark.parametrize("fixture", HEALTHY)
def test_no_question_finds_a_fault(fixture, tmp_path_factory, pyjava):
    file, main = tmp_path_factory.mktemp("answers") / "answers", fixture.main_class
    as_json = ["--explain-format=json", f"--explain-file={file}"]
    watching = [each for each in QUESTIONS.values() if each.listener]
    asked = [each.name + f":{main}" * each.argument.startswith(":") for each in watching] + ["linkage:*"]
    outcome = fixture.run([*PYJAVA, *as_json, *(f"--explain={each}" for each in asked)], tmp_path_factory.mktemp("run"))
    assert str(outcome) == str(fixture.recorded())
    answers = answers_in(file)
    assert {each["question"] for each in answers} == {each.name for each in watching} - {"threads"}

    pyjava(*as_json, "--explain=class-path", "--explain=reachable", "-cp", fixture.classes, main)
    faults = {each["question"] for each in answers + answers_in(file) if each.get("fault")}
    assert faults == PROVOKED.get(fixture.name, set())
