"""JPype's interface. It has one VM for each process, so every test here runs a child."""

import os
import sys
from pathlib import Path
from textwrap import dedent

import pytest
from support.fixtures import BENCHMARKS
from support.launch import launch

from pyjava.vm.image.home import find_java_home

LAYER = [sys.executable, "-m", "pyjava.jpype"]
HELLO = BENCHMARKS / "Hello.built/classes"


@pytest.fixture
def script(tmp_path):
    def run(source, *arguments, command=LAYER, **how):
        (tmp_path / "script.py").write_text(dedent(source))
        return launch(command, "script.py", *arguments, cwd=tmp_path, **how)

    return run


def test_it_does_as_jpype_does(tmp_path):
    checks = Path(__file__).with_name("as_jpype_does.py")
    options = ["-q", "--noconftest", "-c", os.devnull, "-p", "no:cacheprovider"]
    outcome = launch(LAYER, "-m", "pytest", *options, checks, cwd=tmp_path, env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})
    assert outcome.status == 0, outcome.stdout + outcome.stderr


def test_a_script_gets_its_arguments_and_its_workers_get_the_layer(script):
    source = """
        import multiprocessing, sys, jpype
        def version():
            return jpype.__name__
        if __name__ == "__main__":
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                print(sys.argv[1:], pool.apply(version))
    """
    assert script(source, "-m", "--jdk").stdout == "['-m', '--jdk'] pyjava.jpype.interface\n"


def test_a_missing_script_is_named(tmp_path):
    outcome = launch(LAYER, "absent.py", cwd=tmp_path)
    assert (outcome.status, outcome.stderr.splitlines()[-1].endswith("there is no file absent.py")) == (2, True)


def test_install_refuses_after_jpype_itself(script, tmp_path):
    (tmp_path / "jpype.py").write_text("")
    outcome = script("import jpype, pyjava.jpype; pyjava.jpype.install()", command=[sys.executable])
    assert "ImportError: JPype itself is already imported" in outcome.stderr


def test_a_life_beside_a_plain_vm(script):
    source = f"""
        import sys, pytest, pyjava, pyjava.jpype
        pyjava.jpype.install()
        finders = list(sys.meta_path)
        pyjava.jpype.install()
        assert sys.meta_path == finders
        import jpype
        pytest.raises(jpype.JVMNotRunning, jpype.JClass, "java.lang.String")
        pytest.raises(RuntimeError, jpype.startJVM, "-Xnonsense")
        pytest.raises(FileNotFoundError, jpype.startJVM, "/nowhere/libjvm.so")
        jpype.startJVM(None, "-Xnonsense", classpath=["absent.jar"], ignoreUnrecognized=True, convertStrings=True)
        missing = pytest.raises(TypeError, jpype.JClass, "Hello").value
        assert "absent.jar does not exist" in missing.__cause__.__notes__[-1]
        jpype.addClassPath({str(HELLO)!r})
        assert type(jpype.JClass("Hello").class_.getName()) is str
        pytest.raises(ValueError, jpype.java.util.ArrayList().add, b"\\xff")
        strings = jpype.JObject[:] @ jpype.JString[1]
        for target in (strings, strings[:]):
            pytest.raises(TypeError, target.__setitem__, 0, 1)
        with pyjava.VM() as vm:
            plain = vm.load_class("java.util.ArrayList")([1, "a"])
            assert [type(each) for each in (*plain, plain.size())] == [int, str, int] and not hasattr(plain, "pop")
        items, Thread = jpype.java.util.ArrayList(), jpype.java.lang.Thread
        Thread(lambda: (Thread.sleep(200), print("awaited"))).start()
        jpype.shutdownJVM()
        pytest.raises(jpype.JVMNotRunning, items.size)
        pytest.raises(OSError, jpype.startJVM)
        print(jpype.isJVMStarted(), "libjvm" in open("/proc/self/maps").read())
    """
    outcome = script(source, command=[sys.executable])
    assert (outcome.stdout, outcome.stderr) == ("awaited\nFalse False\n", "")


def test_options_from_the_environment_and_system_exit(script):
    source = "import jpype; jpype.startJVM(); java = jpype.java.lang; java.System.exit(java.Integer.getInteger('n'))"
    outcome = script(source, env={"JAVA_TOOL_OPTIONS": "-Dn=3"})
    assert (outcome.status, outcome.stdout, outcome.stderr) == (3, "", "")


def test_a_variable_has_quotes_and_no_escapes(script):
    source = "import jpype; jpype.startJVM(); print(jpype.java.lang.System.getProperty('pattern'))"
    assert script(source, env={"JAVA_TOOL_OPTIONS": r"-Dpattern=\d' '\w"}).stdout == "\\d \\w\n"
    assert "Unmatched quote in _JAVA_OPTIONS" in script(source, env={"_JAVA_OPTIONS": "-Dpattern='"}).stderr


def test_the_choice_of_a_home(script, tmp_path):
    default = find_java_home()
    default.close()
    for name in ("java", "pyjava"):
        (tmp_path / name / "lib").mkdir(parents=True)
        (tmp_path / name / "lib/modules").symlink_to(f"{default.path}/lib/modules")
    source = """
        import os, jpype
        os.environ.pop("PYJAVA_HOME", None)
        for variable, home in [("JAVA_HOME", "."), ("JAVA_HOME", "java"), ("PYJAVA_HOME", "pyjava")]:
            os.environ[variable] = home
            print(jpype.getDefaultJVMPath().split("/")[-4])
    """
    assert script(source).stdout.split() == ["java-runtime", "java", "pyjava"]
