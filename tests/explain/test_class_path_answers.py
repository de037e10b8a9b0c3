"""`--explain=class-path` judges a class path, and runs no program."""

import pytest
from support import reaches
from support.conflict import APPLICATION
from support.jars import write_jar
from support.reaches import EXTRA, NEW_BASE, OLD_BASE, TOOL, answer_of, class_path, classes, tool_with_pom

from pyjava.diagnostics.explain.class_path import check

PLAIN, MODERN, PROVIDED, ALWAYS, OWN = (
    classes(f"Reaches${each}.") for each in ("Plain", "Modern", "Provided", "Always", "Own")
)


def test_whether_a_class_path_links(ask):
    [answer] = ask("class-path", "-cp", "app.jar:new.jar", status=0)
    assert answer["places"] == []
    [answer] = ask("class-path", "-cp", "app.jar:old.jar:new.jar", status=1)
    application, new = answer["places"]
    assert {each["what"] for each in application["missing_members"]} == {
        "void libnew.Greeter.greet(java.lang.String, boolean)",
        "int libnew.Greeter.greetings",
        "void libnew.Polite.bow()",
    }
    assert new["duplicates"] == [{"what": "old.jar, which comes first", "classes": ["libnew.Greeter", "libnew.Polite"]}]


def test_a_class_path_that_is_packed_in_a_jar(ask, tmp_path):
    packed = {f"INF/classes/{name}": data for name, data in APPLICATION.items()}
    write_jar(tmp_path / "fat.jar", packed | {"INF/lib/old.jar": (tmp_path / "old.jar").read_bytes()}, "")
    [answer] = ask("class-path", "-jar", "fat.jar", status=1)
    [place] = answer["places"]
    assert place["place"] == "fat.jar!INF/classes"
    assert place["missing_classes"] == [{"what": "libnew.Farewell", "classes": ["Conflict"]}]


def test_a_missing_member_comes_first_and_an_absent_package_has_one_line(tmp_path):
    answer = answer_of(check, class_path(tmp_path, MODERN))
    assert (answer["fault"], answer.status) == (True, 1)
    assert repr(answer).splitlines()[:5] == [
        "tool-1.jar needs what base-1.jar does not have",
        "  missing member  void basenew.Base.added(), in tool.Job$Modern and 3 more",
        "                  void tool.Job$Inheriting.inherited(), in tool.Job$Inheriting",
        "Absent packages, which may be optional",
        "  tool-1.jar: extra",
    ]


def test_an_absent_package_of_a_library_is_a_problem_and_no_fault(tmp_path):
    answer = answer_of(check, class_path(tmp_path, ALWAYS, base=NEW_BASE))
    assert (answer["fault"], answer.status, answer["conflicts"]) == (False, 1, [])
    assert "None is judged a fault" in repr(answer)


@pytest.mark.parametrize(
    ("application", "is_fault"),
    [(PLAIN, False), (classes("Reaches$Tolerant."), False), (MODERN, True), (PROVIDED, True), (None, True)],
    ids=["unused", "guarded", "used", "a provider", "no application"],
)
def test_jars_that_disagree_are_at_fault_if_the_class_is_used(application, is_fault, tmp_path):
    tool = TOOL if application is PROVIDED else classes("tool/")
    answer = answer_of(check, class_path(tmp_path, application, tool, extra=EXTRA))
    [conflict] = answer["conflicts"]
    assert (answer["fault"], conflict["user"], conflict["supplier"]) == (is_fault, "tool-1.jar", "base-1.jar")
    assert repr(answer).startswith("tool-1.jar needs" if is_fault else "Missing from packages that are there")


def test_the_application_needs_all_that_it_names(tmp_path):
    answer = answer_of(check, class_path(tmp_path, OWN, base=NEW_BASE))
    assert [(each["user"], each["fault"]) for each in answer["absent_packages"]] == [
        ("app.jar", True),
        ("tool-1.jar", False),
    ]


@pytest.mark.parametrize(("detail", "is_fault"), [("", True), ("<optional>true</optional>", False)])
def test_a_library_needs_what_its_pom_requires(detail, is_fault, tmp_path):
    assert answer_of(check, class_path(tmp_path, ALWAYS, tool_with_pom(detail), NEW_BASE))["fault"] == is_fault


def test_the_libraries_in_a_shaded_jar_are_not_taken_for_the_application(tmp_path):
    answer = answer_of(check, write_jar(tmp_path / "app.jar", ALWAYS | TOOL | NEW_BASE))
    assert (answer["fault"], answer.status) == (False, 1)


def test_only_the_named_classes_are_checked(tmp_path):
    path = class_path(tmp_path, reaches.APPLICATION, base=OLD_BASE)
    assert [answer_of(check, path, each)["fault"] for each in ("tool.Job$Plain", "tool.Job$M*")] == [False, True]
