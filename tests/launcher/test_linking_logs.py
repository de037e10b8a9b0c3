"""`-Xlog:class+resolve` and `-Xlog:verification`, beside HotSpot's."""

import re
import shutil

import pytest
from support.fixtures import classes_of
from support.launch import HOTSPOT, PYJAVA, launch

LIVES = classes_of("explain/Lives")
LOGS = "-Xlog:class+resolve=debug,verification::level,tags"


def lines_of(outcome, tags):
    """Those about the program's own classes, but for the class of its lambda."""
    found = re.findall(rf"^\[{tags} *\] (.*)", re.sub(r" *\]\[", " ", outcome.stdout), re.M)
    return [each for each in found if re.match(r"(.*(class|method|for):? )?Lives", each) and "Lambda" not in each]


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("logs")
    launch(PYJAVA, "-cp", LIVES, "Lives", "plain", cwd=folder)  # the cache now has its verdicts
    return [launch(each, LOGS, "-cp", LIVES, "Lives", "plain", cwd=folder) for each in (HOTSPOT, PYJAVA)]


def test_verification_names_the_same_classes_in_order_and_the_same_methods(outcomes):
    expected, actual = (lines_of(each, "info verification") for each in outcomes)
    assert "Verifying method Lives$Subject.work(I)I" in actual
    assert sorted(actual) == sorted(expected)
    assert [each for each in actual if " method " not in each] == [each for each in expected if " method " not in each]


@pytest.mark.parametrize(
    ("kind", "only_on_hotspot"),
    [
        (r"\((super|interface)\)", ()),
        (r"java:\d+", ("Lives$Base java.lang.Object ", "Lives$Subject java.lang.invoke.")),
    ],
    ids=["supertypes", "instructions"],
)
def test_resolutions_come_in_hotspots_order(outcomes, kind, only_on_hotspot):
    expected, actual = (
        [each for each in lines_of(outcome, "debug class,resolve") if re.search(f"{kind}$", each)]
        for outcome in outcomes
    )
    nest_host = "Lives$Subject Lives "  # HotSpot gives that line no place
    assert len(actual) > 5
    assert [each for each in actual if not each.startswith(nest_host)] == [
        each for each in expected if not each.startswith(only_on_hotspot)
    ]


def test_resolutions_by_the_verifier_and_by_name(outcomes):
    expected, actual = (lines_of(each, "debug class,resolve") for each in outcomes)
    assert {each for each in actual if "(verification)" in each} == {each for each in expected if "(verif" in each}
    expected, actual = (
        re.findall(r"[\w.]+ Lives\$Unused(?: Lives.java:\d+ \(explicit\))?", each.stdout) for each in outcomes
    )
    assert actual[-1] == expected[-1]


@pytest.mark.parametrize("version", [49, 50, 61])
def test_a_class_that_fails_verification(pyjava, hotspot, tmp_path, version):
    base = shutil.copytree(LIVES, tmp_path / "classes") / "Lives$Base.class"
    data = base.read_bytes().replace(b"\x2a\x04\xb5", b"\x2a\x01\xb5")  # stores null in an int
    base.write_bytes(data[:7] + bytes([version]) + data[8:])
    expected, actual = (
        [
            each
            for each in lines_of(run(LOGS, "-cp", "classes", "Lives", "plain"), "info verification")
            if "Base" in each
        ]
        for run in (hotspot, pyjava)
    )
    assert actual == expected != []
