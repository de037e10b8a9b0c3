"""The files by which tools find a VM: when they are there, and that none is left behind."""

import fcntl
import os
import signal
import struct
import subprocess

import pytest
from support.attaching import Planted, listing_of, socket_of
from support.scripts import run_script

from pyjava.vm.tools.perf_data import create_file


def counters_of(pid):
    """Read as the JDK's `sun.jvmstat.perfdata.monitor.v2_0` reads them."""
    content = listing_of(pid).read_bytes()
    assert content[:8] == b"\xca\xfe\xc0\xc0\x01\x02\x00\x01"
    (position, count), counters = struct.unpack_from("<ii", content, 24), {}
    for _ in range(count):
        size, *offsets = struct.unpack_from("<ii8xi", content, position)
        name, value = (content[position + each :].partition(b"\0")[0].decode() for each in offsets)
        counters[name], position = value, position + size
    return counters


def test_a_vm_is_listed_until_it_ends(tmp_path):
    with Planted(tmp_path, "-Dcolour=teal") as process:
        counters = counters_of(process.pid)
        assert counters["sun.rt.javaCommand"] == "Planted an argument"
        assert counters["java.rt.vmArgs"] == "-Dcolour=teal"
        assert counters["sun.rt.jvmCapabilities"].startswith("1")
        assert listing_of(process.pid).stat().st_mode & 0o777 == 0o600
        process.jcmd("VM.uptime")
        process.process.terminate()
        assert process.process.wait() == 143
        assert not listing_of(process.pid).exists()
        assert not socket_of(process.pid).exists()


def test_an_unlisted_vm_that_leaves_signals_alone_listens_from_the_start(tmp_path):
    with Planted(tmp_path, "-XX:-UsePerfData", "-Xrs") as process:
        assert not listing_of(process.pid).exists()
        assert socket_of(process.pid).exists()
        assert "-XX:-UsePerfData" in process.jcmd("VM.flags")


def test_attaching_can_be_disabled(tmp_path):
    with Planted(tmp_path, "-XX:+DisableAttachMechanism") as process:
        assert counters_of(process.pid)["sun.rt.jvmCapabilities"].startswith("0")
        (tmp_path / f".attach_pid{process.pid}").touch()
        process.process.send_signal(signal.SIGQUIT)
        process.read_until("Full thread dump")
        assert not socket_of(process.pid).exists()


def test_only_the_files_of_dead_vms_are_cleared(tmp_path):
    with subprocess.Popen(["true"]) as ended:
        pass
    own, living, elsewhere = str(os.getpid()), str(os.getppid()), str(1 << 40)
    for name in (own, living, elsewhere, str(ended.pid), "notes"):
        (tmp_path / name).write_text("old")
    with open(tmp_path / elsewhere) as of_another_container:
        fcntl.flock(of_another_container, fcntl.LOCK_EX)
        os.close(create_file(str(tmp_path), b"new"))
    kept = {each.name: each.read_text() for each in tmp_path.iterdir()}
    assert kept == {own: "new", living: "old", elsewhere: "old", "notes": "old"}


def test_a_folder_that_others_could_change_is_not_used(tmp_path):
    (shared := tmp_path / "shared").mkdir()
    (tmp_path / "link").symlink_to(tmp_path)
    shared.chmod(0o777)
    with pytest.raises(PermissionError):
        create_file(str(shared), b"")
    with pytest.raises(NotADirectoryError):
        create_file(str(tmp_path / "link"), b"")


def test_a_missing_tmp_is_not_made(tmp_path):
    with pytest.raises(FileNotFoundError):
        create_file(str(tmp_path / "tmp/hsperfdata"), b"")


def test_vms_of_the_api_are_listed_on_request_and_leave_nothing(tmp_path):
    script = """
        import glob, io, os, socket
        from pyjava.vm.tools import perf_data

        os.chdir(os.path.dirname(__file__))
        perf_data.FOLDER = "tmp"

        def files():
            return len(glob.glob("tmp/hsperfdata_*/*") + glob.glob("tmp/.java_pid*"))

        def listening(name):
            errors = io.StringIO()
            vm = pyjava.VM(options=["-XX:+StartAttachListener", f"-Dname={name}"], stderr=errors).start()
            return vm, errors

        def answering():
            with socket.socket(socket.AF_UNIX) as client:
                client.connect(f"tmp/.java_pid{os.getpid()}")
                client.sendall(b"1\\0properties\\0\\0\\0\\0")
                return [line for line in client.makefile() if line.startswith("name=")][0].strip()

        def close(vm, errors):
            vm.close()
            return "has no effect" in errors.getvalue()

        print("with no tmp", close(*listening("none")), files())
        os.mkdir("tmp")
        with pyjava.VM().start():
            print("by default", files())
        first = listening("first")
        print("second", close(*listening("second")), files(), answering(), flush=True)
        if not os.fork():
            close(*first)
            os._exit(0)
        os.wait()
        print("after a child", files(), answering())
        print("closed", close(*first), files())
    """
    assert run_script(tmp_path, script).splitlines() == [
        "with no tmp True 0",
        "by default 0",
        "second True 2 name=first",
        "after a child 2 name=first",
        "closed False 0",
    ]
