"""pyjava and HotSpot define and link the same bad classes, and must give the same verdicts."""

import re

import pytest
from support.assembler import OBJECT_CLASS, OBJECT_CONSTRUCTOR, THIS_CLASS, assemble, code, random_subroutines
from support.damage import damaged_classes, write_batch
from support.fixtures import classes_of
from support.launch import RELEASE

# Older releases of HotSpot accept a few more malformed classes, and word some errors differently.
pytestmark = pytest.mark.skipif(RELEASE != 25, reason="pyjava follows the verdicts of HotSpot 25")

NEW_OBJECT = f"new {OBJECT_CLASS}"
CONSTRUCTOR = {"name": "<init>", "descriptor": "()V", "flags": 1}
BAD_METHODS = [
    ("iload_0, iadd, ireturn", {}),
    ("iload_0, dup, dup, dup, dup, ireturn", {}),
    ("fconst_0, ireturn", {}),
    ("aload_0, arraylength, ireturn", {}),
    ("iload_1, ireturn", {}),
    ("iload_0, istore 9, iload_0, ireturn", {}),
    ("lconst_0, pop, ireturn", {}),
    ("lconst_0, lstore_0, iconst_0, istore_1, lload_0, l2i, ireturn", {}),
    ("aconst_null, areturn", {}),
    ("return", {}),
    ("iload_0, pop", {}),
    ("goto 4, bipush 26, ireturn", {}),
    ("iload_0, newarray 6, iconst_0, iaload, ireturn", {}),
    ("iload_0, newarray 3, ireturn", {}),
    (f"iload_0, multianewarray {THIS_CLASS} 1, ireturn", {}),
    ("ldc 1, ireturn", {}),
    (f"{NEW_OBJECT}, checkcast {OBJECT_CLASS}, pop, iload_0, ireturn", {}),
    (f"{NEW_OBJECT}, dup, invokespecial {OBJECT_CONSTRUCTOR}, athrow", {}),
    (f"new {THIS_CLASS}, invokespecial {OBJECT_CONSTRUCTOR}, iload_0, ireturn", {}),
    (f"aconst_null, invokevirtual {OBJECT_CONSTRUCTOR}, iload_0, ireturn", {}),
    ("jsr 5, iload_0, ireturn, astore_1, jsr -1, ret 1", {}),
    ("return", CONSTRUCTOR),
    ("iload_0, ifeq 4, fconst_0, iload_0, ireturn", {"stack_map": b"\0\1\5"}),
    ("fconst_0, fstore_0, nop, pop, iload_0, ireturn", {"handlers": [(0, 3, 3)], "stack_map": b"\0\1\x43\7\0\x09"}),
    ("bipush 1, ireturn", {"handlers": [(1, 2, 2)]}),
    ("iload_0, ireturn", {"name": "a.b"}),
    ("iload_0, ireturn", {"descriptor": "(La//b;)I"}),
    ("iload_0, ireturn", {"class_name": "a/"}),
    ("iload_0, ireturn", {"class_name": "java/lang/Object"}),
    ("iload_0, ireturn", {"max_locals": 1, "stack_map": b"\0\1\xff\0\0\0\2\1\1\0\1\x63"}),
    ("iload_0, ireturn", {"stack_map": b"\0\1\xfd\0\0\x08\0\0\x63"}),
    ("iload_0, ireturn", {"stack_map": b"\0\1\xff\0\0\0\0\0\2\x08\0\0\7\0\0"}),
    ("iload_0, ireturn", {"stack_map": b"\0\1\xff\0\0\0\1\x08\0\0\0\1\x63"}),
    ("iload_0, ireturn", {"flags": 0x000B}),
    ("iload_0, ireturn", {"descriptor": f"({'J' * 128})I", "max_locals": 300}),
]


def verdicts(run, tmp_path, cases, *options):
    write_batch(tmp_path / "batch", cases)
    outcome = run(*options, "-cp", classes_of("linking/DefineEach"), "DefineEach", "batch")
    return outcome.stdout.split("\n")[:-1], outcome


def hotspot_verdicts(hotspot, tmp_path, cases):
    """HotSpot can crash while it describes a damaged stack map. Such a class has no verdict."""
    found = []
    while len(found) < len(cases):
        options = "-XX:+SuppressFatalErrorMessage", "-XX:TieredStopAtLevel=1"
        lines, outcome = verdicts(hotspot, tmp_path, cases[len(found) :], *options)
        assert outcome.status <= 0, outcome.stderr
        found += [*lines, None] if outcome.status else lines
    return found


@pytest.fixture
def disagreements(pyjava, hotspot, tmp_path):
    def compare(cases, view=str):
        expected = hotspot_verdicts(hotspot, tmp_path, cases)
        actual, outcome = verdicts(pyjava, tmp_path, cases)
        assert (outcome.stderr, outcome.status) == ("", 0)
        assert len({view(verdict) for verdict in expected if verdict}) > 1
        pairs = enumerate(zip(expected, actual, strict=True))
        return [(index, theirs, ours) for index, (theirs, ours) in pairs if theirs and view(theirs) != view(ours)]

    return compare


def error_class(verdict):
    return re.match(r"[\w.]+", verdict)[0]


def test_bad_methods_get_the_same_messages(disagreements):
    made = [assemble(code(text), major=major, **how) for text, how in BAD_METHODS for major in (48, 50, 61)]
    assert disagreements([("", data) for data in made]) == []


@pytest.mark.parametrize("count", [200, pytest.param(5000, marks=pytest.mark.slow)])
def test_random_subroutines_get_the_same_messages(disagreements, count):
    assert disagreements([("", data) for data in random_subroutines(seed=count, count=count)]) == []


@pytest.mark.parametrize("count", [400, pytest.param(20_000, marks=pytest.mark.slow)])
def test_damaged_classes_get_the_same_class_of_error(disagreements, count):
    found = disagreements(damaged_classes(seed=count, count=count), view=error_class)
    # Rarely, one change makes two faults, and the VMs meet them in different orders (see docs/verification.md).
    assert len(found) <= 1 + count // 4000, found
    for _, *both in found:
        assert "accepted" not in both
        of_loading = {"NoClassDefFoundError", "IncompatibleClassChangeError", "ClassCircularityError"}
        assert of_loading & {error_class(each).removeprefix("java.lang.") for each in both}, both


@pytest.mark.parametrize("option", ["-Xverify:none", pytest.param("-Xverify:all", marks=pytest.mark.slow)])
def test_the_option_decides_whether_a_class_is_verified(pyjava, tmp_path, option):
    lines, _ = verdicts(pyjava, tmp_path, [("", assemble(code("fconst_0, ireturn"), major=61))], option)
    assert list(map(error_class, lines)) == ["accepted" if option == "-Xverify:none" else "java.lang.VerifyError"]
