"""What flags ask for at an OutOfMemoryError."""

import gzip
import re
import signal

from support.attaching import Planted
from support.launch import HOTSPOT, PYJAVA


def test_the_first_error_dumps_and_runs_commands_as_in_hotspot(tmp_path):
    def transcript(launcher, folder):
        (folder / "dumps").mkdir(parents=True)
        options = "-Xmx64m", "-XX:+HeapDumpOnOutOfMemoryError", "-XX:HeapDumpPath=dumps"
        with Planted(folder, *options, "-XX:OnOutOfMemoryError=ls dumps; echo %p", launcher=launcher) as process:
            text = process.order("exhaust") + process.order("exhaust")
        assert (folder / f"dumps/java_pid{process.pid}.hprof").stat().st_mode & 0o777 == 0o600
        return re.sub(r"\[.*\]", "[]", text.replace(str(process.pid), "PID"))

    assert transcript(PYJAVA, tmp_path / "pyjava") == transcript(HOTSPOT, tmp_path / "hotspot")


def test_a_tool_can_ask_for_the_dump_later(tmp_path):
    with Planted(tmp_path, "-Xmx64m", "-XX:+ExitOnOutOfMemoryError") as process:
        assert process.request("setflag", "HeapDumpOnOutOfMemoryError", "1") == (0, "")
        assert process.jcmd("VM.set_flag HeapDumpGzipLevel 1") == ""
        output, status = process.end("exhaust\n")
    assert (output.splitlines()[-1], status) == ("Terminating due to java.lang.OutOfMemoryError: Java heap space", 3)
    assert gzip.decompress((tmp_path / f"java_pid{process.pid}.hprof.gz").read_bytes()).startswith(b"JAVA PROFILE")


def test_a_dump_that_fails_does_not_hold_up_the_crash(tmp_path):
    options = "-XX:+HeapDumpOnOutOfMemoryError", "-XX:HeapDumpPath=absent/a", "-XX:+CrashOnOutOfMemoryError"
    with Planted(tmp_path, "-Xmx64m", *options, launcher=["sh", "-c", 'ulimit -c 0; exec "$@"', "-", *PYJAVA]) as vm:
        output, status = vm.end("exhaust\n")
    assert output.splitlines()[-2:] == [
        "Unable to create absent/a: No such file or directory",
        "Aborting due to java.lang.OutOfMemoryError: Java heap space",
    ]
    assert status == -signal.SIGABRT
