"""Each question of `--explain` names the cause that its fixture has planted."""

import json
import signal
import subprocess
import time

import pytest
from support.conflict import APPLICATION, NEW, OLD, write_conflicting_jars
from support.fixtures import classes_of
from support.jars import write_jar
from support.launch import PYJAVA, environment
from support.terminal import on_a_terminal

CAUSES, STUCK = classes_of("explain/Causes"), classes_of("explain/Stuck")


@pytest.fixture
def ask(pyjava, tmp_path):
    """The JSON answers to a question. The text form must be drawn too, within 80 columns."""
    write_conflicting_jars(tmp_path)

    def run(question, *arguments, status=None):
        pyjava(f"--explain={question}", "--explain-format=json", "--explain-file=answers", *arguments)
        drawn = pyjava(f"--explain={question}", *arguments, env={"COLUMNS": 80})
        assert drawn.status == status if status is not None else drawn.status != 70, drawn.stderr
        ours = [line for line in drawn.stderr.splitlines() if not line.startswith(("Exception in", "Caused by", "\t"))]
        assert ours
        assert max(map(len, ours)) <= 80 or "Error" in max(ours, key=len)
        return [json.loads(line) for line in (tmp_path / "answers").read_text().splitlines()]

    return run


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
    assert ask("linkage", "-cp", "app.jar:new.jar", "Conflict", "fine") == [{"question": "linkage", "error": None}]


def test_only_a_terminal_is_told_of_the_flag(pyjava, tmp_path):
    write_jar(tmp_path / "app.jar", APPLICATION | OLD)
    assert "--explain" not in pyjava("-cp", "app.jar", "Conflict", "method").stderr
    assert "--explain=linkage" in on_a_terminal("-cp", "app.jar", "Conflict", "method", cwd=tmp_path).splitlines()[-1]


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


def test_what_keeps_a_loader_alive(ask):
    [answer] = ask("loaders:leaked,dropped", "-cp", CAUSES, "Causes")
    assert [each["loader"].split()[0] for each in answer["tree"]["children"]] == ["platform", "leaked"]
    assert answer["tree"]["children"][1]["classes"] == 1
    [kept] = answer["kept_alive"]
    assert kept["chain"][0] == "the static field Causes.registry: java.util.HashMap"
    assert kept["chain"][-2:] == ["its class: class Causes$Plugin", "its field classLoader: java.net.URLClassLoader"]


@pytest.mark.parametrize("options", [["--explain=threads", "--explain-format=json"], ["--explain=threads"], []])
def test_why_a_program_is_stuck(tmp_path, options):
    command = [*PYJAVA, *options, "-cp", STUCK, "Stuck"]
    subjects = ["the monitor of a Stuck$Left", "the initialisation of Stuck$Hen"]
    report = tmp_path / "report"
    with report.open("wb") as file, subprocess.Popen(command, stdout=file, stderr=file, env=environment()) as child:
        try:
            while "holding" not in report.read_text() and child.poll() is None:
                time.sleep(0.05)
            for _ in range(100):  # until each thread has got as far as its second lock
                start = len(report.read_text())
                child.send_signal(signal.SIGQUIT)
                time.sleep(0.3)
                text = report.read_text()[start:]
                if text.lower().count("deadlock") == 2 or text.count('"held_by": "') == 8:
                    break
        finally:
            child.kill()
    if "--explain-format=json" in options:
        cycles = json.loads(text.splitlines()[-1])["deadlocks"]
        assert [{each["name"] for each in cycle} for cycle in cycles] == [{"left-first", "right-first"}, {"hen", "egg"}]
    assert all(subject in text[text.lower().index("deadlock") :] for subject in subjects)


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
