"""Both tiers give HotSpot's results, and what is meant to test machine code runs as machine code."""

import re
import struct

import pytest
from support.class_writer import OBJECT, PUBLIC, STATIC, ClassWriter, CodeWriter
from support.fixtures import all_fixtures, classes_of
from support.launch import DEFAULT_HOME, HOME, launch
from support.machine_code import AT_LOOPS, COUNTING_PYTHON, IMPATIENT, ONLY_MADE, OPTIMISED, only
from support.random_methods import DESCRIPTOR, write_random_classes

EXHAUSTIVE = pytest.mark.exhaustive
MODES = {"tier1": ["-Xint"], "quick": ["-Xcomp"], "optimised": OPTIMISED}
QUICK_FIXTURES = (
    "core/ArrayChecks",
    "core/DeepRecursion",
    "core/ExceptionFlow",
    "core/HotLoopExits",
    "threads/Deadlock",
)
# A method that has to link something goes back to tier 1. All the methods of these fixtures do, and none is called
# again, so what runs as machine code is what they call.
SUBJECTS = {
    "invoke/AnnotationsAndGenerics": "sun.reflect.",
    "io/ChildProcesses": "java.lang.Process",
    "io/LoopbackHttp": "sun.net.httpserver.",
    "library/Xml": "com.sun.org.apache.",
    "linking/MalformedClassFiles": "support.BytesLoader",
    "linking/RelaxedAccess": "support.ClassMaker",
    "linking/VerifierLoading": "java.lang.ClassLoader.loadClass",
    "memory/MetaspaceLimit": "support.BytesLoader",
    "memory/Segments": "jdk.internal.foreign.",
    "threads/WrappedNatives": "java.net.",
}
BELOW_C = "java.lang."  # most fixtures with native code do little else in Java than call it
ONLY_MAIN = ("core/FloatingPoint", "memory/RepeatedHeapErrors")
ONLY_TIER_1 = ("memory/LocalsOutOfScope",)  # machine code keeps a local variable until it is assigned again
ENDLESS_MAIN = "core/DeepRecursion"


def fixtures(is_wanted, quick):
    chosen = [each for each in all_fixtures() if each.is_run and is_wanted(each.name)]
    return [pytest.param(each, id=each.name, marks=[] if each.name in quick else [EXHAUSTIVE]) for each in chosen]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("seeds", [range(15), pytest.param(range(15, 400), marks=EXHAUSTIVE)], ids=str)
def test_random_methods(counting, hotspot, tmp_path, mode, seeds):
    write_random_classes(tmp_path, seeds)
    # Tier 2 leaves out what has not run yet, and takes it in once that has been reached often enough.
    program = ("-cp", f".:{classes_of('tiers/CallEach')}", "CallEach", len(seeds), 700)
    expected = hotspot("-Xint", *program)
    assert (len(expected.stdout.splitlines()), expected.stderr) == (len(seeds), "")
    assert str(launch(counting.command, *MODES[mode], *program, cwd=tmp_path)) == str(expected)
    # A few methods always fail at an instruction, and so reach no exit.
    share = sum(counting.exits(f"Made{number}.") > 0 for number in range(len(seeds))) / len(seeds)
    assert (share == 0) if mode == "tier1" else (share > 0.75)


@pytest.mark.parametrize("mode", ["tier1", "optimised"])
def test_a_nan_constant_keeps_its_payload(counting, hotspot, tmp_path, mode):
    """javac writes no such constant."""
    file = ClassWriter("Made0")
    code = CodeWriter(file, 8)
    code.constant("d", *struct.unpack(">d", bytes.fromhex("fff4123456789abc")))
    code.call("static", "java/lang/Double", "doubleToRawLongBits", "(D)J")
    code.constant("f", *struct.unpack(">f", bytes.fromhex("7fc12345")))
    code.call("static", "java/lang/Float", "floatToRawIntBits", "(F)I")
    for name in ("i2l", "ladd", "lreturn"):
        code.emit(name)
    file.add_method(PUBLIC | STATIC, "f", DESCRIPTOR, code)
    (tmp_path / "Made0.class").write_bytes(bytes(file))
    program = ("-cp", f".:{classes_of('tiers/CallEach')}", "CallEach", 1, 10)
    outcome = launch(counting.command, *MODES[mode], *program, cwd=tmp_path, env=ONLY_MADE | IMPATIENT)
    assert str(outcome) == str(hotspot(*program))
    assert bool(counting.exits("Made0.f")) == (mode != "tier1")


def test_arguments_are_evaluated_before_a_missing_method_is_noticed(same_as_java, tmp_path):
    for number, owner in enumerate((OBJECT, "java/util/function/IntConsumer")):
        file = ClassWriter(f"Made{number}")
        code = CodeWriter(file, 8)
        code.construct(OBJECT)
        code.emit("aload", 7)
        code.emit("iconst_1")
        code.call("virtual", "CallEach$Cell", "mix", "(I)I")
        if owner == OBJECT:
            code.call("virtual", owner, "accept", "(I)V")
        else:
            code.emit("invokeinterface", file.member(11, owner, "accept", "(I)V"), 2, 0)
        code.emit("lconst_0")
        code.emit("lreturn")
        file.add_method(PUBLIC | STATIC, "f", DESCRIPTOR, code)
        (tmp_path / f"Made{number}.class").write_bytes(bytes(file))
    assert same_as_java("-cp", f".:{classes_of('tiers/CallEach')}", "CallEach", 2, 4).status == 0


@pytest.mark.skipif(HOME != DEFAULT_HOME, reason="the recorded results are of the default library")
@pytest.mark.parametrize("fixture", fixtures(lambda name: name not in ONLY_MAIN + ONLY_TIER_1, QUICK_FIXTURES))
def test_fixtures_in_machine_code(fixture, counting, tmp_path):
    # These two groups run thousands of the library's methods, which would take minutes to optimise.
    mode = "quick" if fixture.name.startswith(("io/", "library/")) else "optimised"
    assert str(fixture.run([*counting.command, *MODES[mode]], tmp_path)) == str(fixture.recorded())
    assert counting.exits(
        SUBJECTS.get(fixture.name, BELOW_C if fixture.name.startswith("native/") else fixture.main_class)
    )


@pytest.mark.parametrize(
    "fixture",
    fixtures(
        lambda name: name.startswith(("core/", "intrinsics/", *ONLY_MAIN)) and name != ENDLESS_MAIN,
        ["core/FloatingPoint", "core/NanPayloads"],
    ),
)
def test_main_methods_in_machine_code(fixture, counting, hotspot, tmp_path):
    class_path = f"{fixture.classes}:{classes_of('tiers/Repeatedly')}"
    program = (*fixture.options, "-cp", class_path, "Repeatedly", 5, fixture.main_class)
    outcome = launch(counting.command, *OPTIMISED, *program, cwd=tmp_path, env=IMPATIENT)
    assert str(outcome) == str(hotspot("-Xint", *program))
    assert counting.exits(f"{fixture.main_class}.main")


def test_counted_loops_let_other_threads_run(counting, hotspot, tmp_path):
    program, env = ("-cp", classes_of("tiers/LongLoops"), "LongLoops"), IMPATIENT | {"COMPILE_ONLY": "LongLoops"}
    assert str(launch(counting.command, *OPTIMISED, *program, cwd=tmp_path, env=env)) == str(hotspot(*program))
    assert counting.exits("LongLoops.edges") == 38
    outcome = launch(counting.command, *OPTIMISED, *program, "wait", cwd=tmp_path, env=env)
    assert outcome.stdout.splitlines() == [
        f"{name} was cut short: true" for name in ("spinning", "computing", "nested")
    ]
    assert all(counting.exits(f"LongLoops.{name}") > 10 for name in ("spinning", "computing", "nested"))


def test_an_exception_that_nothing_reads_is_not_made(counting, hotspot, tmp_path):
    program = ("-cp", classes_of("tiers/IgnoredExceptions"), "IgnoredExceptions")
    env = IMPATIENT | COUNTING_PYTHON | {"COMPILE_ONLY": "IgnoredExceptions"}
    assert str(launch(counting.command, *OPTIMISED, *program, cwd=tmp_path, env=env)) == str(hotspot("-Xint", *program))
    assert counting.exits("IgnoredExceptions.ignoring") > 900
    assert counting.exits("IgnoredExceptions.halfWay") > 900  # though the rest of its block is not linked
    assert counting.exits("python fail_zero") < 100
    assert counting.exits("python fail_index") > 900


@pytest.mark.parametrize("entry", [{}, AT_LOOPS], ids=["methods", "loops"])
def test_an_initialiser_s_work_stays_in_machine_code(counting, hotspot, tmp_path, entry):
    program = ("-cp", classes_of("tiers/BusyInitialisers"), "BusyInitialisers")
    env = IMPATIENT | COUNTING_PYTHON | only("BusyInitialisers") | entry
    assert str(launch(counting.command, *OPTIMISED, *program, cwd=tmp_path, env=env)) == str(hotspot(*program))
    for use in ("read", "write", "call", "create", "inlining", "readDoomed") if not entry else ("looping",):
        assert counting.exits(f"BusyInitialisers.{use}") > 900, use
    assert counting.exits("python resume") < 100


def test_an_interface_s_special_calls_stay_in_machine_code(counting, hotspot, tmp_path):
    program = ("-cp", classes_of("linking/ForeignReceivers"), "ForeignReceivers")
    env = IMPATIENT | COUNTING_PYTHON | only("Shape")
    assert str(launch(counting.command, *OPTIMISED, *program, cwd=tmp_path, env=env)) == str(hotspot(*program))
    assert counting.exits("Shape.special", "Shape.superInterface", "Shape.superObject") > 800
    assert 0 < counting.exits("python check_and_call") < 20  # for the receivers that do not fit


def test_routines_do_the_usual_cases_of_natives(counting, hotspot, tmp_path):
    program = ("-cp", classes_of("tiers/UsualCases"), "UsualCases")
    throwables = [f"java/lang/{name}" for name in ("Throwable", "Exception", "RuntimeEx", "IllegalState")]
    env = IMPATIENT | COUNTING_PYTHON | only("UsualCases", *throwables) | {"PYTHONMALLOC": "debug"}
    assert str(launch(counting.command, "-Xcomp", *program, cwd=tmp_path, env=env)) == str(hotspot("-Xint", *program))
    cases = "copies identities references classes slides handles joins threads failures chains"
    for case in cases.split():
        assert counting.exits(f"UsualCases.{case}") > 400, case
    natives = """Object.clone Object.hashCode System.identityHashCode System.arraycopy Reference.get Class.getSuperclass
        Class.isAssignableFrom Throwable.fillInStackTrace enter exit access concatenate"""
    assert [name for name in natives.split() if counting.exits(f"python {name}") > 300] == []
    assert counting.exits("made java/lang/ArrayIndex", "made java/lang/NullPointer", "made java/lang/Arithmetic") < 200


def test_a_checksum_of_single_bytes_stays_in_machine_code(counting, hotspot, tmp_path):
    program = ("-cp", classes_of("intrinsics/ByteChecksums"), "ByteChecksums")
    env = IMPATIENT | {"COMPILE_ONLY": "java/util/zip/CRC32"}
    assert str(launch(counting.command, *OPTIMISED, *program, cwd=tmp_path, env=env)) == str(hotspot(*program))
    assert counting.exits("folded crc32_of_byte")
    assert counting.exits("java.util.zip.CRC32.update") > 8000


def test_an_intrinsic_that_takes_long_is_compiled_after_few_calls(counting, hotspot, tmp_path):
    program = ("-cp", classes_of("tiers/LongHashes"), "LongHashes")
    assert str(launch(counting.command, *program, cwd=tmp_path)) == str(hotspot(*program))
    assert counting.exits("jdk.internal.util.ArraysSupport.", "java.lang.StringLatin1.hashCode")


def test_hot_code_is_compiled_unless_that_is_turned_off(pyjava, counting, tmp_path):
    program = ("-XX:+PrintCompilation", "-cp", classes_of("tiers/UntilCompiled"), "UntilCompiled")
    assert "mixed mode" in pyjava("-version").stderr
    assert "interpreted mode" in pyjava("-Xint", "-version").stderr
    assert "UntilCompiled::" not in pyjava("-Xint", *program, 5).stdout
    log = launch(counting.command, *program, 300, cwd=tmp_path).stdout
    assert re.search(r"% +UntilCompiled::main @ \d+ \(\d+ bytes\) +\d+ ms", log)
    assert counting.exits("UntilCompiled.step") > 150_000_000


@pytest.mark.parametrize(
    ("flags", "compiled"),
    [
        (["-XX:CompileOnly=Absent::run,UntilCompiled::st*"], ["step"]),
        (["-XX:CompileCommand=compileonly,*Compiled.main([Ljava/lang/String;)V", "-XX:CompileCommand=quiet"], ["main"]),
    ],
)
def test_compile_only_narrows_what_is_compiled_at_once(pyjava, flags, compiled):
    program = ("-XX:+PrintCompilation", "-cp", classes_of("tiers/UntilCompiled"), "UntilCompiled", 1)
    log = pyjava("-Xcomp", *flags, *program).stdout
    assert re.findall(r"UntilCompiled::(\w+)", log)[:1] == compiled
    assert "LauncherHelper::" not in log
