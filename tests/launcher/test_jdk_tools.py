"""javac, jar and the other commands of a home made by pyjava, against the JDK's own."""

import re
import sys

import pytest
from support.fixtures import classes_of
from support.jars import entries_of, write_jar
from support.launch import HOME, PYJAVA, full_jdk, launch

from pyjava.launcher.command_line import parse_command_line
from pyjava.launcher.jdk_tools import TOOLS, properties_of_tool
from pyjava.vm.image.home import JavaHome

JDK = full_jdk()
needs_jdk = pytest.mark.skipif(not JDK, reason="needs a full JDK")
SHOW = classes_of("launcher/Show")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("made")
    assert launch(PYJAVA, "--java-home", JDK, "--make-java-home", "it's a home", cwd=folder) == ("", "", 0)
    return folder / "it's a home"


def commands_of(home):
    return sorted(path.name for path in (home / "bin").iterdir())


def test_a_home_has_the_commands_of_its_library(pyjava, tmp_path):
    assert pyjava("--make-java-home", "home") == ("", "", 0)
    assert commands_of(tmp_path / "home") == commands_of(HOME)
    options = ("-J-XshowSettings:properties", "-J-Dt.word=a b", "-J--dry-run")
    stderr = launch(["home/bin/keytool"], *options, cwd=tmp_path).stderr
    assert f"application.home = {tmp_path}/home\n" in stderr
    assert "t.word = a b\n" in stderr


@pytest.mark.parametrize("library", [HOME, pytest.param(JDK, marks=[pytest.mark.slow, needs_jdk])], ids=["own", "full"])
def test_each_tool_gets_the_options_and_arguments_of_the_real_one(library, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_jar(tmp_path / "lib/a.jar", {})
    (tmp_path / "more").write_text("-J-Dfrom=file 'two words'")
    # The VM refuses the last option, after the launcher has listed them all.
    words = ["-cp", "lib/*", "-J-Da=b c", "@more", "@@at", "--class-path=x:lib/*", "-J-Xfrobnicate"]
    variables = {"CLASSPATH": "lib/*", "JDK_JAVA_OPTIONS": "-Dfor=java"}
    present = sorted(name for name, tool in TOOLS.items() if tool.is_in(JavaHome(str(library))))
    assert {"java", *present} >= set(commands_of(library)) >= set(present) - {"jconsole"}
    for name in set(present) & set(commands_of(library)):
        trace = launch([library / "bin" / name], *words, cwd=tmp_path, env=variables | {"_JAVA_LAUNCHER_DEBUG": 1})
        real = re.findall(r"option\[ ?\d+\] = '(?!-Dsun.java.launcher)(.*)'", trace.stdout)
        line = parse_command_line(["--tool", name, *words], variables)
        command = " ".join([line.target, *line.program_arguments]).replace(" --execution=local", "")
        late = [f"-D{key}={value}" for key, value in properties_of_tool(name, JavaHome(str(library))).items()]
        assert [each for each in real if each not in late] == [*line.vm_arguments, f"-Dsun.java.command={command}"]
        assert set(late) <= set(real)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ("--tool", "requires one of: jar"),
        ("--tool=gcc", "requires one of: jar"),
        ("--tool keytool -J", "-J option should not be followed by a space"),
        ("-ea --tool javac", "must come first"),
    ],
)
def test_refusals(pyjava, options, complaint):
    stdout, stderr, status = pyjava(*options.split())
    assert (stdout, complaint in stderr, stderr.count("\n"), status) == ("", True, 1, 1)


def test_a_home_of_version_1_still_runs(tmp_path):
    (tmp_path / "bin").mkdir()
    for entry in HOME.iterdir():
        if entry.name != "bin":
            (tmp_path / entry.name).symlink_to(entry)
    (tmp_path / "bin/java").write_text(f'#!/bin/sh\nPYJAVA_HOME={tmp_path} exec {sys.executable} -P -m pyjava "$@"\n')
    (tmp_path / "bin/java").chmod(0o755)
    outcome = launch(["bin/java"], "-Dshow=java.home", "-cp", SHOW, "Show", cwd=tmp_path)
    assert outcome == (f"java.home [{tmp_path}]\n", "", 0)


@pytest.mark.slow
@needs_jdk
def test_compiling_packing_and_listing(home, tmp_path):
    def build(home, folder):
        write_jar(folder / "lib/show.jar", entries_of(SHOW))
        (folder / "Use.java").write_text(
            'class Use { void use() { Show.main(new java.util.Date(1, 2, 3).toString().split("")); } }'
        )
        (folder / "sources").write_text("Use.java")
        variables = {"CLASSPATH": "lib/*", "JDK_JAVAC_OPTIONS": "-Xlint:deprecation", "JDK_JAVA_OPTIONS": "-Xbad"}
        commands = ("javac -d out @sources", "jar cf use.jar -C out .", "javap -c -cp * Use")
        return [
            launch([home / "bin" / name], *words, cwd=folder, env=variables)
            for name, *words in map(str.split, commands)
        ]

    expected = build(JDK, tmp_path / "real")
    assert build(home, tmp_path / "made") == expected
    assert ([each.status for each in expected], "[deprecation]" in expected[0].stderr) == ([0, 0, 0], True)


@pytest.mark.slow
@needs_jdk
def test_jshell_runs_snippets_on_pyjava(home, tmp_path):
    snippet = b'System.out.println(6 * 7 + " " + System.getProperty("java.vm.name"))\n'
    outcome = launch(
        [home / "bin/jshell"], f"-J-Djava.util.prefs.userRoot={tmp_path}", "-", cwd=tmp_path, stdin=snippet
    )
    assert (outcome.stdout.startswith("42 pyjava"), outcome.status) == (True, 0), outcome
