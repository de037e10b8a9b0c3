"""Starting, stopping and forking VMs."""

import io
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from support.fixtures import classes_of
from support.jars import entries_of, write_jar
from support.launch import HANG_SECONDS
from support.scripts import run_script

import pyjava

SAMPLE = classes_of("api/Sample")


@pytest.mark.parametrize("word", ["return", "exit", "throw"])
@pytest.mark.parametrize("is_started", [False, True])
def test_a_program_gives_javas_output_and_status(new_vm, hotspot, word, is_started):
    stdout, stderr = io.StringIO(), io.BytesIO()
    vm = new_vm(stdin="é", stdout=stdout, stderr=stderr)
    status = (vm.start() if is_started else vm).run_main("Sample", word, "b c")
    expected = hotspot("-cp", SAMPLE, "Sample", word, "b c", stdin="é".encode())
    assert (stdout.getvalue(), stderr.getvalue().decode(), status) == expected
    assert vm.is_closed


@pytest.mark.parametrize("is_started", [False, True])
def test_a_jar_runs(tmp_path, capsys, is_started):
    write_jar(tmp_path / "app.jar", entries_of(SAMPLE), "Main-Class: Sample\n")
    vm = pyjava.VM(stdin=b"")
    assert (vm.start() if is_started else vm).run_jar(tmp_path / "app.jar", "exit") == 3
    assert capsys.readouterr() == ("exit \n", "hook\n")


def test_bad_settings_are_named(tmp_path):
    for settings, cause in (
        ({"options": ["-Xnonsense"]}, "Unrecognized option: -Xnonsense"),
        ({"options": ["Main"]}, "not an option"),
        ({"java_home": tmp_path}, "no lib/modules"),
        ({"options": ["--add-modules", "no.such"], "stdout": io.StringIO()}, "did not start"),
    ):
        with pytest.raises(pyjava.StartError, match=cause):
            pyjava.VM(**settings).start()
    with pyjava.VM() as vm, pytest.raises(pyjava.StartError, match="Unable to access jarfile"):
        vm.run_jar(tmp_path / "missing.jar")


def test_exit_ends_only_that_vm(new_vm):
    one, other = (new_vm(properties={"who": who}).load_class("java.lang.System") for who in ("one", "other"))
    with pytest.raises(pyjava.VMExited) as exited:
        one.exit(7)
    assert (exited.value.status, other.getProperty("who")) == (7, "other")
    with pytest.raises(pyjava.VMExited):
        one.getProperty("who")


def test_objects_of_another_or_a_closed_vm_are_refused(new_vm, sample):
    vm = new_vm()
    stranger = vm.load_class("Sample")()
    with pytest.raises(pyjava.WrongVM):
        sample.same(stranger)
    for _ in range(20):
        stranger.in_()
    vm.close()
    for use in (stranger.in_, lambda: stranger.size, lambda: vm.load_class("Sample")):
        with pytest.raises(pyjava.VMClosed, match="closed"):
            use()
    assert repr(stranger) == "<Sample of a closed VM>"


def test_closing_stops_a_call_on_another_thread_and_works_from_a_callback(new_vm):
    vm, is_spinning = new_vm(), threading.Event()
    with ThreadPoolExecutor() as pool:
        call = pool.submit(vm.load_class("Sample").spin, is_spinning.set)
        is_spinning.wait()
        with pytest.raises(pyjava.VMClosed):
            vm.load_class("Sample").describeFailure(vm.close)
        assert isinstance(call.exception(), pyjava.VMClosed)


def test_python_threads_come_and_go(vm, sample):
    count = vm.load_class("java.lang.Thread").activeCount
    before = count()
    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(sample.square, range(100))) == 328350
    assert count() == before


@pytest.mark.parametrize("options", [[], ["-Xcomp"]])
def test_a_closed_vm_is_freed(tmp_path, options):
    assert "True True True" in run_script(
        tmp_path,
        f"""
        import gc, os, sys, time, weakref
        def live():
            with pyjava.VM(SAMPLE, options={options}) as vm:
                vm.load_class("Sample").describeFailure(lambda: 1 / 0)
                vm.load_class("java.io.FileInputStream")("/dev/null")
                return weakref.ref(vm._machine)
        def is_freed(machine):
            for _ in range(200):
                gc.collect()
                if not machine() and len(os.listdir("/proc/self/task")) == 1:
                    return True
                time.sleep(0.02)
        files = os.listdir("/proc/self/fd")
        print(is_freed(live()), is_freed(live()), os.listdir("/proc/self/fd") == files)
        """,
    )


def test_no_setting_of_the_process_changes(tmp_path):
    assert "True" in run_script(
        tmp_path,
        """
        import gc, locale, os, signal, sys, threading
        def depth():
            try: return 1 + depth()
            except RecursionError: return 0
        def settings():
            frozen = gc.get_freeze_count()
            if sys.version_info[:2] == (3, 12):  # which itself sets a few hundred immortal objects aside
                frozen = frozen > 1000
            return (gc.isenabled(), gc.get_threshold(), frozen, sys.getrecursionlimit(), depth(),
                    sys.getswitchinterval(), threading.stack_size(), dict(os.environ), locale.setlocale(locale.LC_ALL),
                    [signal.getsignal(each) for each in signal.valid_signals()])
        before = settings()
        with pyjava.VM(SAMPLE) as vm:
            vm.load_class("Sample").sumOfSquares(5_000_000)
            print(settings() == before)
        """,
    )


@pytest.mark.parametrize("options", [["-Xint"], ["-Xcomp"]])
def test_a_time_limit_lets_java_clean_up(new_vm, options):
    vm = new_vm(options=options)
    sample, limit = vm.load_class("Sample"), ExitStack()
    with pytest.raises(pyjava.TimeLimitExceeded), limit:
        sample.spin(lambda: limit.enter_context(vm.time_limit(0.5)))
    assert (sample.cleanUps, sample.LOCK.isLocked()) == (1, False)
    assert not vm.load_class("java.lang.Thread").holdsLock(sample)


def test_a_time_limit_stops_sleepers_catchers_and_initialisers(new_vm):
    vm = new_vm()
    sample = vm.load_class("Sample")
    with pytest.raises(TimeoutError), vm.time_limit(0.1):
        sample.spinStubbornly()
    sample.counter = 2**31 - 1
    with pytest.raises(TimeoutError), vm.time_limit(0.3):
        print(sample.SlowStart.value)
    sample.counter = 0
    with vm.time_limit(HANG_SECONDS):
        assert sample.SlowStart.value == 42


def test_a_time_limit_ends_a_program(new_vm):
    with pytest.raises(pyjava.TimeLimitExceeded):
        new_vm(stdin="", stdout=io.StringIO()).run_main("Sample", "hang", timeout=1)


def test_ctrl_c_is_a_keyboard_interrupt_and_the_vm_goes_on(tmp_path):
    assert (
        run_script(
            tmp_path,
            """
        import os, signal, threading
        signal.signal(signal.SIGINT, signal.default_int_handler)
        press = lambda: threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
        with pyjava.VM(SAMPLE) as vm:
            sample, sleep = vm.load_class("Sample"), vm.load_class("java.lang.Thread").sleep
            for call in (lambda: sample.spin(press), lambda: (press(), sleep(10**9))):
                try:
                    call()
                except KeyboardInterrupt:
                    print("stopped", sample.cleanUps, sample.LOCK.isLocked())
        """,
        )
        == "stopped 1 False\nstopped 1 False\n"
    )


def test_ctrl_c_while_a_loop_looks_for_machine_code_skips_no_finally(new_vm, monkeypatch):
    def press(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("pyjava.vm.tier2.policy.scheduler.Scheduler.loop_entry", press)
    sample = new_vm().load_class("Sample")
    with pytest.raises(KeyboardInterrupt):
        sample.spin(lambda: None)
    assert (sample.cleanUps, sample.LOCK.isLocked()) == (1, False)


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_multiprocessing(tmp_path, method):
    assert (
        run_script(
            tmp_path,
            f"""
        import multiprocessing
        vm = pyjava.VM(SAMPLE)
        def work(count):
            queue = vm.load_class("java.lang.ref.ReferenceQueue")()
            reference = vm.load_class("java.lang.ref.WeakReference")([], queue)
            vm.load_class("java.lang.System").gc()
            assert queue.remove() == reference
            return vm.load_class("Sample").sumOfSquares(count)
        def fail():
            vm.load_class("Sample").fail("bad")
        if __name__ == "__main__":
            work(5_000_000)
            with multiprocessing.get_context({method!r}).Pool(2) as pool:
                try:
                    pool.apply(fail)
                except pyjava.JException as error:
                    print(pool.map(work, [1_000_000] * 2), error.java_class_name, work(4))
        """,
        )
        == "[77500000, 77500000] java.io.IOException 14\n"
    )


def test_logs_go_to_the_vms_own_output(new_vm):
    stdout = io.StringIO()
    new_vm(options=["-verbose:class"], stdout=stdout).start().close()
    assert "java.lang.Object source: jrt:/java.base" in stdout.getvalue()
