"""The manual's examples run, and its links and file names lead somewhere."""

import doctest
import hashlib
import re
import sys
import uuid

import pytest
from support.fixtures import BENCHMARKS
from support.jars import entries_of, write_jar
from support.launch import ROOT, launch

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_examples_of_the_python_api(tmp_path, monkeypatch):
    write_jar(tmp_path / "app.jar", entries_of(BENCHMARKS / "Hello.built/classes"), "Main-Class: Hello\n")
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```pycon\n(.*?)```", (ROOT / "docs/python-api.md").read_text(), re.S)
    examples = doctest.DocTestParser().get_doctest("\n".join([*blocks, ">>> vm.close()"]), {}, "python-api", None, 0)
    # A Java exception's stack follows its message.
    for example in examples.examples:
        example.exc_msg = example.exc_msg and example.exc_msg.rstrip() + "..."
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert (failed, attempted > 25) == (0, True)


@pytest.mark.parametrize("how", ["fork", "spawn", pytest.param("dask", marks=pytest.mark.slow)])
def test_the_parallel_example(how):
    outcome = launch([sys.executable, "digests.py", how], cwd=ROOT / "examples/parallel")
    digests = [hashlib.md5(f"document {number}".encode()).digest() for number in range(8)]
    assert outcome.stdout.split() == [str(uuid.UUID(bytes=each, version=3)) for each in digests], outcome.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_paths_exist(page):
    text = page.read_text()
    links = [page.parent / each for each in re.findall(r"\]\((?!https:)([^)#]+)", text)]
    paths = [
        ROOT / each for each in re.findall(r"`((?:vm|launcher|runtime_lib|tests|pyjava|realworld)/[\w/.]*)`", text)
    ]
    assert [str(path) for path in (*links, *paths) if not path.exists()] == []
