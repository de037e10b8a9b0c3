"""Threads that compute do not hold up one that loads classes, compiles, or has been woken."""

import threading
import time
from types import SimpleNamespace

import pytest
from support.fixtures import classes_of
from support.launch import launch
from support.machine_code import IMPATIENT, only

import pyjava
from pyjava.vm.threads import right_of_way
from pyjava.vm.tier2.policy import scheduler
from pyjava.vm.tier2.policy.crowding import Crowding
from pyjava.vm.tier2.policy.scheduler import Scheduler


@pytest.mark.parametrize("others", [0, 3])
def test_machine_code_gives_way_to_another_thread_that_loads_classes(counting, hotspot, tmp_path, others):
    program = ("-cp", classes_of("tiers/LoadingBesideLoops"), "LoadingBesideLoops", others)
    outcome = launch(counting.command, "-Xcomp", *program, cwd=tmp_path, env=IMPATIENT | only("LoadingBesideLoops"))
    assert str(outcome) == str(hotspot(*program))
    assert counting.exits("LoadingBesideLoops.spin")
    assert bool(counting.exits("gave way")) == bool(others)


@pytest.mark.parametrize(
    ("holder", "goes_on_loading", "milliseconds"),
    [("running", False, 10), ("running", True, 20), ("blocked", False, 0), ("gone", False, 0)],
)
def test_how_long_a_thread_gives_way(monkeypatch, holder, goes_on_loading, milliseconds):
    loader = SimpleNamespace(is_blocked=holder == "blocked", is_woken=False)
    way = right_of_way.RightOfWay({} if holder == "gone" else {7: loader})
    naps = []

    def claim():
        with monkeypatch.context() as patch:
            patch.setattr(right_of_way, "get_ident", lambda: 7)
            way.claim()

    def nap(seconds):
        naps.append(seconds)
        if goes_on_loading:
            claim()

    monkeypatch.setattr(right_of_way, "monotonic", lambda: sum(naps))
    monkeypatch.setattr(right_of_way, "sleep", nap)
    claim()
    way.give()
    assert 1000 * sum(naps) == pytest.approx(milliseconds, abs=1)


@pytest.mark.parametrize(("last_exchange", "milliseconds"), [(0, 10), (0.995, 0)])
def test_only_a_thread_that_keeps_to_itself_gives_way_to_one_that_is_woken(monkeypatch, last_exchange, milliseconds):
    woken, naps = SimpleNamespace(ident=7, is_blocked=True, is_woken=True), []
    way = right_of_way.RightOfWay({7: woken, threading.get_ident(): SimpleNamespace(last_exchange=last_exchange)})
    monkeypatch.setattr(right_of_way, "monotonic", lambda: 1.001 + sum(naps))
    monkeypatch.setattr(right_of_way, "sleep", naps.append)
    on_another_thread(way.pass_to, woken)
    way.give()
    assert 1000 * sum(naps) == pytest.approx(milliseconds, abs=1)


@pytest.mark.parametrize(("last_exchange", "waits"), [(0, True), (0.995, False)])
def test_only_a_thread_that_keeps_to_itself_waits_for_the_compiler(monkeypatch, last_exchange, waits):
    thread, naps = SimpleNamespace(last_exchange=last_exchange, pending=None), []
    waiter = SimpleNamespace(
        vm=SimpleNamespace(threads=SimpleNamespace(current=lambda: thread, has_ended=False)),
        sampler=SimpleNamespace(is_broad=False),
        _rests_until=0,
    )
    for module in (right_of_way, scheduler):
        monkeypatch.setattr(module, "monotonic", lambda: 1.001 + sum(naps))
    monkeypatch.setattr(scheduler, "sleep", naps.append)
    scheduler.Scheduler._wait_while(waiter, lambda: True, 0.1)
    assert bool(naps) == waits


def compute(seconds):
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        pass


def on_another_thread(function, *arguments):
    other = threading.Thread(target=function, args=arguments)
    other.start()
    other.join()


def test_a_compilation_is_crowded_only_by_other_threads():
    crowding = Crowding()
    with crowding.measured():
        compute(0.2)
    assert not crowding.is_crowded
    with crowding.measured():
        on_another_thread(compute, 0.2)
    assert crowding.is_crowded


@pytest.mark.parametrize("in_background", [True, False])
def test_xcomp_postpones_only_once_a_java_thread_has_been_held_up(monkeypatch, in_background):
    asked = []

    def compile_beside_a_busy_thread(self, record, *_):
        asked.append(record.method.name)
        on_another_thread(compute, 0.2)

    monkeypatch.setattr("pyjava.vm.tier2.policy.crowding._REST_FACTOR", 1e6)
    monkeypatch.setattr(Scheduler, "_compile", compile_beside_a_busy_thread)
    monkeypatch.setattr(Scheduler, "next_request", lambda self: None)
    with pyjava.VM(options=["-Xcomp", "-XX:CompileOnly=java.lang.Math.toDegrees,java.lang.Math.multiplyFull"]) as vm:
        math, machine = vm.load_class("java.lang.Math"), vm._machine
        if in_background:
            scheduler, methods = machine.execution.compiler, machine.classes.boot_class("java/lang/Math").methods
            on_another_thread(scheduler.compile, scheduler.methods.record_of(methods["toDegrees(D)D"]), None)
        else:
            math.toDegrees(1.0)
        assert math.multiplyFull(6, 7) == 42
    assert asked == ["toDegrees", "multiplyFull"][: 1 + in_background]


@pytest.mark.parametrize(("crosser", "goes_on", "count"), [(7, False, 1), (7, True, 25), (0, True, 0)])
def test_a_thread_gives_way_for_as_long_as_another_calls_c(monkeypatch, crosser, goes_on, count):
    way, naps = right_of_way.RightOfWay({}), []
    way.crossers.add(crosser or threading.get_ident())
    monkeypatch.setattr(right_of_way, "monotonic", lambda: len(naps) * 0.000501)
    monkeypatch.setattr(right_of_way, "sleep", lambda _: (naps.append(1), goes_on and way.crossers.add(crosser)))
    way.give()
    assert len(naps) == count
