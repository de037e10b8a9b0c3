"""Java homes: bare, bad, full, and one whose `java` is pyjava."""

import shutil
import sys
import sysconfig

import pytest
from support.fixtures import classes_of
from support.launch import HOME, PYJAVA, RELEASE, full_jdk, launch

SHOW, MAINS = classes_of("launcher/Show"), classes_of("launcher/Mains")
JDK = full_jdk()
SOURCE = 'class Program { public static void main(String[] args) { System.out.println("got " + args[0]); } }\n'


@pytest.mark.slow
def test_a_home_needs_no_program_and_no_native_library(pyjava, tmp_path):
    shutil.copytree(HOME, tmp_path / "bare", ignore=shutil.ignore_patterns("bin", "*.so", "jspawnhelper"))
    outcome = pyjava("--java-home", "bare", "-Dshow=java.home", "-cp", SHOW, "Show")
    assert outcome == (f"java.home [{tmp_path}/bare]\n", "", 0)


@pytest.mark.parametrize("home", ["absent", "empty", "damaged"])
def test_a_bad_home_gets_one_line(pyjava, tmp_path, home):
    (tmp_path / "empty").mkdir()
    (tmp_path / "damaged/lib").mkdir(parents=True)
    with open(HOME / "lib/modules", "rb") as modules:
        (tmp_path / "damaged/lib/modules").write_bytes(modules.read(1000))
    stdout, stderr, status = pyjava("-cp", MAINS, "Classic", env={"PYJAVA_HOME": home})
    assert (stdout, stderr.count("\n"), status) == ("", 1, 1)
    assert stderr.startswith("Error: ")
    assert home in stderr


def test_the_option_wins_over_the_variable(pyjava):
    assert pyjava(f"--java-home={HOME}", "-cp", MAINS, "Classic", env={"PYJAVA_HOME": "absent"}).status == 0


@pytest.mark.slow
def test_children_of_a_made_home_run_on_pyjava(pyjava, tmp_path):
    assert pyjava("--make-java-home", "my home").status == 0
    (tmp_path / "click.py").write_text("raise SystemExit('imported from the working directory')")
    outcome = launch([tmp_path / "my home/bin/java"], "--java-home", "my home", "-cp", SHOW, "Parent", cwd=tmp_path)
    assert "pyjava" in outcome.stdout
    assert outcome.status == 0


@pytest.mark.parametrize(
    "how", ["module", *(pytest.param(each, marks=pytest.mark.slow) for each in ("script", "home"))]
)
def test_a_program_can_relaunch_itself(pyjava, tmp_path, how):
    command = {"module": PYJAVA, "script": [f"{sysconfig.get_path('scripts')}/pyjava"], "home": ["home/bin/java"]}[how]
    assert how != "home" or pyjava("--make-java-home", "home").status == 0
    outcome = launch(command, "-Dword=a b", "-cp", classes_of("launcher/Relaunch"), "Relaunch", cwd=tmp_path)
    assert outcome == ("pyjava a b\n", "", 0)


def test_making_a_home_overwrites_nothing(pyjava, tmp_path):
    (tmp_path / "precious").write_text("kept")
    assert "not empty" in pyjava("--make-java-home", ".").stderr
    assert [path.name for path in tmp_path.iterdir()] == ["precious"]


@pytest.mark.skipif("jdk.compiler" in (HOME / "release").read_text(), reason="this home has a compiler")
def test_a_source_file_without_a_compiler_gets_advice(pyjava, tmp_path):
    (tmp_path / "Program.java").write_text(SOURCE)
    script = (
        "from pyjava.fetching import installed; installed.SYSTEM_FOLDERS = (); "
        "from pyjava.launcher.main import main; main()"
    )
    nowhere = dict.fromkeys(("JAVA_HOME", "PATH", "HOME", "SDKMAN_DIR", "CJDK_CACHE_DIR"), tmp_path)
    unnamed = launch([sys.executable, "-c", script], "Program.java", cwd=tmp_path, env=nowhere | {"PYJAVA_HOME": ""})
    named = pyjava("Program.java", env={"PYJAVA_HOME": HOME})
    for (stdout, stderr, status), remedy in ((unnamed, "use --jdk 25, which fetches"), (named, f"use --jdk {RELEASE}")):
        assert (stdout, stderr.count("\n"), status) == ("", 1, 1)
        assert "jdk.compiler" in stderr
        assert remedy in stderr


@pytest.mark.slow
@pytest.mark.skipif(not JDK, reason="needs a full JDK")
def test_a_source_file_finds_an_installed_jdk(pyjava, tmp_path):
    (tmp_path / "Program.java").write_text(SOURCE)
    assert pyjava("Program.java", "this", env={"PYJAVA_HOME": "", "JAVA_HOME": JDK}) == ("got this\n", "", 0)


@pytest.mark.slow
@pytest.mark.skipif(not JDK, reason="needs a full JDK")
@pytest.mark.parametrize(
    ("name", "text", "options", "status"),
    [
        ("Program.java", SOURCE, [], 0),
        ("script", f"#!/usr/bin/java --source 17\n{SOURCE}", ["--source 17 -ea"], 0),
        ("Program.java", "class Program { int broken }", [], 1),
    ],
    ids=["file", "script", "error"],
)
def test_source_launch(pyjava, tmp_path, name, text, options, status):
    (tmp_path / name).write_text(text)
    expected = launch([JDK / "bin/java"], *options, name, "this", cwd=tmp_path)
    assert pyjava(*options, name, "this", env={"PYJAVA_HOME": JDK}) == expected
    assert expected.status == status
