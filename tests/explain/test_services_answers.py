"""`--explain=services` tells what each look-up searched and found, and names what it nearly found."""

import json
import struct

import pytest
from support.class_writer import ClassWriter
from support.fixtures import classes_of
from support.jars import entries_of, write_jar

from pyjava import fetch_jars
from pyjava.diagnostics.explain.services.text import draw

SERVICE = "newer.greet.spi.Greeter"
FILE = f"META-INF/services/{SERVICE}"
KIND, CURT = "voices.Voices$Kind", "voices.Voices$Curt"
CLASSES = entries_of(classes_of("explain/Lookups"))
PATH = "app.jar:api.jar:voices.jar"
MODULES = ["-p", "api.jar:voices.jar", "--add-modules", "api,voices"]
API_MODULE = ["-p", "api.jar", "--add-modules", "api"]
slow = pytest.mark.slow


def classes(prefix):
    return {name: data for name, data in CLASSES.items() if name.startswith(prefix)}


def module_info(name, requires=(), exports=(), provides=()):
    """JVMS 4.7.25."""
    file = ClassWriter("module-info", version=53)
    file.declaration = struct.pack(">4H", 0x8000, file.klass("module-info"), 0, 0)

    def named(tag, text):
        return file.entry(struct.pack(">BH", tag, file.text(text)))

    def table(rows):
        return [len(rows), *(word for row in rows for word in row)]

    providers = table([[file.klass(each.replace(".", "/"))] for each in provides])
    words = [named(19, name), 0, 0, *table([[named(19, each), 0, 0] for each in ("java.base", *requires)])]
    words += [*table([[named(20, each), 0, 0] for each in exports]), 0, 0]
    words += table([[file.klass(SERVICE.replace(".", "/")), *providers]] * bool(provides))
    attribute = file.attribute("Module", struct.pack(f">{len(words)}H", *words))
    return {"module-info.class": bytes(file)[:-2] + b"\0\1" + attribute}


def voices_module(*provides):
    return module_info("voices", requires=["api"], provides=provides)


@pytest.fixture
def look(pyjava, tmp_path):
    """look(case, files of voices.jar, ...) gives the fixture's look-ups. The rest is left in its attributes."""
    write_jar(tmp_path / "app.jar", classes("asker/Lookups"))
    write_jar(tmp_path / "api.jar", classes("newer") | module_info("api", exports=["newer/greet/spi"]))

    def run(case, files, path=PATH, options=(), question="services", status=0):
        write_jar(tmp_path / "voices.jar", classes("voices") | files)
        asked = [f"--explain={question}", "--explain-format=json", "--explain-file=answer"]
        outcome = pyjava(*asked, *options, "-cp", path, "asker.Lookups", case)
        assert outcome.status == status, outcome
        run.stdout, run.answer = outcome.stdout, json.loads((tmp_path / "answer").read_text())
        run.text = "\n".join(part.text(None).plain for part in draw(run.answer))
        assert run.answer["fault"] == any(each["fault"] for each in run.answer["look_ups"])
        return [each for each in run.answer["look_ups"] if each["service"] == SERVICE]

    return run


def states(look_up):
    return {each["class"].removeprefix("voices.Voices$"): each["state"] for each in look_up["providers"]}


def misses(look_up):
    return [(each["kind"], each["source"], each["fault"]) for each in look_up["near_misses"]]


def test_a_healthy_look_up_is_told_once_with_its_caller_and_its_files(look):
    [found] = look("often", {FILE: f"# voices\r\n\r\n{KIND} # the usual\r\n{CURT}\r\n{KIND}"})
    assert (found["fault"], found["times"], found["near_misses"]) == (False, 50, [])
    assert states(found) == {"Kind": "instantiated", "Curt": "instantiated"}
    [asker] = found["asked_at"]
    assert (asker["at"].partition(":")[0], asker["source"]) == ("asker.Lookups.main(Lookups.java", "app.jar")
    assert (found["loader"], found["is_context_loader"], found["places"]) == ("app", True, PATH.split(":"))
    assert found["files"] == [{"source": "voices.jar", "read": True, "errors": []}]
    assert {"name": "java.base", "source": "jrt:/java.base"} in found["modules"]
    assert f"{KIND}: instantiated, declared by voices.jar" in look.text


def test_providers_after_the_one_that_was_taken_are_not_reached(look, tmp_path):
    write_jar(tmp_path / "later.jar", {FILE: "voices.Absent"})
    [found] = look("needed", {FILE: f"{KIND}\n{CURT}"}, PATH + ":later.jar")
    assert states(found) == {"Kind": "instantiated", "Curt": "not reached", "voices.Absent": "not reached"}
    assert [(each["source"], each["read"]) for each in found["files"]] == [("voices.jar", True), ("later.jar", False)]
    assert not found["fault"]


def test_each_failure_is_put_down_to_its_provider_or_file(look, tmp_path):
    write_jar(tmp_path / "marked.jar", {FILE: "\ufeff" + CURT})
    names = ["voices.Absent", *(f"voices.Voices${each}" for each in ("Stranger", "Fussy", "Hoarse", "Kind"))]
    [found] = look("all", {FILE: "\n".join(names)}, PATH + ":marked.jar")
    assert look.stdout == "skipped\n" * 5 + "1\n"
    assert list(states(found).values()) == ["failed"] * 4 + ["instantiated", "not reached"]
    reasons = [" ".join(each["reasons"]) for each in found["providers"]]
    for reason, words in zip(reasons, ("not found", "not a subtype", "no-arg", "Exception: planted"), strict=False):
        assert words in reason
    assert "byte-order mark" in found["files"][1]["errors"][-1]
    assert (found["fault"], found["errors"], found["near_misses"]) == (True, [], [])


def test_files_of_a_wrong_name_or_place(look):
    misnamed = [SERVICE.lower(), SERVICE + ".txt", SERVICE.replace("ee", "e"), "Greeter", "newer.Greeter", KIND]
    misplaced = [f"META-INF/service/{SERVICE}", f"meta-inf/services/{SERVICE}", f"META-INF.services/{SERVICE}"]
    misplaced += [SERVICE, f"resources/{FILE}", "META-INF/services/newer/greet/spi/Greeter"]
    [found] = look("all", dict.fromkeys([*(f"META-INF/services/{each}" for each in misnamed), *misplaced], KIND))
    expected = [("misnamed_file", "voices.jar", True)] * 6 + [("misplaced_file", "voices.jar", True)] * 6
    assert sorted(misses(found)) == [*expected, ("undeclared", "voices.jar", False)]
    assert found["near_misses"][-1]["classes"] == [CURT, "voices.Voices$Hoarse"]
    assert f"it has {FILE}.txt, which should be named {SERVICE}" in look.text


def test_services_of_other_packages_and_an_older_mechanism(look, tmp_path):
    write_jar(tmp_path / "old.jar", {"META-INF/services/older.greet.spi.Greeter": "old.Voice"})
    write_jar(tmp_path / "other.jar", {"META-INF/services/org.shop.door.spi.Greeter": "shop.Porter"})
    write_jar(tmp_path / "binding.jar", classes("asker/impl"))
    [found] = look("all", {}, "app.jar:api.jar:old.jar:other.jar:binding.jar")
    assert misses(found) == [
        ("older_mechanism", "binding.jar", True),
        ("renamed_package", "old.jar", True),
        ("same_simple_name", "other.jar", False),
    ]
    [found] = look("all", {FILE: KIND}, PATH + ":old.jar:other.jar:binding.jar")
    assert not found["fault"]


@slow
def test_a_file_with_an_extension_beside_a_provider_is_no_fault(look):
    [found] = look("all", {FILE: KIND, FILE + ".brief": CURT})
    assert misses(found) == [("misnamed_file", "voices.jar", False)]


def test_an_undeclared_implementation_is_a_fault_only_if_the_program_fails(look):
    [found] = look("needed", {}, status=1)
    assert misses(found) == [("undeclared", "voices.jar", True)]
    assert found["near_misses"][0]["classes"] == [CURT, "voices.Voices$Hoarse", KIND]
    [found] = look("all", {})
    assert not found["fault"]


def test_a_provider_that_only_another_loader_sees(look):
    [found] = look("wrong-loader", {FILE: KIND}, "app.jar:api.jar")
    assert misses(found)[0] == ("out_of_sight", "voices.jar", True)
    assert "the loader plugins" in found["near_misses"][0]["reason"]
    both = look("both-loaders", {FILE: KIND}, "app.jar:api.jar")
    assert not any(each["fault"] or "out_of_sight" in str(each) for each in both)


def test_a_module_needs_provides(look):
    [found] = look("all", voices_module() | {FILE: KIND}, "app.jar", MODULES)
    assert (states(found), misses(found)[0]) == ({"Kind": "ignored"}, ("no_provides", "voices.jar", True))
    [found] = look("all", voices_module(KIND) | {FILE: KIND}, "app.jar", MODULES)
    assert (found["fault"], found["near_misses"]) == (False, [])
    assert [(each["module"], each["state"]) for each in found["providers"]] == [("voices", "instantiated")]


def test_the_librarys_own_look_ups_take_a_line(look):
    look("library", {})
    assert not look.answer["fault"]
    assert [each["by_the_library"] for each in look.answer["look_ups"]] == [True]
    assert "java.nio.file.spi.FileSystemProvider" in look.text
    assert len(look.text.splitlines()) <= 4


@slow
def test_provides_counts_only_in_a_resolved_module(look):
    [found] = look("all", voices_module(KIND))
    assert misses(found)[0] == ("provides_on_class_path", "voices.jar", True)
    [found] = look("all", voices_module(KIND), "app.jar", [*MODULES[:3], "api"])
    assert misses(found)[0] == ("module_not_resolved", "voices.jar", True)
    assert "--add-modules voices" in look.text


@slow
def test_a_module_needs_uses(look, tmp_path):
    write_jar(tmp_path / "app.jar", classes("asker/Lookups") | module_info("app", requires=["api"]))
    [found] = look("all", voices_module(KIND), ".", ["-p", PATH, "--add-modules", "app"], status=1)
    assert found["fault"]
    assert "module app does not declare `uses`" in found["errors"][0]


@slow
def test_layers(look):
    [found] = look("layer", voices_module(KIND), "app.jar", API_MODULE)
    assert (found["layer"], found["loader"], found["fault"]) == ("the layer of voices", None, False)
    assert states(found) == {"Kind": "instantiated"}
    assert {"java.base", "api", "voices"} <= {each["name"] for each in found["modules"]}
    [found] = look("boot-layer", voices_module(KIND), "app.jar", API_MODULE)
    assert (found["layer"], misses(found)[0]) == ("the boot layer", ("out_of_sight", "voices.jar", True))


@slow
def test_a_provider_of_another_loaders_copy_of_the_service(look):
    [found] = look("twins", {FILE: KIND}, "app.jar:api.jar")
    assert states(found) == {"Kind": "failed"}
    assert f"there are two {SERVICE}" in look.text


@slow
def test_a_loader_is_still_unloaded(look):
    [found] = look("unloaded", {FILE: KIND}, "app.jar:api.jar")
    assert look.stdout == "null\n"
    assert (states(found), found["places"][-1]) == ({"Kind": "instantiated"}, "voices.jar")


@slow
def test_a_loader_that_is_not_iterated_or_gives_only_types(look):
    [found] = look("idle", {FILE + ".txt": KIND})
    assert (found["iterated"], found["fault"]) == (False, False)
    [found] = look("types", {FILE: KIND})
    assert states(found) == {"Kind": "loaded"}


@slow
def test_a_named_service_is_searched_for_thoroughly(look):
    [found] = look("all", {FILE: KIND}, question="services:Greeter")
    assert misses(found) == [("undeclared", "voices.jar", False)]
    assert look("library", {FILE: KIND}, question="services:Greeter") == []
    assert look.answer["never_looked_up"] == [{"service": SERVICE, "source": "voices.jar", "classes": [KIND]}]


@slow
def test_watching_loads_no_class(look, pyjava):
    look("all", {FILE: f"{KIND}\nvoices.Absent"})

    def loaded(*options):
        logged = pyjava(*options, "-Xlog:class+load::none", "-cp", PATH, "asker.Lookups", "all").stdout
        return sorted(line.split()[0] for line in logged.splitlines())  # the library's threads vary the order

    assert KIND in (watched := loaded("--explain=services"))
    assert watched == loaded()


def with_jars(path, *coordinates):
    return ":".join([*path, *map(str, fetch_jars(*coordinates))])


@slow
def test_a_binding_for_slf4j_1_7_under_2_0(ask, planted):
    path = planted("LogLine", "org.slf4j:slf4j-api:2.0.13")
    [answer] = ask("services", "-cp", with_jars(path, "org.slf4j:slf4j-simple:1.7.36"), "LogLine", status=0)
    found = answer["look_ups"][0]
    assert (found["service"], found["fault"]) == ("org.slf4j.spi.SLF4JServiceProvider", True)
    assert found["asked_at"][1]["at"] == "LogLine.main(LogLine.java:5)"
    [miss] = found["near_misses"]
    assert (miss["kind"], miss["version"]) == ("older_mechanism", "1.7.36")
    assert "org.slf4j.impl.StaticLoggerBinder in" in ask.text

    [answer] = ask("services", "-cp", with_jars(path, "org.slf4j:slf4j-simple:2.0.13"), "LogLine", status=0)
    assert not answer["fault"]
    assert not any(each["near_misses"] for each in answer["look_ups"])
    assert "org.slf4j.simple.SimpleServiceProvider: instantiated" in ask.text


@slow
@pytest.mark.parametrize(
    ("jar", "provider"),
    [
        ("org.apache.johnzon:johnzon-core:1.2.21", "org.apache.johnzon.core.JsonProviderImpl"),
        ("org.glassfish:javax.json:1.1.4", "org.glassfish.json.JsonProviderImpl"),  # which has no provider file
    ],
)
def test_a_javax_provider_under_jakarta(ask, planted, jar, provider):
    path = planted("BuildJson", "jakarta.json:jakarta.json-api:2.1.3")
    [answer] = ask("services", "-cp", with_jars(path, jar), "BuildJson", status=0)
    found = answer["look_ups"][0]
    assert (found["service"], found["fault"]) == ("jakarta.json.spi.JsonProvider", True)
    [miss] = found["near_misses"]
    assert (miss["kind"], miss["classes"]) == ("renamed_package", [provider])
    assert "javax.json.spi.JsonProvider" in ask.text

    [answer] = ask("services", "-cp", with_jars(path, "org.eclipse.parsson:parsson:1.1.7"), "BuildJson", status=0)
    assert not answer["fault"]
    assert not any(each["near_misses"] for each in answer["look_ups"])
