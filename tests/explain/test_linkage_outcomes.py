"""`--explain=linkage` follows a failure to where it is caught, and tells faults from routine probes."""

import json
import re
import struct

import pytest
from support.class_writer import ClassWriter, CodeWriter
from support.fixtures import FIXTURES, classes_of
from support.jars import entries_of, write_jar

CLASSES = entries_of(classes_of("explain/Mishaps"))
SOURCE = (FIXTURES / "explain/Mishaps.java").read_text().splitlines()


def handler(comment):
    [line] = [number for number, text in enumerate(SOURCE, 1) if text.endswith(f"// the {comment} handler")]
    return f"(Mishaps.java:{line})"


@pytest.fixture
def mishap(pyjava, tmp_path):
    """The answers of one run, whose outcome is left in `mishap.outcome`."""
    entries = {name: data for name, data in CLASSES.items() if "Absent" not in name}
    entries["Mishaps$Library.class"] = entries["Mishaps$Library.class"].replace(b"\0\3old", b"\0\4olds")
    entries |= {"texts/messages.properties": "", "META-INF/services/java.util.concurrent.Callable": "gone.Provider"}
    write_jar(tmp_path / "mishaps.jar", entries)
    write_jar(tmp_path / "plugin.jar", {name: CLASSES[name] for name in CLASSES if re.search("Plugin|Parcel", name)})

    def run(case, *options, questions=("linkage",), form="json"):
        asked = [*(f"--explain={each}" for each in questions), f"--explain-format={form}", "--explain-file=answers"]
        run.outcome = pyjava(*asked, *options, "-cp", "mishaps.jar", "Mishaps", case)
        text = (tmp_path / "answers").read_text()
        return list(map(json.loads, text.splitlines())) if form == "json" else text

    return run


def test_misses_of_parents_of_child_first_loaders_and_of_the_library_are_no_failures(mishap):
    plain, named, everything = mishap("healthy", questions=["linkage", "linkage:Mishaps", "linkage:*"])
    assert mishap.outcome.status == 0
    assert plain == {"question": "linkage", "error": None, "fault": False}
    assert named == plain | {"names": "Mishaps", "loaded": ["Mishaps of the loader app, from mishaps.jar"]}
    assert (everything["error"], everything["fault"]) == (None, False)
    assert "texts.messages_fr" in everything["library_probes"]


def test_the_librarys_search_for_a_ready_made_lambda_form_is_no_failure(ask, tmp_path):
    file = ClassWriter("Handle", version=51)
    code = CodeWriter(file, 1)
    code.emit("ldc_w", file.entry(struct.pack(">BBH", 15, 6, file.member(10, "java/lang/Math", "fma", "(DDD)D"))))
    code.emit("return")
    file.add_method(0x9, "main", "([Ljava/lang/String;)V", code)
    (tmp_path / "Handle.class").write_bytes(bytes(file))
    assert [each["error"] for each in ask("linkage:*", "Handle", status=0)] == [None]


@pytest.mark.parametrize(
    "mode",
    [
        "-Xint",
        pytest.param("-Xcomp", marks=pytest.mark.slow),
        pytest.param("-Xcomp -XX:-TieredCompilation", marks=pytest.mark.slow),
    ],
)
def test_who_swallowed_a_failure(mishap, mode):
    only = "-XX:CompileCommand=compileonly,Mishaps*::*"
    answers = mishap("swallowed", *mode.split(), only, "-XX:+PrintCompilation", questions=["linkage:Extra"])
    assert ("Mishaps::main" in mishap.outcome.stdout) == (mode != "-Xint")
    assert "unloaded" in mishap.outcome.stdout.splitlines()
    assert [(each["error"], each["caught_by"][-1]["at"]) for each in answers] == [
        ("java.lang.NoSuchMethodError: 'int Mishaps$Library.old()'", f"Mishaps.swallowing{handler('swallowing')}"),
        ("optional.Extra was not found", "Mishaps.isPresent" + handler("probe's")),
        ("plugins.Extra was not found", "Mishaps.missInPlugin" + handler("plugin's")),
    ]
    assert {(each["fault"], each["outcome"], len(each["caught_by"])) for each in answers} == {(False, "caught", 1)}
    assert answers[2]["looked_in"][-1]["places"] == ["plugin.jar"]


def test_the_possible_causes_of_a_failing_exit_come_likeliest_first(mishap):
    likeliest, other = mishap("logged")
    assert (likeliest["missing"], likeliest["needed"]) == ("Mishaps$Absent", "as a supertype of Mishaps$Heir")
    assert (likeliest["fault"], likeliest["outcome"]) == (True, "possible cause")
    assert likeliest["reasons"] == ["its handler ended the program"]
    assert likeliest["wrapped_in"][-1].startswith("java.lang.IllegalStateException, at Mishaps.start(")
    assert [each["at"] for each in likeliest["caught_by"]] == [f"Mishaps.main{handler('exiting')}"]
    assert other["error"].startswith("java.lang.NoSuchMethodError")


@pytest.mark.parametrize(
    ("case", "error", "fault"),
    [
        ("replaced", "db.Driver was not found", True),
        ("silent", "db.Driver was not found", False),
        ("unrelated", None, False),
    ],
)
def test_a_probe_is_blamed_only_as_far_as_something_speaks_for_it(mishap, case, error, fault):
    [answer] = mishap(case)
    assert (answer["error"], answer["fault"]) == (error, fault)


@pytest.mark.parametrize("name", ["Mishaps$Library ", " Mishaps$Library", "Mishaps$Library\r"], ids=repr)
def test_a_name_with_stray_white_space(mishap, name):
    [answer] = mishap(name)
    assert (answer["missing"], answer["near_misses"][0]) == (name, "Mishaps$Library in mishaps.jar")
    assert "white space" in answer["remedy"]


def test_no_loader_is_said_to_have_looked_for_a_malformed_name(mishap):
    [answer] = mishap("java/util/Map")
    assert "looked_in" not in answer and answer["remedy"].startswith("No loader was asked")


def test_uncaught_failures_of_any_kind_and_thread(mishap):
    answers = mishap("threads")
    assert {(each["fault"], each["outcome"]) for each in answers} == {(True, "uncaught")}
    wrapped, suppressed, constraint, handle, reflected, generic, provider, library, native = answers
    assert [each["missing"] for each in (wrapped, generic, provider)] == [
        "wrapped.Missing",
        "Mishaps$Absent",
        "gone.Provider",
    ]
    assert [each["nearest_members"] for each in (suppressed, handle, reflected)] == [["public static int olds()"]] * 3
    sides = [(each["seen_by"].split()[0], each["source"]) for each in constraint["definitions"]]
    assert sides == [("plugins", "plugin.jar"), ("app", "mishaps.jar")]
    assert (library["library_file"], native["symbols"][0]) == ("libplanted.so", "Java_Mishaps_unbound")


def test_an_erroneous_class_leads_to_the_failure_to_link_behind_it(mishap):
    text = mishap("needy", form="text")
    assert re.findall(r"^\S.*", text, re.M) == [
        "java.lang.NoClassDefFoundError: Could not initialize class Mishaps$Needy",
        "java.lang.NoClassDefFoundError: Mishaps$Absent",
    ]


def test_the_options_that_are_given_cure_module_errors(mishap):
    options = [each for answer in mishap("modules", "--limit-modules=java.base") for each in answer["options"]]
    assert options == [
        "--add-opens java.base/java.util=ALL-UNNAMED",
        "--add-exports java.base/jdk.internal.misc=ALL-UNNAMED",
        "--add-exports java.base/sun.security.x509=ALL-UNNAMED",
        "--add-opens java.base/java.io=ALL-UNNAMED",
        "--add-exports java.base/sun.nio.cs=ALL-UNNAMED",
        "--limit-modules java.base,java.sql",
        "--add-modules java.sql",
    ]
    [cured] = mishap("modules", "--limit-modules=java.base", *" ".join(options).split())
    assert (cured["error"], mishap.outcome.stderr) == (None, "")


@pytest.mark.slow
@pytest.mark.parametrize("case", ["healthy", "logged", "threads"])
def test_watching_changes_neither_the_output_nor_the_order_of_loading(mishap, case):
    def seen(*questions):
        mishap(case, "-Xint", "-Xlog:class+load::none", questions=questions or ["threads"])
        return re.sub(r"(@|0x)[0-9a-f]+", "", repr(mishap.outcome))

    assert seen("linkage:*") == seen()
