"""Native code in VMs that share a process. Each test has a process of its own, since a library stays in it."""

import os
import shutil
import signal
import subprocess
import sys
import textwrap

import pytest
from support.fixtures import FIXTURES, Fixture, classes_of
from support.launch import HANG_SECONDS
from support.native import library_of
from support.scripts import run_script

SOURCE = FIXTURES / "native/Shared.c"
START = """
import gc, io, os, time, weakref

def new_vm(class_path={classes!r}, **settings):
    return pyjava.VM(class_path, options=["--enable-native-access=ALL-UNNAMED"], **settings)

def loaded(vm, owner="one"):
    shared = vm.load_class("Shared")
    shared.load({library!r}, owner)
    return shared

def failure(action):
    try:
        action()
    except Exception as error:
        return f"{{type(error).__name__}}: {{error}}"
"""


@pytest.fixture
def library(tmp_path):
    return library_of(SOURCE, tmp_path)


@pytest.fixture
def run(tmp_path, library):
    start = START.format(classes=str(classes_of("native/Shared")), library=str(library))
    return lambda source: run_script(tmp_path, start + textwrap.dedent(source)).splitlines()


SEVERAL_VMS = """
    with new_vm() as one, new_vm() as two:
        first, second = loaded(one, "one"), loaded(two, "two")
        print(first.count(), first.count(), second.count(), first.askOwner(), second.askOwner())
        print(first.findsOwnVm(), second.findsOwnVm())
    with new_vm() as three:
        third = loaded(three, "three")
        print(third.count(), third.askOwner())
"""
THEIR_RESULTS = ["1 2 1 one two", "True True", "1 three"]


def test_each_vm_has_statics_of_its_own(run, tmp_path, monkeypatch):
    (tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    assert run(SEVERAL_VMS) == THEIR_RESULTS
    assert os.listdir(tmp_path / "temporary") == []


def test_a_copy_has_the_name_of_its_file_whatever_its_soname(run, tmp_path):
    library_of(SOURCE, tmp_path, "-Wl,-soname,../build/libother.so")
    (mapped,) = run(
        """
        with new_vm() as one, new_vm() as two:
            loaded(one), loaded(two)
            print(len({line.split()[-1] for line in open("/proc/self/maps") if line.endswith("/libShared.so\\n")}))
        """
    )
    assert mapped == "2"


@pytest.mark.parametrize("soname", [[], ["-Wl,-soname,libcounter.so"]], ids=["no soname", "soname"])
def test_so_has_a_library_beside_it_that_it_needs(run, tmp_path, soname):
    (counter := tmp_path / "counter.c").write_text("int next_count(void) { static int count; return ++count; }")
    library_of(counter, tmp_path, *soname)
    library_of(SOURCE, tmp_path, f"-L{tmp_path}", "-Wl,--no-as-needed,-rpath,$ORIGIN", "-lcounter")
    assert run(SEVERAL_VMS) == THEIR_RESULTS


@pytest.mark.skipif(not shutil.which("c++"), reason="needs a C++ compiler")
def test_so_has_an_inline_function_of_cpp_in_a_library_that_each_vm_unpacks(run, tmp_path, library):
    (counter := tmp_path / "counter.cpp").write_text(
        'inline int &count() { static int value; return value; }\nextern "C" int next_count() { return ++count(); }'
    )
    library_of(SOURCE, tmp_path, counter)
    unpacking = f"""
    import shutil
    def loaded(vm, owner):
        (shared := vm.load_class("Shared")).load(shutil.copy({str(library)!r}, f"{tmp_path}/{{owner}}.so"), owner)
        return shared
    """
    assert run(unpacking + SEVERAL_VMS) == THEIR_RESULTS


def test_a_second_vm_that_can_have_no_copy_is_told_why(run, library):
    assert run(
        """
        import tempfile
        with new_vm() as one, new_vm() as two:
            loaded(one)
            tempfile.tempdir = "/absent"
            print(failure(lambda: loaded(two)).partition(": [")[0])
        """
    ) == [f"UnsatisfiedLinkError: {library}: another VM in this process has loaded it, and a copy cannot be made"]


@pytest.mark.slow
def test_without_llvm_a_library_is_refused_with_the_cause(run, tmp_path, monkeypatch):
    monkeypatch.setenv("PYJAVA_CACHE", str(tmp_path / "empty"))
    monkeypatch.delenv("PYJAVA_STRICT", raising=False)
    (message,) = run(
        """
        import sys
        sys.modules["llvmlite"] = None
        with new_vm() as vm:
            print(failure(lambda: loaded(vm)))
        """
    )
    assert message.startswith("UnsatisfiedLinkError: pyjava cannot make the code that calls C: ")
    assert "llvmlite" in message


def test_several_vms_draw_the_same(run):
    fixture = Fixture(FIXTURES / "native/ColourProfiles.java")
    assert (
        run(
            f"""
        def draw(vm):
            vm.load_class("ColourProfiles").main([])
        outputs = [io.StringIO() for _ in range(3)]
        one, two, three = [new_vm({str(fixture.classes)!r}, stdout=each) for each in outputs]
        for vm in (one, two, one):
            draw(vm)
        one.close()
        draw(three)
        two.close(), three.close()
        print(*[each.getvalue() for each in outputs], sep="", end="")
        """
        )
        == 4 * fixture.recorded().stdout.splitlines()
    )


def test_a_vm_is_freed_while_a_thread_of_its_library_runs(run):
    assert run(
        """
        def live():
            with new_vm() as vm:
                (shared := loaded(vm)).startTicking()
                while shared.ticks() < 10:
                    time.sleep(0.01)
                return weakref.ref(vm._machine)
        for machine in (live(), live()):
            for _ in range(100):
                gc.collect()
                if machine():
                    time.sleep(0.02)
            print(machine())
        """
    ) == ["None", "None"]


def test_closing_ends_c_code_at_its_next_use_of_jni(run):
    assert run(
        """
        import threading
        with new_vm() as vm:
            shared = loaded(vm)
            (thread := threading.Thread(target=lambda: print(failure(shared.makeStringsForEver)))).start()
            while not shared.ticks():
                time.sleep(0.01)
        thread.join()
        """
    ) == ["VMClosed: the Java VM is closed"]


def test_a_time_limit_ends_a_callback_and_the_vm_goes_on(run):
    assert run(
        """
        with new_vm() as vm:
            shared = loaded(vm)
            def spin():
                with vm.time_limit(0.2):
                    shared.spinInCallback()
            print(failure(spin).partition(":")[0], shared.askOwner())
            print(failure(lambda: shared.repeat(lambda: 1 / 0)))
        """
    ) == ["TimeLimitExceeded one", "ZeroDivisionError: division by zero"]


def test_the_end_of_a_vm_in_native_code_leaves_python_running(run):
    exited, aborted, message = run(
        """
        print(failure(loaded(new_vm()).exitInCallback))
        output = io.StringIO()
        with new_vm(stdout=output) as vm:
            print(failure(loaded(vm).giveUp))
        print(output.getvalue().splitlines()[0])
        """
    )
    assert (exited.startswith("VMExited"), exited.split()[-1], aborted.split()[-1]) == (True, "3", "134")
    assert message == "FATAL ERROR in native method: enough"


def test_a_thread_of_the_library_destroys_the_vm(run):
    assert run(
        """
        with new_vm() as vm:
            shared = loaded(vm)
            vm.load_class("java.lang.Runtime").getRuntime().addShutdownHook(
                vm.load_class("java.lang.Thread")(lambda: print("hook"))
            )
            failure(shared.startDestroying)
            while not vm.is_closed:
                time.sleep(0.01)
        """
    ) == ["hook"]


def test_a_thread_is_not_taken_for_one_that_exited_without_detaching(run):
    assert run(
        """
        with new_vm() as vm:
            thread = vm.load_class("java.lang.Thread")
            loaded(vm).visit(lambda: print(thread.currentThread().getName()), 3)
        """
    ) == ["visitor 1", "visitor 2", "visitor 3"]


def test_a_short_method_that_c_calls_often_is_compiled(run):
    assert run(
        """
        with new_vm() as vm:
            shared, compiled = loaded(vm), []
            vm.subscribe(lambda event: compiled.append(event.name), "method-compiled")
            shared.startTicking()
            while not any("Shared" in name for name in compiled):
                time.sleep(0.05)
            print(shared.askOwner())
        """
    ) == ["one"]


def test_a_program_with_no_native_code_imports_none_of_it(run):
    assert run(
        """
        import sys
        def is_imported():
            return any(name.startswith("pyjava.vm.native") for name in sys.modules)
        with new_vm() as vm:
            print(vm.load_class("java.lang.String").format("%d", 7), is_imported())
            print(loaded(vm).count(), is_imported())
        """
    ) == ["7 False", "1 True"]


def test_a_native_from_python_takes_precedence(run):
    assert run(
        """
        with new_vm() as vm:
            with vm.replace("Shared", "count", lambda: 100):
                print(loaded(vm).count())
            print(vm.load_class("Shared").count())
        """
    ) == ["100", "1"]


def test_restrictions_allow_only_the_homes_libraries(run, library):
    assert run(
        f"""
        def link(vm):
            vm.load_class("java.lang.foreign.Linker").nativeLinker().defaultLookup().find("unlink")
        def look_up(vm):
            arena = vm.load_class("java.lang.foreign.Arena").ofAuto()
            vm.load_class("java.lang.foreign.SymbolLookup").libraryLookup({str(library)!r}, arena)
        for allowed in (False, True):
            with new_vm(restrictions=pyjava.Restrictions(native_code=allowed)) as vm:
                print(vm.load_class("java.awt.image.BufferedImage")(2, 3, 1).getHeight())
                for action in (loaded, link, look_up):
                    print(failure(lambda: action(vm)))
        """
    ) == [
        *("3", *(f"SecurityException: native access is refused: {each}" for each in (library, "unlink", library))),
        *("3", "None", "None", "None"),
    ]


def test_a_crash_that_is_not_the_librarys_goes_to_the_former_handler(library):
    start = "import pyjava" + START.format(classes=str(classes_of("native/Shared")), library=str(library))
    script = f"{start}\nimport ctypes, resource\nresource.setrlimit(resource.RLIMIT_CORE, (0, 0))\n"
    command = [sys.executable, "-X", "faulthandler", "-c", script + "loaded(new_vm()).count(), ctypes.string_at(0)"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=HANG_SECONDS)
    assert (done.stderr.partition("\n")[0], done.returncode) == (
        "Fatal Python error: Segmentation fault",
        -signal.SIGSEGV,
    )
