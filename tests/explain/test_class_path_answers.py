"""`--explain=class-path` judges a class path, and runs no program."""

from support.conflict import APPLICATION
from support.jars import write_jar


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
