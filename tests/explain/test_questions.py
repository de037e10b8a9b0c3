"""The options of `--explain`, and its questions on start-up and on single classes."""

import json

import pytest
from support.conflict import NEW
from support.fixtures import classes_of
from support.jars import write_jar

from pyjava import fetch_jars

CAUSES = classes_of("explain/Causes")


def test_the_timeline_has_each_step_and_the_slow_initialiser(ask):
    [answer] = ask("startup", "-cp", CAUSES, "Causes", "sleep")
    phases = {each["name"]: each for each in answer["phases"]}
    assert list(phases)[2:7] == ["core classes", "main thread", "initPhase1", "initPhase2", "initPhase3"]
    assert {"load the main class", "main", "shutdown hooks"} <= phases.keys()
    assert phases["initPhase2"]["classes"] > 50
    assert answer["slowest_initialisers"][0]["class"] == "Causes$Sleepy"


def test_the_timeline_as_a_trace(pyjava, tmp_path):
    outcome = pyjava("--explain=startup", "--explain-format=trace", "--explain-file=t.json", "-cp", CAUSES, "Causes")
    assert (outcome.stdout, outcome.stderr) == ("", "")
    events = {
        (each["cat"], each["name"]): each for each in json.loads((tmp_path / "t.json").read_text())["traceEvents"]
    }
    main, inner = events["phase", "main"], events["initialiser", "Causes$Derived"]
    assert main["ts"] < inner["ts"] < inner["ts"] + inner["dur"] < main["ts"] + main["dur"]


def test_why_classes_were_loaded_and_initialised(ask):
    [answer] = ask("class:Causes$*", "-cp", CAUSES, "Causes")
    classes = {each["class"].removeprefix("Causes$"): each for each in answer["classes"]}
    assert classes["Failure"]["loaded_because"][0] == "the verifier needed it for Causes"
    assert classes["Base"]["loaded_because"] == [
        "it is a supertype of Causes$Derived",
        "which was being loaded because a reference to it was resolved",
        "at Causes.main(Causes.java:39)",
    ]
    assert classes["Derived"]["loaders_asked"] == ["app", "platform", "bootstrap"]
    assert classes["Reflected"]["loaded_because"] == ["reflection asked for it", "at Causes.main(Causes.java:40)"]
    assert classes["Plugin"]["loaded_because"][0] == "Java code asked a loader for it"
    assert classes["Plugin"]["defined_by"].startswith("dropped")
    triggers = {name: each["trigger"] for name, each in classes.items()}
    assert triggers == {
        "Failure": None,
        "Base": "subclass",
        "Derived": "new",
        "Reflected": None,
        "Plugin": "reflection",
    }


@pytest.mark.parametrize("program", [[], ["Conflict", "static"]], ids=["from the file", "as it is loaded"])
def test_what_is_in_a_class(ask, program):
    [answer] = ask("code:Greeter", "-cp", "app.jar:new.jar", *program, status=0)
    assert {"index": 7, "tag": "Class", "value": "libnew/Greeter"} in answer["constant_pool"]
    assert answer["fields"] == ["public static int greetings"]
    method = next(each for each in answer["methods"] if each["method"] == "public static int version()")
    assert (method["bytecode"], method["python"]) == (
        ["  0 iconst_2", "  1 ireturn"],
        ["def method():", "    return 2"],
    )


def test_names_stay_text(pyjava, tmp_path):
    hostile = b"\x1b]0:x\x07:x:"  # as long as the name that it replaces
    write_jar(
        tmp_path / "[bold]x.jar", {"libnew/Greeter.class": NEW["libnew/Greeter.class"].replace(b"greetings", hostile)}
    )
    for form in ("text", "json"):
        shown = pyjava("--explain=code:Greeter", f"--explain-format={form}", "-cp", "[bold]x.jar").stderr
        assert "[bold]x.jar" in shown
        assert ":x:" in shown
        assert not set(shown) & {"\x1b", "\x07"}


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--explain=everything"], "has no question 'everything'"),
        (["--explain=class"], "needs a class name"),
        (["--explain=linkage", "--explain-format=trace"], "only for --explain=startup"),
        (["--explain=startup", "--explain-file=absent/file"], "cannot write absent/file"),
    ],
)
def test_bad_questions(pyjava, options, complaint):
    outcome = pyjava(*options, "Main")
    assert outcome.status == 1
    assert complaint in outcome.stderr


@pytest.mark.slow
def test_the_questions_on_classes_name_an_old_jar_that_shadows_a_new_one(ask, planted):
    path = planted("WriteJson", "com.fasterxml.jackson.core:jackson-databind:2.17.2")
    old, factory = str(fetch_jars("com.fasterxml.jackson.core:jackson-core:2.12.7")[0]), "com.fasterxml.*.JsonFactory"
    for jars, version, has_limits in [(path, "2.17.2", True), ([old, *path], "2.12.7", False)]:
        [history] = ask(f"class:{factory}", "-cp", ":".join(jars), "WriteJson")
        [code] = ask(f"code:{factory}", "-cp", ":".join(jars), "WriteJson")
        [story] = history["classes"]
        assert story["source"].endswith(f"jackson-core-{version}.jar")
        assert "at WriteJson.run(WriteJson.java:8)" in story["loaded_because"]
        assert any("streamReadConstraints()" in each["method"] for each in code["methods"]) == has_limits


@pytest.mark.slow
def test_the_timeline_tells_a_librarys_start_from_the_vms(ask, planted):
    path = planted("WriteJson", "com.fasterxml.jackson.core:jackson-databind:2.17.2")
    [answer] = ask("startup", "-cp", ":".join(path), "WriteJson")
    assert max(answer["phases"], key=lambda each: each["classes"])["name"] == "main"
