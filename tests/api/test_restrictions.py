"""Refused side effects. Everything here stays within the test's own folder, socket and child."""

import socket
import sys

import pytest

import pyjava


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    root = tmp_path_factory.mktemp("restricted")
    for name in ("readable", "writable", "readable-not"):
        (root / name).mkdir()
        (root / name / "file").write_text(name)
    (root / "writable/link").symlink_to(root / "readable-not/file")
    with pyjava.VM(restrictions=pyjava.Restrictions(read=[root / "readable"], write=[root / "writable"])) as vm:
        yield vm, root


def refusal(vm, action):
    events = []
    with vm.subscribe(events.append, "refused"), pytest.raises(vm.load_class("java.lang.SecurityException")):
        action()
    return events[-1].details["action"], events[-1].name


def test_reads(place):
    vm, root = place
    files, hidden = vm.load_class("java.nio.file.Files"), root / "readable-not/file"
    assert files.readString(root / "readable/file") == "readable"
    for path in (hidden, root / "writable/link", root / "readable/../readable-not/file"):
        for read in (files.readString, vm.load_class("java.io.FileReader")):
            assert refusal(vm, lambda: read(path)) == ("read", str(hidden))  # noqa: B023
    assert refusal(vm, lambda: files.list(root)) == refusal(vm, vm.load_class("java.io.File")(str(root)).list)


def test_writes(place):
    vm, root = place
    files, target = vm.load_class("java.nio.file.Files"), root / "readable/file"
    file = vm.load_class("java.io.File")(str(target))
    for write in (
        lambda: files.writeString(target, "x"),
        lambda: files.delete(target),
        lambda: files.move(target, root / "writable/moved"),
        lambda: files.setPosixFilePermissions(target, set()),
        lambda: vm.load_class("java.io.FileOutputStream")(file),
        lambda: vm.load_class("java.io.RandomAccessFile")(file, "rw"),
        file.delete,
        file.setReadOnly,
    ):
        assert refusal(vm, write) == ("write", str(target))
    assert refusal(vm, lambda: files.writeString(root / "writable/link", "x"))[1] == str(root / "readable-not/file")
    assert target.read_text() == "readable"
    files.delete(files.createSymbolicLink(root / "writable/another", target))
    files.writeString(files.createDirectories(root / "writable/a/b").resolve("new"), "x")
    assert (root / "writable/a/b/new").read_text() == "x"


def test_a_heap_dump_is_a_write(place, monkeypatch):
    vm, root = place
    monkeypatch.chdir(root)
    beans, target = vm.load_class("java.lang.management.ManagementFactory"), str(root / "readable/heap.hprof")
    bean = beans.getPlatformMXBean(vm.load_class("com.sun.management.HotSpotDiagnosticMXBean"))
    assert refusal(vm, lambda: bean.dumpHeap(target, False)) == ("write", target)
    assert refusal(vm, lambda: bean.setVMOption("HeapDumpPath", target)) == ("write", target)
    assert refusal(vm, lambda: bean.setVMOption("HeapDumpOnOutOfMemoryError", "true")) == ("write", str(root))
    bean.setVMOption("HeapDumpPath", str(root / "writable"))
    bean.setVMOption("HeapDumpOnOutOfMemoryError", "true")
    assert bean.getVMOption("HeapDumpOnOutOfMemoryError").getValue() == "true"


def test_network_and_processes_are_refused_unless_allowed(place):
    with socket.create_server(("127.0.0.1", 0)) as server:

        def connect(vm):
            vm.load_class("java.net.Socket")(*server.getsockname()).close()

        def start(vm):
            return vm.load_class("java.lang.ProcessBuilder")(sys.executable, "-c", "exit(4)").start().waitFor()

        vm, _ = place
        assert refusal(vm, lambda: connect(vm))[0] == "network"
        assert refusal(vm, lambda: start(vm)) == ("process", sys.executable)
        with pyjava.VM(restrictions=pyjava.Restrictions(network=True, processes=True)) as allowed:
            connect(allowed)
            assert start(allowed) == 4


def test_binding_a_unix_socket_is_a_write(place, monkeypatch):
    _, root = place
    monkeypatch.chdir(root)  # the path of a socket must be short
    with pyjava.VM(restrictions=pyjava.Restrictions(write=["writable"], network=True)) as vm:
        family = vm.load_class("java.net.StandardProtocolFamily").UNIX
        address = vm.load_class("java.net.UnixDomainSocketAddress").of
        for kind in ("ServerSocketChannel", "SocketChannel"):
            with vm.load_class(f"java.nio.channels.{kind}").open(family) as channel:
                refused = refusal(vm, lambda: channel.bind(address("readable/socket")))
                assert refused == ("write", str(root / "readable/socket"))
                channel.bind(address(f"writable/{kind}"))
            assert (root / "writable" / kind).is_socket()
    assert not (root / "readable/socket").exists()


def test_the_library_still_reads_its_own_data(place):
    vm, root = place
    assert vm.load_class("java.nio.file.Files").getFileStore(root / "readable").getTotalSpace() > 0
    assert vm.load_class("java.time.ZoneId").of("Europe/Paris").getId() == "Europe/Paris"
    assert len(str(vm.load_class("java.util.UUID").randomUUID())) == 36
