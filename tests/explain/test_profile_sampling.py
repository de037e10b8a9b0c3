"""A profile of a VM in this process: what it leaves behind, and how large it can grow."""

import gc
import sys
import threading
import weakref

import pytest
from support.fixtures import classes_of
from support.scripts import run_script

import pyjava
from pyjava.diagnostics.explain.answers import Collector
from pyjava.diagnostics.explain.names import Names
from pyjava.diagnostics.explain.profile import Profile, tally
from pyjava.diagnostics.explain.profile.trace import trace_of
from pyjava.vm.host.alarm import Alarm
from pyjava.vm.host.interpreter_lock import python_threads
from pyjava.vm.host.running_frame import RunningFrame


def answer_of(profile):
    profile.report(output := Collector())
    return output.answers[0]


def own_seconds(profile, name, tier):
    return sum(row["tiers"].get(tier, 0) for row in answer_of(profile)["methods"] if row["name"] == name)


def test_it_starts_on_a_live_vm_and_ends_with_it():
    interval = sys.getswitchinterval()
    with pyjava.VM(classes_of("explain/Busy")) as vm:
        hot, machine = vm.load_class("Busy").hot, vm.explain._started()
        method = next(each for each in machine.classes.loaded() if each.name == "Busy").methods["hot(I)I"]
        while not (method.record and method.record.unit):
            hot(4000)
        untimed, profile = method.record.unit, Profile(machine, Names(""), Collector())
        profile.start()
        assert (untimed.is_timed, method.record.unit.is_timed) == (False, True)
        while not own_seconds(profile, "hot", "optimised"):
            for _ in range(100):
                hot(16_000)
        profile.stop()
        stopped = answer_of(profile)
        for _ in range(1000):
            hot(16_000)
        assert (answer_of(profile), machine.execution.is_profiled) == (stopped, False)
        assert "Busy.hot(int)" in repr(stopped)
        profile.start()
        alive = weakref.ref(machine)
    del vm, hot, machine, method, untimed
    while alive():  # its threads may still be ending
        gc.collect()
    assert answer_of(profile) == answer_of(profile)
    assert (answer_of(profile)["failure"], sys.getswitchinterval()) == (None, interval)


@pytest.mark.slow
def test_the_hosts_own_work_is_left_out_and_a_forked_child_can_stop_it(tmp_path):
    printed = run_script(
        tmp_path,
        """
        import os, time

        vm = pyjava.VM()
        vm.load_class("java.lang.Math").abs(-1)
        with vm.explain.profile() as answer:
            started = time.thread_time()
            while time.thread_time() < started + 0.5:
                pass
            child = os.fork()
        if not child:
            os._exit(0)
        print(os.waitpid(child, 0)[1], answer["samples"], answer["seconds"] < 0.25)
        """,
    )
    assert printed == "0 0 True\n"


def test_an_alarm_tells_who_had_the_lock():
    alarm, holders = Alarm(), []

    def wait():
        while threading.main_thread().ident not in holders:
            holders.append(python_threads().get(alarm.wait(0.001), [None])[0])

    (waiter := threading.Thread(target=wait)).start()
    while waiter.is_alive():
        pass
    assert sys.getswitchinterval() == 0.005
    alarm.cancel()
    alarm.wait(1e6)


def test_the_sums_stay_small_and_whole(monkeypatch):
    for limit in ("_MOST_METHODS", "_MOST_THREADS", "_MOST_CALLS"):
        monkeypatch.setattr(tally, limit, 50)
    sums = tally.Tally(Names(""))
    for number in range(1000):
        stack = [tally.MethodName(f"Made{number}", name, "()V", "made.jar", None, False) for name in "abab"]
        sums.add(tally.Sample(f"thread {number}", stack, "tier1", 1.0, 1))
    events = trace_of(sums)["traceEvents"]
    assert len(sums.total) <= 52 and len(sums.threads) == 51 and len(events) < 200
    assert sum(sums.own.values()) == sum(each.seconds for each in sums.threads.values()) == 1000
    assert max(sums.total.values()) <= sums.total_by_source[None, None] < 1000  # recursion counts once


@pytest.mark.parametrize("loses_lock", [False, True])
def test_a_sample_is_dropped_if_its_thread_has_moved_on(monkeypatch, loses_lock):
    looks, take = [], RunningFrame.take

    def take_slowly(self):
        if loses_lock:
            (other := threading.Thread()).start()
            other.join()
        looks.append(1)
        return take(self)

    monkeypatch.setattr(RunningFrame, "take", take_slowly)
    with pyjava.VM(classes_of("explain/Busy"), options=["-Xint"]) as vm:
        hot = vm.load_class("Busy").hot
        with vm.explain.profile() as answer:
            for _ in range(20):
                looks.clear()
                while not looks:
                    hot(16_000)
    assert bool(answer["samples"]) != loses_lock
