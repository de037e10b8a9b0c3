"""-Xcheck:jni, and the report of a crash."""

import resource
import signal

import pytest
from support.fixtures import FIXTURES, Fixture, classes_of
from support.launch import PYJAVA, RELEASE
from support.native import NATIVE_OPTIONS, library_of

STACK = "\tat Misuse.make(Native Method)\n\tat Misuse.main(Misuse.java:16)\n"
BAD_REFERENCE = "FATAL ERROR in native method: Bad global or local ref passed to JNI\n"
FOUND_BY_HOTSPOT = """
    deleted-global wrong-thread null-class no-class no-string no-array element-type field-type static-field other-class
    no-throwable delete-kind pending unchecked descriptor critical-objects
"""


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    library = library_of(FIXTURES / "native/Misuse.c", tmp_path_factory.mktemp("misuse"))
    limits = resource.getrlimit(resource.RLIMIT_CORE)
    resource.setrlimit(resource.RLIMIT_CORE, (0, limits[1]))
    yield *NATIVE_OPTIONS, f"-Djava.library.path={library.parent}", "-cp", classes_of("native/Misuse"), "Misuse"
    resource.setrlimit(resource.RLIMIT_CORE, limits)


@pytest.mark.skipif(RELEASE < 25, reason="the messages are those of release 25")
@pytest.mark.parametrize("mistake", FOUND_BY_HOTSPOT.split())
def test_a_misuse_is_named_as_hotspot_names_it(same_as_java, program, mistake):
    assert " in native method: " in same_as_java("-Xcheck:jni", *program, mistake).stdout


@pytest.mark.parametrize("mistake", ["stale-local", "stale-argument", "stale-result"])
def test_a_reference_from_an_earlier_call_is_found(pyjava, program, mistake):
    """HotSpot misses these whenever the slot is in use again."""
    assert pyjava("-Xcheck:jni", *program, mistake) == (BAD_REFERENCE + STACK, "", -signal.SIGABRT)


@pytest.mark.skipif(RELEASE < 25, reason="the messages are those of release 25")
@pytest.mark.parametrize(
    ("mistake", "words"), [("other-loan", "called on something"), ("overrun", "failed bounds check")]
)
def test_a_bad_release_is_fatal(hotspot, pyjava, program, mistake, words):
    for launcher in (hotspot, pyjava):
        stdout, _, status = launcher("-Xcheck:jni", "-XX:-CreateCoredumpOnCrash", *program, mistake)
        assert (words in stdout, stdout.endswith(STACK), status) == (True, True, 1)


def test_the_checks_are_silent_on_a_healthy_program(same_as_java, program):
    assert same_as_java("-Xcheck:jni", *program, "nothing") == ("survived\n", "", 0)


@pytest.mark.parametrize("name", ["References", "AttachedThreads", "FieldAccess", "Headless"])
def test_the_checks_change_no_result(tmp_path, name):
    fixture = Fixture(FIXTURES / f"native/{name}.java")
    lines = fixture.run([*PYJAVA, "-Xcheck:jni"], tmp_path).stdout.splitlines(True)
    assert "".join(each for each in lines if not each.startswith(("WARNING", "\tat "))) == fixture.recorded().stdout


def test_a_misuse_that_cannot_work_is_named_without_the_option(pyjava, program):
    message = "FATAL ERROR in native method: Non-array passed to JNI array operations\n"
    assert pyjava(*program, "no-array") == (message + STACK, "", -signal.SIGABRT)


@pytest.mark.parametrize(
    ("mistake", "cause", "function"),
    [
        ("null-pointer", "SIGSEGV", "write_nowhere"),
        ("null-pointer-in-libc", "SIGSEGV", "Java_Misuse_make"),
        ("abort", "SIGABRT", "Java_Misuse_make"),
        ("overflow", "SIGSEGV", "descend"),
    ],
)
def test_a_crash_names_the_library_and_the_java_stack(pyjava, program, mistake, cause, function):
    stdout, report, status = pyjava(*program, mistake)
    assert (stdout, status) == ("", -signal.SIGABRT)
    assert report.startswith(f"pyjava: native code has crashed: {cause}")
    assert any("/libMisuse.so+0x" in line and function in line for line in report.splitlines())
    assert report.endswith(f'Java frames of thread "main":\n{STACK}')


def test_a_crash_on_the_librarys_own_thread(pyjava, program):
    report = pyjava(*program, "null-pointer-on-own-thread").stderr
    assert "/libMisuse.so+0x" in report.splitlines()[2]
    assert report.endswith("The thread is not a Java thread.\n")
