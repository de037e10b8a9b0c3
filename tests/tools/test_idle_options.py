"""An option that promises a file or an action, and gives none, warns. Any other is silent."""

import pytest
from support.fixtures import classes_of

from pyjava.launcher.idle_options import _FLAGS
from pyjava.launcher.vm_arguments import parse_vm_arguments
from pyjava.launcher.vm_flags import _hotspot_flags


def warnings_of(options, capsys, environment=None):
    parse_vm_arguments(options.split(), environment or {})
    return [line for line in capsys.readouterr().err.splitlines() if line.startswith("pyjava warning: ")]


@pytest.mark.parametrize(
    "option",
    [
        *("-Xloggc:gc.log", "-verbose:gc", "-verbose:jni", "-Xlog:gc", "-Xlog:gc*:file=gc.log:time:filecount=3"),
        *("-Xlog:gc=warning:gc.log", "-Xlog:class+load,safepoint", "-XX:+PrintGCDetails", "-XX:ErrorFile=hs.log"),
        *("-XX:StartFlightRecording", "-XX:StartFlightRecording:filename=a.jfr", "-XX:ArchiveClassesAtExit=a.jsa"),
        *("-XX:NativeMemoryTracking=summary", "-XX:+HeapDumpBeforeFullGC", "-XX:AOTMode=record"),
        *("-Dcom.sun.management.jmxremote", "-Dcom.sun.management.jmxremote.port=0"),
    ],
)
def test_an_empty_promise_gets_one_warning(option, capsys):
    (warning,) = warnings_of(f"{option} {option}", capsys)
    assert option.partition("=")[0].removesuffix(":filename") in warning
    assert warnings_of(f"{option} -XX:-PrintWarnings", capsys) == []


@pytest.mark.parametrize(
    "options",
    [
        "-XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=a -XX:OnOutOfMemoryError=true -XX:+ExitOnOutOfMemoryError",
        "-XX:+PrintCompilation -XX:+PrintFlagsFinal -XX:+PrintCommandLineFlags -XX:+PrintClassHistogram",
        "-XX:+UseG1GC -XX:MaxGCPauseMillis=9 -Xmn8m -Xshare:auto -XX:SharedArchiveFile=a.jsa -XX:AOTMode=auto",
        "-XX:+PrintGCDetails -XX:-PrintGCDetails -XX:NativeMemoryTracking=off -Dcom.sun.management.jmxremote.ssl=false",
        "-verbose:class -Xlog -Xlog:class+load:file=a.log -Xlog:class*=debug -Xlog:all=info -Xlog:class+resolve=debug",
        "-Xlog:disable -Xlog:all=warning:stderr -Xlog:gc=off -Xlog:async -Xlog:jni+resolve=off -Xlog:cds=error",
    ],
)
def test_what_works_tunes_or_switches_off_is_silent(options, capsys):
    assert warnings_of(options, capsys) == []


def test_the_environments_options_count_too(capsys):
    assert len(warnings_of("", capsys, {"JAVA_TOOL_OPTIONS": "-verbose:gc"})) == 1


def test_each_listed_flag_is_one_of_hotspots():
    assert {name for names in _FLAGS.values() for name in names.split()} <= _hotspot_flags().keys()


def test_the_program_runs_after_the_warning(pyjava, tmp_path):
    outcome = pyjava("-Xlog:gc:gc.log", "-XX:+PrintCommandLineFlags", "-cp", classes_of("launcher/Show"), "Show")
    assert outcome.stderr.startswith("pyjava warning: -Xlog:gc:gc.log has no effect, and writes no file: ")
    assert "-XX:+PrintCommandLineFlags" in outcome.stdout.splitlines()[0].split()
    assert (outcome.status, list(tmp_path.iterdir())) == (0, [])
