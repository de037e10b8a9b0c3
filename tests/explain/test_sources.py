"""Finding the source lines of a class."""

import os
import shutil
import zipfile

import pytest
from support.fixtures import FIXTURES, classes_of
from support.launch import full_jdk

from pyjava.diagnostics.explain.class_path import read_from_library
from pyjava.diagnostics.explain.sources import IN_THE_LIBRARY, MAX_SOURCE_BYTES, Sources
from pyjava.vm.classfile.checks import parse_checked
from pyjava.vm.image.home import find_java_home

HOME = find_java_home()
TEXT = (FIXTURES / "explain/Flows.java").read_bytes()
LINES = TEXT.decode().splitlines()
PACKAGED = b"package a.b; " + TEXT
FLOWS = parse_checked((classes_of("explain/Flows") / "Flows.class").read_bytes(), None, 61, True)
IN_A_PACKAGE = FLOWS._replace(name="a/b/Flows")


@pytest.fixture(autouse=True)
def work(tmp_path, monkeypatch):
    """The working folder, deep enough for all that is searched to be the test's own."""
    folder = tmp_path / "1/2/3/4/work"
    folder.mkdir(parents=True)
    monkeypatch.chdir(folder)
    return folder


def put(path, content=TEXT):
    outer, _, inner = path.partition("!")
    os.makedirs(os.path.dirname(outer) or ".", exist_ok=True)
    with zipfile.ZipFile(outer, "a") if inner else open(outer, "wb") as file:
        file.writestr(inner, content) if inner else file.write(content)


def find(file=FLOWS, location="out", source_path=""):
    return Sources(HOME, source_path).of_file(file, os.path.abspath(location))


def named(name):
    return FLOWS._replace(attributes={"SourceFile": name})


@pytest.mark.parametrize(
    ("location", "path"),
    [
        ("out", "out/a/b/Flows.java"),
        ("out", "Flows.java"),
        ("/absent", "a/b/Flows.java"),
        ("p/bin", "p/src/a/b/Flows.java"),
        ("p/target/classes", "p/src/main/java/a/b/Flows.java"),
        ("p/build/classes/java/test", "p/src/test/java/a/b/Flows.java"),
        ("p/target/app.jar!BOOT-INF/classes", "p/src/main/java/a/b/Flows.java"),
        ("p/mods/my.app", "p/src/my.app/a/b/Flows.java"),
        ("lib/x.jar", "lib/x.jar!a/b/Flows.java"),
        ("lib/x.jar", "lib/x-sources.jar!a/b/Flows.java"),
    ],
)
def test_the_usual_places(location, path):
    assert find(IN_A_PACKAGE, location) is None
    put(path, PACKAGED)
    assert find(IN_A_PACKAGE, location).path == path


def test_the_given_path_comes_first():
    for path in ("Flows.java", "else where/Flows.java", "all.zip!Flows.java"):
        put(path)
    put("broken.zip", b"no archive")
    assert find(source_path="absent::broken.zip:else where").path == "else where/Flows.java"
    assert find(source_path="all.zip:else where").path == "all.zip!Flows.java"


def test_a_file_that_was_launched_may_have_any_name():
    put("bin/script")
    assert find(named("script"), "bin/script").path == "bin/script"


@pytest.mark.parametrize("ending", [b"\n", b"\r\n", b"\r"])
def test_only_javas_line_ends_count(ending):
    first = "\ufeff// é\x0c\x85\u2028\t.".encode() + b"\xff"
    put("Flows.java", ending.join([first, *TEXT.splitlines()[1:]]))
    source = find()
    assert source.lines == ["// é\x0c\x85\u2028 .\ufffd", *LINES[1:]]
    assert (source.line(0), source.line(2), source.line(len(LINES) + 1)) == (None, LINES[1], None)


@pytest.mark.parametrize(
    "content",
    [TEXT[: len(TEXT) // 2], b"\n" + TEXT, PACKAGED, TEXT.ljust(MAX_SOURCE_BYTES + 1)],
    ids=["too short", "moved down", "of another package", "too large"],
)
def test_a_source_that_does_not_fit_is_passed_over(content):
    put("out/Flows.java", content)
    put("out-sources.jar!Flows.java", content)
    assert find() is None
    put("src/Flows.java")
    assert find().path == "src/Flows.java"


def test_a_class_cannot_name_just_any_file(work):
    for path in ("../../Flows.java", "secret.txt"):
        put(path)
    os.mkfifo("Pipe.java")
    for name in ("../../Flows.java", str(work.parents[1] / "Flows.java"), "secret.txt", "a\0.java", "Pipe.java", ""):
        assert find(named(name), "/absent") is None
    for name in ("../../Flows", f"{work.parents[1]}/Flows"):
        assert find(FLOWS._replace(name=name), "/absent") is None


@pytest.mark.slow
def test_a_jdks_own_sources_and_a_launched_file(ask, work):
    if not ((jdk := full_jdk()) and (jdk / "lib/src.zip").exists()):
        pytest.skip("needs a JDK with its sources")
    home = find_java_home(str(jdk))
    source = Sources(home).of_file(read_from_library(home, "java/util/HashMap$Node"), IN_THE_LIBRARY)
    assert source.path.endswith("lib/src.zip!java.base/java/util/HashMap.java")
    shutil.copy(FIXTURES / "explain/Flows.java", work)
    [answer] = ask("code:Flows", "--java-home", jdk, work / "Flows.java", status=0)
    assert answer["source_file_path"] == "1/2/3/4/work/Flows.java"
