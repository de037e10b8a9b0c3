import json
import subprocess
from importlib import import_module
from pathlib import Path

import pytest
from support.conflict import write_conflicting_jars
from support.launch import full_jdk

from pyjava import fetch_jars

PROGRAMS = Path(__file__).parent / "programs"


@pytest.fixture
def ask(pyjava, tmp_path):
    """The JSON answers to a question. The text form must be drawn too, and is left in `ask.text`."""
    write_conflicting_jars(tmp_path)

    def run(question, *arguments, status=None):
        pyjava(f"--explain={question}", "--explain-format=json", "--explain-file=answers", *arguments)
        drawn = pyjava(f"--explain={question}", "--explain-file=drawn", *arguments)
        assert drawn.status == status if status is not None else drawn.status != 70, drawn.stderr
        run.text = (tmp_path / "drawn").read_text()
        assert run.text
        return [json.loads(line) for line in (tmp_path / "answers").read_text().splitlines()]

    return run


@pytest.fixture
def ask_once(pyjava, tmp_path):
    """As `ask`, at half the cost: the text is drawn from the JSON, by the `draw` of the question's `text` module."""

    def run(question, *arguments, status=None):
        outcome = pyjava(f"--explain={question}", "--explain-format=json", "--explain-file=answers", *arguments)
        assert outcome.status == status if status is not None else outcome.status != 70, outcome.stderr
        answers = [json.loads(line) for line in (tmp_path / "answers").read_text().splitlines()]
        draw = import_module(f"pyjava.diagnostics.explain.{question.partition(':')[0]}.text").draw
        run.text = "\n".join(part.text(None).plain for each in answers for part in draw(each))
        return answers

    return run


@pytest.fixture
def planted(tmp_path):
    """planted("Name", "group:artifact:version", ...) compiles programs/Name.java against those libraries.

    It gives the class path as a list: the program's folder, and then the jars.
    """
    if not (jdk := full_jdk()):
        pytest.skip("needs a JDK")

    def build(name, *coordinates):
        folder, jars = tmp_path / f"{name}.classes", list(map(str, fetch_jars(*coordinates)))
        options = ["--release", "17", "-proc:none", "-cp", ":".join(jars), "-d", folder]
        subprocess.run([jdk / "bin/javac", *options, PROGRAMS / f"{name}.java"], check=True)
        return [str(folder), *jars]

    return build
