"""The attach listener and its commands, asked from Python as the JDK's tools ask."""

import gzip
import re
import signal
from types import SimpleNamespace

import pytest
from support.attaching import Planted, connect, socket_of
from support.launch import HOTSPOT, RELEASE

from pyjava.vm.threads.inspection import _lasting

OPTIONS = ["-Xmx64m", "-Dcolour=t\N{LATIN SMALL LETTER E WITH ACUTE}al", "-XX:+DisableExplicitGC"]
HPROF = b"JAVA PROFILE 1.0.2\0"


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with Planted(tmp_path_factory.mktemp("pyjava"), *OPTIONS) as process:
        yield process
        assert process.end() == ("", 0)


@pytest.fixture(scope="module")
def oracle(tmp_path_factory):
    with Planted(tmp_path_factory.mktemp("hotspot"), *OPTIONS, launcher=HOTSPOT) as process:
        yield process


def planted_rows(histogram):
    return sorted(re.findall(r"^ *\d+: +(\d+) +(\d+)  (\S*Planted\$[A-Z]\S*)$", histogram, re.M))


def test_a_thread_dump_has_frames_and_locks(running, oracle):
    def holder(process):
        dump = re.sub(r"0x[0-9a-f]+", "", process.jcmd("Thread.print -l"))
        title, *lines = re.search(r'^"holder".*?Sync\)$', dump, re.M | re.S)[0].splitlines()
        assert re.match(r'"holder" #\d+ .*prio=5 .*tid=.* nid=.* waiting on condition', title)
        assert "deadlock" not in dump
        return [line for line in lines if "$$Lambda" not in line and ".runWith(" not in line]  # hidden frames

    assert holder(running) == holder(oracle)


def test_properties_are_the_present_ones(running):
    running.order("property two words")
    for reply in (running.jcmd("VM.system_properties"), running.request("properties")[1]):
        assert {r"colour=t\u00E9al", "changed=two words"} <= {*reply.splitlines()}


def test_flags_are_those_given(running):
    assert {"-XX:MaxHeapSize=67108864", "-XX:+DisableExplicitGC"} <= {*running.jcmd("VM.flags").split()}
    assert re.search(r"bool HeapDumpOnOutOfMemoryError += false +{manageable} {default}", running.jcmd("VM.flags -all"))


def test_the_histogram_counts_what_hotspot_counts(running, oracle):
    expected = planted_rows(oracle.jcmd("GC.class_histogram"))
    assert ("1234", "19744", "Planted$Parcel") in expected
    assert planted_rows(running.jcmd("GC.class_histogram")) == expected
    assert planted_rows(running.request("inspectheap", "-live")[1]) == expected


def test_garbage_is_there_until_a_collection(running):
    running.jcmd("GC.run")
    running.order("drop")
    assert "Planted$Dropped" in running.jcmd("GC.class_histogram -all")
    assert running.jcmd("GC.run") == ""
    assert "Planted$Dropped" not in running.jcmd("GC.class_histogram -all")


@pytest.mark.parametrize(
    "words",
    [
        *(["jcmd", line] for line in ("Frobnicate", "GC.run now", "Thread.print -x", "Thread.print -l -l")),
        *(["jcmd", line] for line in ("GC.heap_dump", "GC.heap_dump -gz=10 a", "GC.heap_dump absent/a", "")),
        *(["jcmd", line] for line in ("VM.set_flag Frobnicate 1", "VM.set_flag MaxHeapSize 1")),
        *(["printflag", name] for name in ("MaxHeapSize", "DisableExplicitGC", "Frobnicate")),
        *(["frobnicate"], ["inspectheap", "-x"], ["dumpheap"], ["setflag", "MaxHeapSize", "1"]),
    ],
    ids=" ".join,
)
def test_odd_requests_get_hotspots_replies(running, oracle, words):
    def reply(process):
        status, text = process.request(*words)
        return status, text.strip()

    assert reply(running) == reply(oracle)


def test_a_dump_replaces_a_file_only_if_told_to(running):
    path = running.folder / f"h\N{LATIN SMALL LETTER A WITH DIAERESIS}ap {running.pid}"
    path.write_text("precious")
    command = f'GC.heap_dump -all "{path.name.replace(str(running.pid), "%p")}"'
    assert running.jcmd(command).endswith(f"Unable to create {path.name}: File exists\n")
    assert path.read_text() == "precious"
    reply = running.jcmd(f"{command} -overwrite -gz=1")
    assert f"Heap dump file created [{path.stat().st_size} bytes in " in reply
    assert gzip.decompress(path.read_bytes()).startswith(HPROF)


def test_a_full_disk_is_reported(running):
    assert running.jcmd("GC.heap_dump -all -overwrite /dev/full").endswith("incomplete: No space left on device\n")


@pytest.mark.skipif(RELEASE < 21, reason="the library has no such dump")
def test_threads_can_be_dumped_to_a_file(running):
    assert running.jcmd("Thread.dump_to_file threads.txt").startswith("Created ")
    assert "Planted.hold(Planted.java:" in (running.folder / "threads.txt").read_text()


def test_the_listener_outlasts_bad_clients_and_the_clearing_of_tmp(running):
    assert running.request("properties", version="9") == (101, "")
    assert running.request("jcmd", f"GC.class_histogram -parallel={'9' * 5000}")[0] == -1
    for unfinished in (b"", b"1\0jcmd", b"\xff" * 20_000, b"1\0threaddump\0\0\0\0"):
        with connect(running.pid) as client:
            client.sendall(unfinished)
    assert running.jcmd("VM.uptime").endswith(" s\n")
    socket_of(running.pid).unlink()
    assert running.jcmd("VM.uptime").endswith(" s\n")
    assert socket_of(running.pid).stat().st_mode & 0o777 == 0o600


def test_waits_that_pass_while_they_are_read_make_no_deadlock():
    class Thread:
        blocked_count = waited_count = 0

    stuck, moved_on, waits_again, holder = threads = [Thread() for _ in range(4)]
    readings = [dict.fromkeys(threads[:3], holder), {stuck: holder, waits_again: holder, holder: moved_on}]

    def read_waits():
        waits_again.blocked_count += 1
        return readings.pop(0)

    assert _lasting(SimpleNamespace(threads=SimpleNamespace(all=lambda: threads)), read_waits) == {stuck: holder}


def test_sigquit_and_a_tool_both_find_a_deadlock(tmp_path):
    with Planted(tmp_path, "-XX:+PrintClassHistogram") as process:
        process.order("deadlock")
        process.process.send_signal(signal.SIGQUIT)
        printed = process.read_until("Total ")
        assert "Planted$Parcel" in printed
        assert re.search(r" 1 +\d+  jdk.internal.loader.ClassLoaders\$AppClassLoader ", printed)  # made at start-up
        for dump in (printed, process.request("threaddump")[1]):
            assert '"left" waits for the monitor of a Planted$Knife, which is held by "right"' in dump
            assert "\nFound 1 deadlock.\n" in dump
