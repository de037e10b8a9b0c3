"""`--explain=reachable` calls a fault what fails on HotSpot, and nothing that runs there."""

import json
import random

import pytest
from support.conflict import NEW
from support.jars import write_jar
from support.reaches import APPLICATION, EXTRA, NEW_BASE, OLD_BASE, TOOL, answer_of, class_path, classes, tool_with_pom

from pyjava.diagnostics.explain.class_path import check, check_reachable

ABSENT = ("NoClassDefFoundError", "extra.Extra")
ADDED = ("NoSuchMethodError", "void basenew.Base.added()")
FAULTS = {
    "Always": ABSENT,
    "Rethrowing": ABSENT,
    "Heir": ABSENT,
    "Initialiser": ABSENT,
    "Own": ABSENT,
    "Verified": ("NoClassDefFoundError", "extra.Extra$Trouble"),
    "OrElse": ADDED,
    "Modern": ADDED,
    "Callback": ADDED,
    "Lambda": ADDED,
    "Provided": ADDED,
    "Reporting": ADDED,
    "Inherited": ("NoSuchMethodError", "void tool.Job$Inheriting.inherited()"),
}
GUARDS = {
    "Catching": "tool.Uses catches NoClassDefFoundError",
    "Looking": "tool.Uses tests for extra.Extra",
    "IfSet": "tool.Uses$Flag tests for extra.Extra",
    "UnlessClear": "tool.Uses$Flag tests for extra.Extra",
    "OwnTest": "Reaches$OwnTest tests for extra.Extra",
}


def reachable(path, program):
    return answer_of(check_reachable, path, f"Reaches${program}")


def failures(answer, kind="faults"):
    return [(each["error"], each["what"]) for each in answer[kind]]


@pytest.mark.parametrize("program", FAULTS)
def test_a_fault_is_found_and_is_gone_from_the_healthy_twin(program, tmp_path, hotspot):
    answer = reachable(path := class_path(tmp_path), program)
    assert (answer["fault"], answer.status, failures(answer)) == (True, 1, [FAULTS[program]])
    assert FAULTS[program][0] in hotspot("-cp", path, f"Reaches${program}").stderr

    answer = reachable(class_path(tmp_path, base=NEW_BASE, extra=EXTRA), program)
    assert (answer["fault"], answer.status, answer["doubtful"], answer["optional"]) == (False, 0, [], [])


@pytest.mark.parametrize("program", GUARDS)
def test_what_the_code_can_do_without_is_optional(program, tmp_path, hotspot):
    answer = reachable(path := class_path(tmp_path), program)
    assert hotspot("-cp", path, f"Reaches${program}").status == answer.status == 0
    assert [(each["what"], each["reason"]) for each in answer["optional"]] == [("extra.Extra", GUARDS[program])]
    assert repr(answer).splitlines()[-1].split() == ["seems", "optional", "extra"]


def test_an_application_that_catches_everything_has_not_made_a_library_optional(tmp_path):
    answer = reachable(class_path(tmp_path, base=NEW_BASE), "Reporting")
    assert (answer["fault"], failures(answer, "doubtful")) == (False, [ABSENT])


def test_a_virtual_call_leads_only_to_classes_that_have_an_instance(tmp_path):
    answer = reachable(class_path(tmp_path), "Plain")
    assert (answer["methods"], answer["faults"], answer["doubtful"], answer["optional"]) == (3, [], [], [])


def test_a_fault_has_both_jars_and_the_calls_that_lead_to_it(tmp_path):
    [fault] = (answer := reachable(class_path(tmp_path), "Modern"))["faults"]
    assert (fault["user_source"], fault["supplier"]) == ("tool-1.jar", "base-1.jar")
    assert fault["chain"] == ["Reaches$Modern.main(Reaches.java:25)", "tool.Job$Modern.work(Job.java:11)"]
    assert all(each in repr(answer) for each in fault["chain"])


def test_an_inherited_member_is_missed_in_the_jar_of_the_superclass(tmp_path):
    [fault] = reachable(class_path(tmp_path), "Inherited")["faults"]
    assert fault["supplier"] == "base-1.jar"


@pytest.mark.parametrize(
    ("detail", "kind"),
    [
        ("", "faults"),
        ("<optional>false</optional>", "faults"),
        ("<optional>true</optional>", "doubtful"),
        ("<scope>provided</scope>", "doubtful"),
        ("<not closed", "doubtful"),
    ],
)
def test_behind_a_condition_the_pom_decides(detail, kind, tmp_path):
    answer = reachable(class_path(tmp_path, tool=tool_with_pom(detail)), "Sometimes")
    assert (answer["fault"], failures(answer, kind)) == (kind == "faults", [ABSENT])
    assert ("may be needed  extra, for tool.Uses in tool-1.jar" in repr(answer)) == (kind == "doubtful")


def test_behind_a_condition_a_manifest_may_call_a_package_optional(tmp_path):
    path = class_path(tmp_path)
    write_jar(tmp_path / "tool-1.jar", TOOL, 'Import-Package: basenew;version="[1,2)",extra;resolution:=optional\n')
    assert failures(reachable(path, "Sometimes"), "optional") == [ABSENT]


def test_a_shaded_jar_has_its_conflicts_but_not_its_libraries_options_as_faults(tmp_path):
    shaded = write_jar(tmp_path / "shaded.jar", APPLICATION | TOOL | OLD_BASE)
    assert failures(reachable(shaded, "Lambda")) == [ADDED]
    assert not reachable(shaded, "Sometimes")["fault"]


def test_each_kind_of_incompatible_change(ask, tmp_path):
    write_jar(tmp_path / "polite.jar", {"libnew/Polite.class": NEW["libnew/Polite.class"]})
    [answer] = ask("reachable", "-cp", "app.jar:polite.jar:old.jar", "Conflict", status=1)
    assert sorted(each["error"].removesuffix("Error") for each in answer["faults"]) == [
        "AbstractMethod", "IllegalAccess", "IncompatibleClassChange", "NoClassDefFound", "NoSuchField", "NoSuchMethod",
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("data", "error"),
    [
        (b"not a class", "ClassFormatError"),
        (classes("baseold/")["baseold/Base.class"], "NoClassDefFoundError"),
        (b"\xca\xfe\xba\xbe\0\0\0\xff" + NEW_BASE["basenew/Base.class"][8:], "UnsupportedClassVersionError"),
    ],
    ids=["damaged", "misnamed", "too new"],
)
def test_a_class_that_is_there_and_does_not_load(data, error, tmp_path, hotspot):
    path = class_path(tmp_path, base={"basenew/Base.class": data})
    assert failures(reachable(path, "Modern")) == [(error, "basenew.Base")]
    assert error in hotspot("-cp", path, "Reaches$Modern").stderr


@pytest.mark.parametrize(("header", "release", "is_fault"), [("true", 11, False), ("true", 99, True), ("no", 11, True)])
def test_a_multi_release_jar(header, release, is_fault, tmp_path, hotspot):
    path = class_path(tmp_path)
    versioned = {f"META-INF/versions/{release}/{name}": data for name, data in NEW_BASE.items()}
    write_jar(tmp_path / "base-1.jar", OLD_BASE | versioned, f"Multi-Release: {header}\n")
    assert reachable(path, "Modern").status == hotspot("-cp", path, "Reaches$Modern").status == is_fault


def test_the_main_classes_of_a_jar_that_packs_its_class_path(pyjava, tmp_path):
    class_path(tmp_path)
    launcher = {"Reaches.class": APPLICATION["Reaches.class"]}
    packed = {f"INF/classes/{name}": data for name, data in APPLICATION.items()}
    packed |= {f"INF/lib/{name}": (tmp_path / name).read_bytes() for name in ("tool-1.jar", "base-1.jar")}
    write_jar(tmp_path / "fat.jar", launcher | packed, "Main-Class: Reaches\nStart-Class: Reaches$Provided\n")
    outcome = pyjava("--explain=reachable", "--explain-format=json", "-jar", "fat.jar")
    answer = json.loads(outcome.stderr)
    assert (outcome.status, answer["main_classes"], failures(answer)) == (1, ["Reaches", "Reaches$Provided"], [ADDED])


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("-cp app.jar", "needs a main class"),
        ("-cp app.jar Absent", "'Absent' is not on the class path"),
        ("-cp tool-1.jar tool.Uses", "tool.Uses has no main method"),
        ("-jar app.jar", "names no Main-Class"),
    ],
)
def test_without_a_main_method_there_is_a_complaint(arguments, complaint, pyjava, tmp_path):
    class_path(tmp_path)
    outcome = pyjava("--explain=reachable", *arguments.split())
    assert outcome.status == 1
    assert complaint in outcome.stderr


def test_damaged_classes_get_an_answer(tmp_path):
    chance = random.Random(1)
    names = sorted(name for name in TOOL if name.endswith(".class"))
    verdicts = set()
    for _ in range(12):
        damaged = {name: bytearray(TOOL[name]) for name in chance.sample(names, 4)}
        for data in damaged.values():
            data[chance.randrange(10, len(data))] = chance.choice((0, 1, 2, 7, 0xB2, 0xB8, 0xBA, 0xFF))
        path = class_path(tmp_path, tool=TOOL | {name: bytes(data) for name, data in damaged.items()})
        programs = ",".join(f"Reaches${each}" for each in (*FAULTS, *GUARDS))
        verdicts |= {each["error"] for each in answer_of(check_reachable, path, programs)["faults"]}
        assert answer_of(check, path).status == 1
    assert "ClassFormatError" in verdicts
