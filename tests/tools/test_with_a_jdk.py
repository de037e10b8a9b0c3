"""The JDK's own tools on a running pyjava, and its heap dumps as NetBeans' heap library reads them."""

import re
import subprocess
from pathlib import Path

import pytest
from support.attaching import PLANTED, Planted
from support.launch import HOTSPOT, full_jdk, launch
from support.machine_code import OPTIMISED, only

import pyjava

JDK = full_jdk()
OPTIONS = ["-Xmx64m", "-Dcolour=teal", "-XX:+HeapDumpOnOutOfMemoryError", "-XX:HeapDumpPath=error.hprof"]
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not JDK, reason="needs a JDK")]


def run_tool(name, *arguments, cwd):
    outcome = launch([JDK / "bin" / name], *arguments, cwd=cwd)
    assert (outcome.stderr, outcome.status) == ("", 0), outcome
    return outcome.stdout


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with Planted(tmp_path_factory.mktemp("pyjava"), *OPTIONS) as process:
        yield process


@pytest.fixture
def tool(running):
    return lambda name, *arguments: run_tool(name, *arguments, cwd=running.folder)


@pytest.fixture(scope="module")
def read_dump(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reader")
    (jar,) = pyjava.fetch_jars("org.netbeans.modules:org-netbeans-lib-profiler:RELEASE220")
    source = Path(__file__).parent / "programs/ReadDump.java"
    subprocess.run([JDK / "bin/javac", "-cp", jar, "-d", folder, source], check=True)

    def read(path, is_whole=True):
        lines = run_tool("java", "-cp", f"{folder}:{jar}", "ReadDump", path, cwd=folder).splitlines()
        dangling = {line for line in lines if line.startswith("dangling ")}
        assert not (is_whole and dangling)
        return [line for line in lines if line not in dangling]

    return read


@pytest.fixture(scope="module")
def expected(read_dump, tmp_path_factory):
    """What the reader finds in HotSpot's dump of the same program. An error first clears soft references."""
    with Planted(tmp_path_factory.mktemp("hotspot"), *OPTIONS, launcher=HOTSPOT) as process:
        process.order("dump heap.hprof")
        process.order("exhaust")
    lines = read_dump(process.folder / "heap.hprof", is_whole=False)  # it leaves out some of its own objects
    for planted in (
        "1233=Planted$Parcel[Planted$Parcel.weight=1233]",
        'Planted$Sample.wide="\N{GREEK SMALL LETTER ALPHA}\N{GRINNING FACE}"',
        "Planted$Base.shadowed=1",
        "long[][-1, 72057594037927936]",
        "Planted.CONSTANT=1099511627776",
        'of support.ChildFirstLoader: 0 [Planted$Plugin.secret="of another loader"]',
        '"in a frame"] is kept by frame hold of holder',
        '"in a ThreadLocal"] is kept by java.lang.ThreadLocal$ThreadLocalMap$Entry',
        "Planted.hold(Planted.java:",
        "colour teal",
    ):
        assert planted in "".join(lines)
    return {"request": lines, "error": read_dump(process.folder / "error.hprof", is_whole=False)}


def test_jps_lists_it(running, tool):
    assert f"{running.pid} Planted an argument {' '.join(OPTIONS)}" in tool("jps", "-mv").splitlines()


def test_jcmd(running, tool):
    assert "\tat Planted.hold(Planted.java:" in tool("jcmd", running.pid, "Thread.print")
    assert "\ncolour=teal\n" in tool("jcmd", running.pid, "VM.system_properties")
    assert " -XX:MaxHeapSize=67108864" in tool("jcmd", running.pid, "VM.flags")
    assert tool("jcmd", running.pid, "GC.run") == f"{running.pid}:\nCommand executed successfully\n"
    assert re.search(r" 1234 +19744  Planted\$Parcel\n", tool("jcmd", running.pid, "GC.class_histogram"))


def test_jstack_jmap_and_jinfo(running, tool):
    assert "(a java.util.concurrent.locks.ReentrantLock$NonfairSync)" in tool("jstack", "-l", running.pid)
    assert re.search(r" 1234 +19744  Planted\$Parcel\n", tool("jmap", "-histo:live", running.pid))
    assert {"colour=teal", "java_command: Planted an argument"} <= {*tool("jinfo", running.pid).splitlines()}
    tool("jinfo", "-flag", "+PrintConcurrentLocks", running.pid)
    assert tool("jinfo", "-flag", "PrintConcurrentLocks", running.pid) == "-XX:+PrintConcurrentLocks\n"


@pytest.mark.parametrize("route", ["jcmd", "jmap", "bean", "error"])
def test_a_dump_holds_what_hotspots_holds(tmp_path, read_dump, expected, route):
    path = tmp_path / f"{route}.hprof"
    with Planted(tmp_path, *OPTIONS) as process:
        process.order("drop")
        if route == "jcmd":
            run_tool("jcmd", process.pid, "GC.heap_dump", path, cwd=tmp_path)
        elif route == "jmap":
            run_tool("jmap", f"-dump:live,format=b,file={path}", process.pid, cwd=tmp_path)
        else:
            process.order(f"dump {path}" if route == "bean" else "exhaust")
    assert read_dump(path) == expected["error" if route == "error" else "request"]


@pytest.mark.parametrize("has_room", [True, False])
def test_an_object_that_only_machine_code_holds_has_its_root(tmp_path, counting, read_dump, has_room):
    python, _, *script = counting.command
    start = f"""import runpy, sys, pyjava.vm.tools.heap_dump as dump
dump._has_room_to_search = lambda vm: {has_room}
runpy.run_path(sys.argv.pop(1), run_name="__main__")"""
    with Planted(tmp_path, *OPTIMISED, launcher=[python, "-c", start, *script], env=only("Planted")) as process:
        process.order("spin")
        process.jcmd("GC.heap_dump heap.hprof")
        process.end()
    assert counting.exits("Planted$InLoop.label") > 0
    assert '"in a loop"] is kept by frame spin of spinner' in "".join(read_dump(tmp_path / "heap.hprof"))


def test_dumps_are_whole_while_threads_come_and_go(tmp_path, read_dump):
    with Planted(tmp_path) as process:
        for _ in range(2):
            process.order("churn")
        for _ in range(3):
            assert "deadlock" not in process.jcmd("Thread.print -l")
        process.jcmd("GC.heap_dump -all heap.hprof")
        assert process.end() == ("", 0)
    assert "is kept by frame hold of holder" in "".join(read_dump(tmp_path / "heap.hprof"))


def test_an_object_that_only_python_holds_is_a_root(tmp_path, read_dump):
    with pyjava.VM(PLANTED) as vm:
        (constructor,) = vm.load_class("java.lang.Class").forName("Planted$InFrame").getDeclaredConstructors()
        constructor.setAccessible(True)
        held = constructor.newInstance("in Python")
        bean = vm.load_class("com.sun.management.HotSpotDiagnosticMXBean")
        beans = vm.load_class("java.lang.management.ManagementFactory")
        beans.getPlatformMXBean(bean).dumpHeap(str(tmp_path / "heap.hprof"), True)
        del held
    assert '"in Python"] is kept by root unknown' in "".join(read_dump(tmp_path / "heap.hprof"))
