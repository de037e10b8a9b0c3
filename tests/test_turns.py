"""A thread that keeps releasing the interpreter lock for a moment does not starve the others."""

import os
import threading
from functools import partial

import pytest
from support.launch import RELEASE
from support.scripts import run_script

import pyjava
from pyjava.vm.host import turns


def test_a_turn_ends_only_for_a_waiter_and_later_than_python_would_end_it(tmp_path):
    """In a process with no other threads, and where Python itself never takes the lock away."""
    printed = run_script(
        tmp_path,
        """
        import sys, threading, time
        from pyjava.vm.host import turns

        now, naps, has_run, may_run = 0, [], [], threading.Lock()
        turns.monotonic = lambda: now
        turns.sleep = lambda seconds: (naps.append(now), time.sleep(seconds))
        sys.setswitchinterval(1000)
        may_run.acquire()
        threading.Thread(target=lambda: has_run.append(may_run.acquire())).start()
        turn = turns.Turn()
        while now < 1:
            now += 0.0005
            turn.end_if_overdue()
        print(naps, has_run)

        may_run.release()
        while not has_run:
            now += 0.0005
            turn.end_if_overdue()
        print(naps[0] > 1.005)
        """,
    )
    assert printed == "[] []\nTrue\n"


def writing(vm):
    return partial(vm.load_class("java.io.FileOutputStream")(os.devnull).write, 1)


def checksum(vm):
    return partial(vm.load_class("java.util.zip.CRC32")().update, b"text")


def digest(vm):
    return partial(vm.load_class("java.security.MessageDigest").getInstance("MD5").update, b"text")


def process(vm):
    return vm.load_class("java.lang.ProcessHandle").current().isAlive


def c_function(vm):
    if RELEASE < 22:
        pytest.skip("the foreign linker is final from Java 22 on")
    linker = vm.load_class("java.lang.foreign.Linker").nativeLinker()
    descriptor = vm.load_class("java.lang.foreign.FunctionDescriptor").ofVoid()
    handle = linker.downcallHandle(linker.defaultLookup().find("getpid").get(), descriptor)
    return (
        vm.load_class("java.lang.invoke.MethodHandleProxies")
        .asInterfaceInstance(vm.load_class("java.lang.Runnable"), handle)
        .run
    )


def arithmetic(vm):
    return partial(vm.load_class("java.lang.Math").floorMod, 7, 2)


@pytest.fixture(scope="module")
def vm():
    with pyjava.VM(options=["-Xint", "--enable-native-access=ALL-UNNAMED"]) as vm:
        yield vm


@pytest.mark.parametrize("prepare", [writing, checksum, digest, process, c_function, arithmetic])
def test_what_may_release_the_lock_takes_turns(vm, monkeypatch, prepare):
    work, askers = prepare(vm), set()
    for _ in range(3):  # linking calls natives too
        work()
    monkeypatch.setattr(turns, "monotonic", lambda: askers.add(threading.get_ident()) or 0)
    for _ in range(20):
        work()
    assert (threading.get_ident() in askers) == (prepare is not arithmetic)
