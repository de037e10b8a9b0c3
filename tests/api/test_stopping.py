"""A time limit, Ctrl-C or the VM's end stops Java code, and leaves no lock held and no `finally` undone."""

import gc
import signal
import sys
import threading
import time
from contextlib import contextmanager

import pytest
from support.fixtures import classes_of
from support.scripts import run_script

import pyjava
from pyjava.vm.host.signal_handlers import handler_cell

ENDLESS = classes_of("api/Endless")
KINDS = ["compute", "synchronize", "lock", "recurse", "fail", "allocate", "nest", "await_", "take"]
STOPS = 8


@pytest.fixture(scope="module", params=["-Xint", "-Xcomp"])
def endless_vm(request):
    with pyjava.VM(ENDLESS, options=[request.param]) as vm:
        yield vm


@pytest.fixture
def endless(endless_vm):
    return endless_vm.load_class("Endless")


@pytest.mark.parametrize("kind", KINDS)
def test_a_time_limit_does_no_damage(endless_vm, endless, kind):
    last = endless.starts + STOPS
    while endless.starts < last:  # a stop may come before the work has begun
        with pytest.raises(pyjava.TimeLimitExceeded), endless_vm.time_limit(0.002 * (last - endless.starts)):
            getattr(endless, kind)()
        assert endless.damage() == ""
    endless.passThroughQueue()


def test_a_recursion_in_tier1_is_stopped_between_its_calls_to_machine_code(tmp_path):
    """All its polls are inside a lock. With no helper and endless patience, only the thread itself can land."""
    source = f"""
        import math, sys
        from pyjava.vm.threads import patience, stopping
        from pyjava.vm.tier2.policy.scheduler import Scheduler

        stopping._insist = lambda stops: None
        stopping.raise_if_still_at = lambda *place: None
        patience._PATIENCE = dict.fromkeys(patience._PATIENCE, math.inf)
        Scheduler.next_request = lambda self: None
        with pyjava.VM({str(ENDLESS)!r}, options=["-Xcomp", "-XX:CompileOnly=java.util.concurrent.*"]) as vm:
            endless = vm.load_class("Endless")
            while endless.starts < 3:
                try:
                    with vm.time_limit(0.1):
                        endless.recurse()
                except TimeoutError:
                    assert (endless.damage(), sys.gettrace()) == ("", None)
            print("stopped")
    """
    assert run_script(tmp_path, source) == "stopped\n"


def test_code_that_swallows_a_stop_is_unwound_and_loses_its_monitors(endless_vm, endless):
    last = endless.starts + 2
    while endless.starts < last:
        with pytest.raises(pyjava.TimeLimitExceeded), endless_vm.time_limit(0.05):
            endless.refuse()
        assert endless.damage() == ""


def test_a_time_limit_stops_short_calls_and_callbacks(endless_vm, endless):
    def call_for_ever():
        while True:
            endless.briefly()

    def spin():
        while True:
            pass

    for work in (call_for_ever, lambda: endless.callThenCompute(call_for_ever), lambda: endless.callThenCompute(spin)):
        with pytest.raises(pyjava.TimeLimitExceeded), endless_vm.time_limit(0.05):
            work()
        assert endless.damage() == ""


@pytest.mark.parametrize("option", ["-Xint", "-Xcomp"])
def test_ctrl_c_does_no_damage(tmp_path, option):
    source = f"""
        import os, queue, signal, threading, time
        presses = queue.SimpleQueue()
        def press():
            while True:
                time.sleep(presses.get())
                os.kill(os.getpid(), signal.SIGINT)
        threading.Thread(target=press, daemon=True).start()
        def call_for_ever():
            while True:
                endless.briefly()
        def leave(*_):
            raise SystemExit
        with pyjava.VM({str(ENDLESS)!r}, options=[{option!r}]) as vm:
            endless = vm.load_class("Endless")
            works = [getattr(endless, kind) for kind in {KINDS}] + [call_for_ever] * 5
            for handler, error in (signal.default_int_handler, KeyboardInterrupt), (leave, SystemExit):
                signal.signal(signal.SIGINT, handler)
                for work in works * 2:
                    try:
                        presses.put(0.02)
                        work()
                    except error:
                        print(endless.damage(), end="")
                    else:
                        print("not stopped")
                print(signal.getsignal(signal.SIGINT) is handler)
        """
    assert run_script(tmp_path, source) == "True\nTrue\n"


def test_the_table_of_signal_handlers_is_found():
    assert handler_cell(signal.SIGINT)[0] == signal.getsignal(signal.SIGINT) is not None


@contextmanager
def slow_collections():
    """Python discards an exception that lands in a `gc` callback, so have threads spend their time in one."""

    def dawdle(*_):
        for _ in range(20_000):
            pass

    gc.callbacks.append(dawdle)
    try:
        yield
    finally:
        gc.callbacks.remove(dawdle)


def test_no_stop_is_lost_in_a_collection(monkeypatch):
    discarded, endings = [], []
    monkeypatch.setattr(sys, "unraisablehook", discarded.append)
    vm = pyjava.VM(ENDLESS, options=["-Xint"])
    endless = vm.load_class("Endless")

    def allocate():
        with pytest.raises(pyjava.VMClosed):
            endless.allocate()
        endings.append("closed")

    with slow_collections():
        for _ in range(STOPS):
            with pytest.raises(pyjava.TimeLimitExceeded), vm.time_limit(0.02):
                endless.allocate()
        last, threads = endless.starts + 4, [threading.Thread(target=allocate, daemon=True) for _ in range(4)]
        for thread in threads:
            thread.start()
        while endless.starts < last:
            time.sleep(0.01)
        vm.close()
        for thread in threads:
            thread.join()
    assert (endings, discarded) == (["closed"] * 4, [])


def test_closing_from_a_callback_stops_the_call_around_it():
    vm = pyjava.VM(ENDLESS)
    with pytest.raises(pyjava.VMClosed):
        vm.load_class("Endless").callThenCompute(vm.close)


def test_a_loop_is_stopped_though_the_ticker_has_yet_to_start(tmp_path):
    """That thread needs the interpreter lock once, which on a busy machine a compiled loop may have taken first."""
    source = """
        import _thread, types
        from pyjava.vm.tier2.runtime import environment

        late = []
        start = lambda *ticker: late.append(ticker)
        environment._thread = types.SimpleNamespace(get_ident=_thread.get_ident, start_new_thread=start)
        with pyjava.VM(SAMPLE, options=["-Xcomp"]) as vm:
            sample = vm.load_class("Sample")
            try:
                with vm.time_limit(0.2):
                    sample.spinStubbornly()
            except TimeoutError:
                print(len(late), "ticker, stopped")
    """
    assert run_script(tmp_path, source) == "1 ticker, stopped\n"
