"""Options: those that act, those that are accepted, and those that are refused."""

import re

import pytest
from support.fixtures import classes_of
from support.launch import RELEASE, ROOT

from pyjava.launcher.command_line import LAUNCHER_OPTIONS, parse_command_line
from pyjava.launcher.vm_arguments import VM_OPTIONS, parse_vm_arguments

SHOW, MAINS = classes_of("launcher/Show"), classes_of("launcher/Mains")
ALL_OPTIONS = [*LAUNCHER_OPTIONS.options, *VM_OPTIONS.options]


@pytest.mark.parametrize(
    "options",
    [
        *("-frobnicate", "--frobnicate=1", "-Xfrobnicate", "-eax", "-Xshare:never", "-XX:+Frobnicate", "-XX:UseG1GC"),
        *("-XX:+MaxHeapSize", "-Xmxlots", "-Xmx0", "-Xmx1k", "-Xss1q", "-Xss2g", "-Xms2g -Xmx1g"),
        *("-XX:MaxDirectMemorySize=x", "-Xbootclasspath/p:x", "-Djava.ext.dirs=x", "@absent", "@."),
        *("-Xverify:x", "-Xcheck:x", "-green", "-p=x", "-XX:Flags=absent", "-XX:MaxMetaspaceSize=-1"),
    ],
)
def test_refused_options(same_as_java, options):
    def view(text):  # release 17 has other words for a file that it cannot read
        return text.replace("Error: loading:", "Error: Failed to read")

    assert same_as_java(*options.split(), "Show", view=view).status == 1


@pytest.mark.parametrize("options", ["-cp", "-cp -Dx", "-jar", "-m", "-p", "--add-modules=", "-d", "--source"])
def test_missing_values(pyjava, hotspot, options):
    outcome = pyjava(*options.split())
    complaint, usage = outcome.stderr.splitlines()[:2]
    assert (complaint, outcome.status) == (hotspot(*options.split()).stderr.splitlines()[0], 1)
    assert usage.startswith("Usage: pyjava")


def test_tuning_options_of_start_scripts_are_accepted(same_as_java):
    tuning = """-server -Xms16m -Xmx1G -Xmn8m -Xss1m -Xshare:auto -XX:+UseG1GC -XX:MaxGCPauseMillis=200 -Xlog:gc=off
        -XX:MaxRAMPercentage=75.0 -XX:+HeapDumpOnOutOfMemoryError -XX:TieredStopAtLevel=1 -XX:MaxMetaspaceSize=256m
        -XX:+Frobnicate --frobnicate -XX:+IgnoreUnrecognizedVMOptions"""
    assert same_as_java(*tuning.split(), "-cp", SHOW, "Show").status == 0


@pytest.mark.parametrize("options", ["-ea -da:p... -ea:p.q.Inner", "-enableassertions:... -ea:p.q... -esa"])
def test_assertions(same_as_java, options):
    assert " true" in same_as_java(*options.split(), "-cp", SHOW, "Assertions").stdout


def test_old_and_odd_spellings(same_as_java, tmp_path):
    (tmp_path / "flags").write_text("# a comment\r\n+UseSerialGC MaxDirectMemorySize=1m # another\r\n")
    options = """-verifyremote -noclassgc -ms8m -mx64m -ss1m -native -Xminf0.1 -Xmaxf0.7 -Xmaxjitcodesize64m -verbosex
        -XX:FlightRecorderOptions:stackdepth=64 -XX:OnError:=x -XX:Flags=flags -XXaltjvm=server -XX:-PrintWarnings"""
    assert same_as_java(*options.split(), "-cp", SHOW, "Show").status == 0


def test_old_spellings_act():
    line = parse_command_line(["-mx64m", "-ms8m", "-ss2m", "-verify", "Show"], {})
    options = parse_vm_arguments(line.vm_arguments, {}).options
    assert (options.max_heap, options.initial_heap, options.stack_size) == (64 << 20, 8 << 20, 2 << 20)
    assert options.verify == "all"


def test_the_oldest_spellings_depend_on_the_release(same_as_java):
    assert same_as_java("-noasyncgc", "-cp", SHOW, "Show").status == (RELEASE >= 25)


def test_some_properties_cannot_be_set(pyjava, hotspot):
    names = ["java.vm.name", "java.vm.version", "java.vm.specification.vendor", "jdk.module.limitmods"]
    arguments = [*(f"-D{name}=x" for name in names), f"-Dshow={','.join(names)}", "-cp", SHOW, "Show"]
    for run in (pyjava, hotspot):
        outcome = run(*arguments)
        assert (outcome.stdout.count("\n"), "[x]" in outcome.stdout) == (len(names), False)


def test_module_options(same_as_java):
    options = "--add-opens java.base/java.lang=ALL-UNNAMED --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED"
    outcome = same_as_java(*options.split(), "--limit-modules", "java.base", "-cp", SHOW, "Access")
    assert re.findall("true|false", outcome.stdout) == ["true", "true", "false", "false"]


def test_appending_to_the_boot_class_path(same_as_java):
    assert "bootstrap class true" in same_as_java(f"-Xbootclasspath/a:absent:{SHOW}", "Access").stdout


def test_version_names_the_library_and_the_vm(pyjava, hotspot):
    lines = pyjava("-version").stderr.splitlines()
    assert lines[:2] == hotspot("-version").stderr.splitlines()[:2]
    assert "pyjava" in lines[2]
    assert pyjava("--version").stdout.startswith(f"openjdk {RELEASE}")


def test_full_version(same_as_java):
    assert same_as_java("--full-version").stdout.startswith("openjdk ")


@pytest.mark.slow
def test_show_settings(pyjava):
    outcome = pyjava("-XshowSettings:vm", "-Xmx64m", "-cp", MAINS, "Classic")
    assert "Max. Heap Size: 64.00M" in outcome.stderr
    assert outcome.stdout.endswith("classic\n")


def test_help_lists_every_option(pyjava):
    shown = "".join(pyjava("--help").stdout.split())
    assert [name for option in ALL_OPTIONS for name in option.spellings if name.replace(" ", "") not in shown] == []
    assert "--java-home" in pyjava("-help").stderr
    assert pyjava().status == 1


def test_the_docs_say_of_each_option_whether_it_acts():
    page = (ROOT / "docs/launcher.md").read_text()
    tables = page.partition("## Options")[2].partition("### Old spellings")[0].split("### Accepted, with no effect")
    documented = {
        name: effect
        for table, effect in zip(tables, ("acts", "accepted"), strict=True)
        for names in re.findall(r"^\| (`-.*?) \| ", table, re.M)
        for name in re.findall("`(.*?)`", names)
    }
    declared = {name: "acts" if option.apply else "accepted" for option in ALL_OPTIONS for name in option.spellings}
    assert {name: documented.get(name) for name in declared} == declared
