"""The questions of `--explain` as methods, and what a Java exception tells Python."""

import gc
import io
import json
import pickle
import time
import traceback
import warnings
import weakref

import pytest
from rich.console import Console
from support.conflict import write_conflicting_jars
from support.fixtures import classes_of
from support.jars import entries_of, write_jar
from support.launch import PYJAVA, launch

import pyjava


@pytest.fixture(autouse=True)
def jars(tmp_path, monkeypatch):
    write_conflicting_jars(tmp_path)
    monkeypatch.chdir(tmp_path)


def test_a_version_conflict_has_the_commands_answer(tmp_path):
    printed = launch(PYJAVA, "--explain=linkage", "--explain-format=json", "--explain-file=answer", "-cp",
                             "app.jar:old.jar:new.jar", "Conflict", "method", cwd=tmp_path)  # fmt: skip
    with pyjava.VM(["app.jar", "old.jar", "new.jar"], explain=True) as vm:
        with pytest.raises(pyjava.JException):
            vm.load_class("Conflict").main(["method"])
        assert [each["place"] for each in vm.explain.class_path()["places"]] == ["app.jar", "new.jar"]
    with open("answer") as answer:
        assert vm.explain.linkage() == [json.load(answer)], printed.stderr
    assert "new.jar (would have fitted)" in repr(vm.explain.linkage())


def test_a_healthy_program_has_no_fault():
    with pyjava.VM(["app.jar", "new.jar"], explain=True) as vm:
        vm.load_class("Conflict").main(["fine"])
        assert (vm.explain.linkage(), vm.explain.class_path()["places"], vm.explain.threads()["deadlocks"]) == ([],) * 3
    assert repr(vm.explain.linkage()) == "No failure to link has been recorded"


def test_a_missing_class_is_explained_if_it_reaches_python_or_is_named():
    with pyjava.VM(["app.jar", "old.jar"], explain=True) as vm:
        assert (
            vm.load_class("java.lang.Class").forName(vm.load_class("Conflict").class_.getModule(), "a.Probed") is None
        )
        assert vm.explain.linkage() == []
        assert [each["error"] for each in vm.explain.linkage("Probed")] == ["a.Probed was not found"]
        with pytest.raises(pyjava.JException):
            vm.load_class("Conflict").main(["missing"])
        [answer] = vm.explain.linkage()
        assert "libnew.Farewells" in " ".join(answer["near_misses"])


def test_the_record_outlasts_a_program_and_does_not_keep_its_vm():
    vm = pyjava.VM(classes_of("explain/Causes"), explain=True)
    machine = weakref.ref(vm._machine)
    assert vm.run_main("Causes") == 0
    for _ in range(200):  # its threads leave their last Python frames a little later
        gc.collect()
        if machine() is None:
            break
        time.sleep(0.02)
    assert machine() is None
    assert {"initPhase2", "main"} <= {each["name"] for each in vm.explain.startup()["phases"]}
    [base] = vm.explain.class_("Causes$Base")["classes"]
    assert base["loaded_because"][0] == "it is a supertype of Causes$Derived"
    with pytest.raises(pyjava.VMClosed):
        vm.explain.threads()


@pytest.mark.parametrize("question", ["startup", "linkage"])
def test_a_question_that_needs_a_record_says_how_to_get_one(vm, question):
    with pytest.raises(pyjava.VMError, match="explain=True"):
        getattr(vm.explain, question)()


def test_a_loader_that_only_python_holds(vm):
    loader = vm.load_class("java.net.URLClassLoader")("mine", [], None)
    vm.load_class("java.lang.String", loader)
    [kept] = vm.explain.loaders("mine")["kept_alive"]
    assert kept["chain"] == ["a Python object: java.net.URLClassLoader"]
    del loader
    assert vm.explain.loaders("mine")["kept_alive"] == []


def test_the_heap_names_what_only_python_holds(vm):
    def largest():
        return json.dumps(vm.explain.heap()["retainers"][0])

    hoard = vm.load_class("java.nio.ByteBuffer").allocate(40 << 20)
    assert "a Python object: java.nio.HeapByteBuffer" in largest()
    del hoard
    assert "HeapByteBuffer" not in largest()


def test_the_areas_and_a_layout(vm):
    def direct(answer):
        return next(each["used_bytes"] for each in answer["areas"] if each["area"] == "direct memory")

    before, buffer = vm.explain.memory(), vm.load_class("java.nio.ByteBuffer").allocateDirect(8 << 20)
    after = vm.explain.memory("java.lang.Integer")
    assert direct(after) > direct(before) and direct(after) >= buffer.capacity()
    assert [each["class"] for each in after["layouts"]] == ["java.lang.Integer"]
    assert "direct memory" in repr(after)


def test_what_a_main_class_can_reach():
    broken, healthy = (pyjava.VM(["app.jar", jar]) for jar in ("old.jar", "new.jar"))
    with broken, healthy:
        assert "NoSuchMethodError" in {each["error"] for each in broken.explain.reachable("Conflict")["faults"]}
        assert not healthy.explain.reachable("Conflict")["fault"]
        with pytest.raises(ValueError, match="'Absent' is not on the class path"):
            healthy.explain.reachable("Absent")


def test_a_life_is_followed_in_a_block_that_may_end_the_vm():
    vm = pyjava.VM(classes_of("explain/Causes"))
    with vm.explain.life("Causes$Derived") as answer:
        assert repr(answer) == "The answer comes when the block ends"
        assert vm.run_main("Causes") == 0
    assert [(each["class"], each["state"]) for each in answer["lives"]] == [("Causes$Derived", "initialised")]
    assert "JVMS 5.5" in repr(answer)
    with pytest.raises(pyjava.VMClosed), vm.explain.life("Causes"):
        pass


def test_a_class_that_is_loaded_already_is_not_called_absent(vm):
    vm.load_class("java.lang.String")
    warned = pytest.warns(UserWarning, match="java.lang.String is loaded already")
    with warned as caught, vm.explain.life("java.lang.String,no.Such") as answer:
        pass
    assert caught[0].filename == __file__
    assert (answer["lives"], [each["names"] for each in answer["never_loaded"]]) == ([], ["no.Such"])


def test_a_profile_of_a_block(tmp_path):
    with pyjava.VM(classes_of("explain/Busy")) as vm:
        hot, answer = vm.load_class("Busy").hot, {}
        while "Busy.hot" not in json.dumps(answer):
            with vm.explain.profile(trace="trace.json") as answer:
                sum(hot(1 << 14) for _ in range(20))
    assert "Busy.hot" in repr(answer) and "Busy.hot" in (tmp_path / "trace.json").read_text()


def test_a_swallowed_failure_is_listed_before_and_after_the_end(tmp_path):
    entries = entries_of(classes_of("explain/Mishaps"))
    entries["Mishaps$Library.class"] = entries["Mishaps$Library.class"].replace(b"\0\3old", b"\0\4olds")
    write_jar(tmp_path / "mishaps.jar", entries)
    with pyjava.VM("mishaps.jar", explain=True) as vm:
        vm.load_class("Mishaps").main(["swallowed"])
        [caught] = vm.explain.linkage()
    assert caught["outcome"] == "caught" and "Mishaps.swallowing" in caught["caught_by"][-1]["at"]
    assert vm.explain.linkage() == [caught]


def test_the_look_ups_of_services_before_and_after_the_end(tmp_path):
    write_jar(tmp_path / "typo.jar", {"META-INF/services/java.lang.runnable": "java.lang.Thread"})
    with pyjava.VM("typo.jar", explain=True) as vm:
        assert not list(vm.load_class("java.util.ServiceLoader").load(vm.load_class("java.lang.Runnable").class_))
        [look_up] = vm.explain.services("Runnable")["look_ups"]
    assert [each["source"] for each in look_up["near_misses"]] == ["typo.jar"]
    assert "java.lang.Runnable" in [each["service"] for each in vm.explain.services()["look_ups"]]


def test_a_deadlock():
    with pyjava.VM(classes_of("explain/Stuck")) as vm:
        vm.load_class("Stuck").main([])
        while len(deadlocks := vm.explain.threads()["deadlocks"]) < 2:
            time.sleep(0.01)
    assert {each["name"] for cycle in deadlocks for each in cycle} == {"left-first", "right-first", "hen", "egg"}


def test_code_shows_in_a_terminal_and_a_notebook_with_its_text_as_text(vm):
    [answer] = answers = vm.explain.code("Sample")
    console = Console(force_terminal=True, width=100)
    with console.capture() as captured:
        console.print(answers)
    assert answer["class"] == "Sample" and "\x1b[1mSample\x1b[0m" in captured.get()
    assert "&lt;init&gt;" in answers._repr_html_() and "<init>" not in answers._repr_html_()
    assert pickle.loads(pickle.dumps(answer)) == json.loads(json.dumps(answer))
    assert vm.explain.code("java.util.BitSet")[0]["class"] == "java.util.BitSet"
    assert repr(vm.explain.code("[red]None")) == "No valid class matches [red]None"


def test_a_missing_entry_is_warned_of_and_noted(tmp_path):
    with pytest.warns(UserWarning) as caught:
        vm = pyjava.VM(["app.jar", "nwe.jar"])
        vm.add_to_class_path("lib/*")
    complaints = [
        f"the class-path entry {tmp_path}/{each}" for each in ("nwe.jar does not exist", "lib/* matches no jar")
    ]
    assert [(str(each.message), each.filename) for each in caught] == [(each, __file__) for each in complaints]
    with vm:
        for fail in (lambda: vm.load_class("libnew.Greeter"), lambda: vm.load_class("Conflict").main(["missing"])):
            with pytest.raises(pyjava.JException) as raised:
                fail()
            assert raised.value.__notes__[-2:] == [f"pyjava: {each}" for each in complaints]
        with pytest.raises(pyjava.JException) as raised:
            vm.load_class("java.lang.Integer").parseInt("x")
        assert "pyjava: " not in "".join(traceback.format_exception(raised.value, limit=0))


def test_entries_that_exist_are_silent():
    with warnings.catch_warnings(action="error"), pyjava.VM(["app.jar", ".", "./*"]) as vm:
        with pytest.raises(pyjava.JException) as raised:
            vm.load_class("no.Such")
        assert not any(each.startswith("pyjava") for each in raised.value.__notes__)


def test_what_the_library_lacks_is_noted_with_its_remedy(vm):
    with pytest.raises(pyjava.JException) as raised:
        vm.load_class("java.nio.charset.Charset").forName("x-MacRoman")
    assert "jdk.charsets" in raised.value.__notes__[-1] and 'use jdk="' in raised.value.__notes__[-1]


def test_a_start_or_a_program_that_fails_for_that_reason_prints_the_remedy():
    errors = io.StringIO()
    with pytest.raises(pyjava.StartError):
        pyjava.VM(options=["--add-modules=jdk.incubator.vector"], stdout=errors, stderr=errors).start()
    assert pyjava.VM(stderr=errors).run_main("com.sun.tools.javac.Main") == 1
    lines = [line for line in errors.getvalue().splitlines() if line.startswith("pyjava: ")]
    assert ["jdk.incubator.vector" in lines[0], "jdk.compiler" in lines[1], 'use jdk="' in lines[1]] == [True] * 3


def test_a_stack_trace_has_the_causes_as_java_prints_them(vm, sample):
    with pytest.raises(pyjava.JException) as raised:
        sample.class_.getMethod("fail", vm.load_class("java.lang.String")).invoke(None, "bad")
    text = vm.load_class("java.io.StringWriter")()
    raised.value.printStackTrace(vm.load_class("java.io.PrintWriter")(text))
    assert "Caused by: java.lang.IllegalStateException: root" in str(text) and " more\n" in str(text)
    expected = str(text).replace("at java.base/", "at ")
    assert raised.value.stacktrace() == pickle.loads(pickle.dumps(raised.value)).stacktrace() == expected
