"""`--explain=linkage` names the cause that its fixture has planted."""

import pytest
from support.conflict import APPLICATION, NEW, OLD
from support.jars import write_jar
from support.terminal import on_a_terminal


@pytest.mark.parametrize(
    ("case", "error", "nearest"),
    [
        ("method", "NoSuchMethodError", "public void greet(java.lang.String)"),
        ("reference", "NoSuchMethodError", "public void greet(java.lang.String)"),
        ("field", "NoSuchFieldError", "public static int greeting"),
        ("access", "IllegalAccessError", "void reset()"),
        ("static", "IncompatibleClassChangeError", "public int version()"),
    ],
)
def test_a_version_conflict(ask, case, error, nearest):
    [answer] = ask("linkage", "-cp", "app.jar:old.jar:new.jar", "Conflict", case)
    assert answer["error"].startswith(f"java.lang.{error}")
    assert (answer["caller_source"], answer["supplier_source"]) == ("app.jar", "old.jar")
    assert answer["nearest_members"][0] == nearest
    assert answer["shadowed_copies"] == [{"source": "new.jar", "verdict": "would have fitted"}]


def test_a_method_that_an_old_class_does_not_implement(ask, tmp_path):
    write_jar(tmp_path / "part.jar", {"libnew/Greeter.class": OLD["libnew/Greeter.class"]})
    [answer] = ask("linkage", "-cp", "app.jar:part.jar:new.jar", "Conflict", "abstract")
    assert answer["declared_in"] == "libnew.Polite, from new.jar"
    assert answer["shadowed_copies"] == [{"source": "new.jar", "verdict": "would have fitted"}]


@pytest.mark.parametrize(
    ("arguments", "near_miss"),
    [
        (["Conflict", "missing"], "libnew.Farewells in old.jar"),
        (["Conflict", "reflected"], "libnew.Greeter in old.jar"),
        (["conflict"], "Conflict in app.jar"),
    ],
)
def test_a_class_that_is_not_found(ask, arguments, near_miss):
    [answer] = ask("linkage", "-cp", "app.jar:old.jar:absent.jar", *arguments)
    assert [each["loader"] for each in answer["looked_in"]] == ["bootstrap", "platform", "app"]
    assert answer["looked_in"][2]["places"] == ["app.jar", "old.jar", "absent.jar (No such file or directory)"]
    assert answer["near_misses"][0] == near_miss


def test_a_cast_between_two_classes_of_one_name(ask):
    [answer] = ask("linkage", "-cp", "app.jar:new.jar", "Conflict", "cast")
    assert "of the loader plugins" in answer["actual"]
    assert "of the loader app," in answer["expected"]


def test_an_erroneous_class(ask):
    [answer] = ask("linkage", "-cp", "app.jar:new.jar", "Conflict", "erroneous")
    assert answer["first_failure"][0] == 'java.lang.NumberFormatException: For input string: "planted"'
    assert answer["first_failure"][-1] == "at Conflict$Broken.<clinit>(Conflict.java:7)"


def test_a_class_that_is_too_new_and_one_that_does_not_verify(ask, tmp_path):
    greeter = NEW["libnew/Greeter.class"]
    write_jar(tmp_path / "future.jar", {"libnew/Greeter.class": greeter[:6] + bytes([0, 99]) + greeter[8:]})
    [answer] = ask("linkage", "-cp", "app.jar:future.jar:new.jar", "Conflict", "method")
    assert (answer["supplier_source"], answer["versions"][:20]) == ("future.jar", "compiled for Java 55")
    assert answer["shadowed_copies"] == [{"source": "new.jar", "verdict": "would have fitted"}]

    write_jar(tmp_path / "bad.jar", {"libnew/Greeter.class": greeter.replace(b"\x05\xac", b"\x05\xb0")})
    [answer] = ask("linkage", "-cp", "app.jar:bad.jar:new.jar", "Conflict", "method")
    assert answer["supplier_source"] == "bad.jar"
    assert {"libnew/Greeter.version()I @1: areturn", "stack: { integer }"} <= set(map(str.strip, answer["details"]))


def test_a_program_that_links(ask):
    [answer] = ask("linkage", "-cp", "app.jar:new.jar", "Conflict", "fine")
    assert answer == {"question": "linkage", "error": None, "fault": False}


def test_only_a_terminal_is_told_of_the_flag(pyjava, tmp_path):
    write_jar(tmp_path / "app.jar", APPLICATION | OLD)
    assert "--explain" not in pyjava("-cp", "app.jar", "Conflict", "method").stderr
    hint = on_a_terminal("-cp", "app.jar", "Conflict", "reflected", cwd=tmp_path).splitlines()[-1]
    followed = pyjava(hint.split()[-1], "-cp", "app.jar", "Conflict", "reflected")
    assert "libnew.Greeter in app.jar" in followed.stderr
    assert "--explain=linkage" in on_a_terminal("-cp", "app.jar", "Conflict", "method", cwd=tmp_path).splitlines()[-1]
