"""The line that says what the class library lacks, and the manual's list of that."""

import json
import re
import sys

import pytest
from record_full_jdk import describe
from support.fixtures import BENCHMARKS, classes_of
from support.jars import entries_of, write_jar
from support.launch import DEFAULT_HOME, HOME, RELEASE, ROOT, full_jdk, launch, release_of
from support.terminal import on_a_terminal

from pyjava.diagnostics.remedies import FULL_JDK
from pyjava.vm.image.home import JavaHome

JDK = full_jdk()
WANTS = classes_of("launcher/Wants")
pytestmark = pytest.mark.skipif("jdk.compiler" in (HOME / "release").read_text(), reason="this home is a full JDK")

NO_CHARSETS = "the module jdk.charsets, which has the charset"
NO_COMPILER = "the module jdk.compiler, so ToolProvider.getSystemJavaCompiler() is null"
FAILURES = {
    "Wants charset macroman": f"{NO_CHARSETS} macroman",
    "Wants class jdk.jshell.JShell$Builder": "the module jdk.jshell, which has jdk.jshell.JShell",
    "Wants compiler": NO_COMPILER,
    "Wants date nl 3_mei_2024": "the locale data of the language 'nl'",
    "Scanning": "the module jdk.compiler, which has com.sun.source.util.TreeScanner",
    "--add-modules jdk.incubator.vector Wants class Wants": "the module jdk.incubator.vector",
}
FURTHER_FAILURES = {
    "Wants encoding Cp037": f"{NO_CHARSETS} Cp037",
    "Wants future x-MacGreek": f"{NO_CHARSETS} x-MacGreek",
    "Wants reflection ISO-2022-JP": f"{NO_CHARSETS} ISO-2022-JP",
    "Wants second-use MacRoman": f"{NO_CHARSETS} MacRoman",
    "Wants compiler-checked": NO_COMPILER,
    "Wants compiler-checked no-compiler": NO_COMPILER,
    "Wants compiler-exit": NO_COMPILER,
    "Wants number pl 1,5": "the locale data of the language 'pl'",
    "-m jdk.compiler/com.sun.tools.javac.Main --version": "the module jdk.compiler",
    "com.sun.tools.javac.Main --version": "the module jdk.compiler, which has com.sun.tools.javac.Main",
}
OTHER_ENDS = ["Wants copes then-succeeds", "Wants copes", "Wants class com.sun.tools.javac.Mian", "Absent"]
FURTHER_OTHER_ENDS = [
    *("Wants charset Klingon", "Wants class com.example.Absent", "Wants exit", "--add-modules jdk.absent Wants"),
    *("Wants date fr 3_mei_2024", "Wants date tlh 3_mei_2024", "Wants date en 3_mei_2024"),
]


def cases(quick, slow):
    return [*quick, *(pytest.param(each, marks=pytest.mark.slow) for each in slow)]


def words_of(command):
    return ["-cp", WANTS, *(word.replace("_", " ") for word in command.split())]


def line_for(lacked, option="--jdk {}"):
    return f"pyjava: This class library lacks {lacked}. For a full JDK, use {option.format(RELEASE)}\n"


@pytest.mark.parametrize("command", cases(FAILURES, FURTHER_FAILURES))
def test_one_line_follows_what_java_prints(pyjava, hotspot, command):
    java = hotspot(*words_of(command))
    line = line_for((FAILURES | FURTHER_FAILURES)[command])
    assert pyjava(*words_of(command)) == (java.stdout, java.stderr + line, java.status)
    assert java.status != 0


@pytest.mark.slow
@pytest.mark.skipif(not JDK, reason="needs a full JDK")
def test_the_remedy_works(pyjava):
    for command in (*FAILURES, *FURTHER_FAILURES):
        assert launch([JDK / "bin/java"], *words_of(command), cwd=ROOT).status == 0, command
    for command in ("Wants class jdk.incubator.vector.IntVector", "Wants date tlh 3_mei_2024", "Wants copes"):
        _, stderr, status = pyjava("--java-home", JDK, *words_of(command))
        assert ("pyjava:" in stderr, status) == (False, 1)


@pytest.mark.parametrize("command", cases(OTHER_ENDS, FURTHER_OTHER_ENDS))
def test_it_is_silent_where_a_full_jdk_would_not_help(same_as_java, command):
    same_as_java(*words_of(command))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "lacked"),
    [
        ("Wants threads MacRoman", f"{NO_CHARSETS} MacRoman"),
        ("Wants naming com.sun.jndi.dns.DnsContextFactory", "the module jdk.naming.dns"),
        ("Wants class jdk.incubator.vector.IntVector", "needs --add-modules jdk.incubator.vector"),
    ],
)
def test_other_threads_and_older_kinds_of_cause(pyjava, command, lacked):
    stderr = pyjava(*words_of(command)).stderr
    assert (stderr.count("pyjava: "), lacked in stderr) == (1, True)


@pytest.mark.slow
def test_a_jar_and_a_module_that_need_the_compiler(pyjava, tmp_path):
    write_jar(tmp_path / "app.jar", entries_of(WANTS), "Main-Class: Scanning\n")
    assert pyjava("-jar", "app.jar").stderr.endswith(line_for(FAILURES["Scanning"]))
    entries = entries_of(classes_of("launcher/NeedsCompiler"))
    write_jar(tmp_path / "needs.jar", entries)
    assert pyjava("-p", "needs.jar", "-m", "needs/needs.NeedsCompiler").stderr == line_for("the module jdk.compiler")


@pytest.mark.slow
def test_the_remedy_fits_the_way_that_the_library_was_chosen(pyjava, tmp_path):
    named = pyjava("--java-home", HOME, "-m", "jdk.jshell")
    assert named.stderr == line_for("the module jdk.jshell", "--jdk {} in place of --java-home")
    pyjava("--make-java-home", "home")
    made = launch(["home/bin/java"], "-m", "jdk.jshell", cwd=tmp_path)
    assert made.stderr == line_for("the module jdk.jshell", "a home made by pyjava --jdk {} --make-java-home")


@pytest.mark.slow
def test_a_terminal_gets_no_second_hint():
    shown = on_a_terminal(*map(str, words_of("Wants second-use MacRoman")))
    assert ("--jdk" in shown, "--explain" in shown) == (True, False)


def test_hello_world_imports_nothing_that_fetches_or_advises(tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "pyjava", "-cp", BENCHMARKS / "Hello.built/classes", "Hello"]
    stdout, stderr, _ = launch(command, cwd=tmp_path)
    imported = set(re.findall(r"\| +([\w.]+)$", stderr, re.M))
    unwanted = re.compile(r"(jgo|cjdk|requests|click|pyjava\.fetching)\b|.*\.(remed\w+|jdk_tools|downloads)$")
    assert (stdout, "pyjava.launcher.java_main" in imported) == ("Hello, world\n", True)
    assert list(filter(unwanted.match, imported)) == []


@pytest.mark.slow
@pytest.mark.skipif(not JDK or release_of(JDK) != 25, reason="needs a full JDK 25")
def test_the_record_is_of_a_full_jdk():
    """Updates and vendors differ in a few internal classes."""
    recorded, actual = json.loads(FULL_JDK.read_text()), describe(JDK)
    assert (recorded["charsets"], recorded["languages"]) == (actual["charsets"], actual["languages"])
    assert {module: set(packages) for module, packages in recorded["modules"].items()} == {
        module: set(packages) for module, packages in actual["modules"].items()
    }


def test_the_docs_list_what_the_default_lacks(tmp_path):
    section = (ROOT / "docs/java-home.md").read_text().partition("## What the default lacks")[2].partition("\n## ")[0]
    full, default = json.loads(FULL_JDK.read_text()), JavaHome(str(DEFAULT_HOME))
    lacked = {module for module in full["modules"] if not default.has_module(module)}
    assert set(re.findall(r"`((?:jdk|java)\.[a-z.]+)`", section)) == lacked

    listing = launch([DEFAULT_HOME / "bin/java"], "-cp", WANTS, "Wants", "list", cwd=tmp_path).stdout.splitlines()
    charsets, languages = (set(line.split()) for line in listing)
    assert f"{len(full['charsets'])} of the {len(full['charsets']) + len(charsets)} charsets" in section
    assert set(re.findall(r"`([a-z]{2})`", section)) == languages
    trace = launch([DEFAULT_HOME / "bin/java"], "-cp", WANTS, "Wants", "charset", "none", cwd=tmp_path).stderr
    assert "Charset.forName(Unknown Source)" in trace
