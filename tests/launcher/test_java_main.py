"""JavaMain's steps: finding main, running it, and ending."""

import signal
import subprocess

import pytest
from support.fixtures import classes_of
from support.launch import PYJAVA, RELEASE, environment

SHOW, MAINS, ENDING, MODULAR = (classes_of(f"launcher/{name}") for name in ("Show", "Mains", "Ending", "Modular"))
PREVIEW = ["--enable-preview"] if RELEASE == 21 else []  # where instance main methods are a preview


def test_arguments_after_the_main_class_are_untouched(same_as_java):
    arguments = ["", "two words", "虚拟机🙂", "-version", "--java-home", "@file", "*", "--", "\udcff"]
    shown = "-Dshow=sun.java.command,sun.java.launcher"
    assert same_as_java(shown, "-Dt.é=a=b", "-Dt.bare", f"--class-path={SHOW}", "Show", *arguments).status == 0


@pytest.mark.parametrize("name", ["InheritsClassic", "Unready", "Absent", "Mains", "Both", "InheritsDefault"])
def test_main_classes(same_as_java, name):
    same_as_java(*PREVIEW, "-cp", MAINS, name, "argument")


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        *("Mains$Nested", "Mains$Inner", "WrongResult", "NoParameter", "PrivateFirst", "InheritsInstance"),
        *("NeedsValue", "ConstructorThrows", "Abstract", "Classic.class", ""),
    ],
)
def test_rarer_main_classes(same_as_java, name):
    same_as_java(*PREVIEW, "-cp", MAINS, name)


def test_the_default_class_path_is_the_working_directory(same_as_java):
    assert same_as_java("Show", cwd=SHOW).stdout == "java.class.path [.]\n"


def test_a_dry_run_does_not_initialise(same_as_java):
    assert same_as_java("--dry-run", "-cp", MAINS, "Classic") == ("", "", 0)


@pytest.mark.parametrize(("how", "status"), [("return", 0), ("daemon", 0), ("exit", 2), ("halt", 9), ("throw", 1)])
def test_endings(same_as_java, how, status):
    assert same_as_java("-cp", ENDING, "Ending", how).status == status


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_runs_the_shutdown_hooks(number):
    with subprocess.Popen(
        [*PYJAVA, "-cp", ENDING, "Ending", "sleep"],
        env=environment(),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),  # a background job inherits SIGINT ignored
    ) as child:
        assert child.stdout.readline() == b"ready\n"
        child.send_signal(number)
        assert (child.stdout.read(), child.wait()) == (b"hook\n", 128 + number)


def test_a_patched_module(same_as_java):
    patch = f"app={classes_of('launcher/Greeting')}"
    outcome = same_as_java("-p", MODULAR, "--patch-module", patch, "-m", "app/app.Modular", "-p")
    assert outcome.stdout == "module app patched -p\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    ["-m app", "--module=absent/Main", "-d app", "-d absent", "--list-modules", "--validate-modules"],
)
def test_module_commands(same_as_java, options):
    same_as_java("--module-path", MODULAR, *options.split())


@pytest.mark.slow
@pytest.mark.parametrize("value", ["", "=allow", "=disallow"])
def test_security_manager(same_as_java, value):
    """Up to 21 the default manager denies Show the system properties. Later, asking for one stops the start-up."""
    same_as_java(f"-Djava.security.manager{value}", "-cp", SHOW, "Show")
