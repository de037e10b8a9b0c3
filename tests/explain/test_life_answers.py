import json
import re
import secrets
import shutil

import pytest
from support.conflict import write_conflicting_jars
from support.fixtures import FIXTURES, classes_of
from support.jars import entries_of, write_jar
from support.launch import PYJAVA, launch
from support.machine_code import OPTIMISED, only

from pyjava import fetch_jars
from pyjava.diagnostics.explain.life.text import draw

LIVES = classes_of("explain/Lives")
AS_JSON = ("--explain-format=json", "--explain-file=answer")


class Told(dict):
    """An answer, with its text, and its lives by the last part of each name."""

    def __init__(self, path):
        super().__init__(json.loads(path.read_text()))
        self.text = "\n".join(part.text(None).plain for part in draw(self))
        self.lives = {re.split(r"(?<!\$)\$(?!\$)|\.", each["class"])[-1]: each for each in self["lives"]}

    def steps(self, name, kind=None):
        return [each for each in self.lives[name]["steps"] if kind in (None, each["step"])]

    def step(self, name, kind):
        [step] = self.steps(name, kind)
        return step

    def failures(self, name):
        failed = [each for each in self.steps(name) if each["outcome"] == "failed"]
        return [(each["section"], each["error"]["message"].partition(":")[0]) for each in failed]


@pytest.fixture
def tell(pyjava, tmp_path):
    def run(names, *arguments, status=0):
        outcome = pyjava(f"--explain=life:{names}", *AS_JSON, *arguments)
        assert outcome.status == status, outcome.stderr
        return Told(tmp_path / "answer")

    return run


def line_of(text, method):
    source = (FIXTURES / "explain/Lives.java").read_text()
    return f"{method}(Lives.java:{source[: source.index(text)].count(chr(10)) + 1})"


def values_in(step):
    return {each["name"]: each["value"] for each in step["statics"]}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """A first and a second run of classes that no cache has seen."""
    folder = tmp_path_factory.mktemp("lives")
    subject = shutil.copytree(LIVES, folder / "classes") / "Lives$Subject.class"
    subject.write_bytes(subject.read_bytes().replace(b"LocalVariableTable", secrets.token_hex(9).encode()))
    told = []
    for _ in range(2):
        asked = "--explain=life:Lives$*,java.lang.Integer,java.lang.ClassLoader,Lives.Subject"
        assert launch(PYJAVA, asked, *AS_JSON, "-cp", "classes", "Lives", "plain", cwd=folder).status == 0
        told.append(Told(folder / "answer"))
    return told


@pytest.fixture
def cold(runs):
    return runs[0]


def test_the_steps_come_in_order_with_their_sections(cold):
    assert [(each["step"], each["section"]) for each in cold.steps("Subject") if each["step"] != "resolution"] == [
        ("request", "JVMS 5.3.2"),
        ("format", "JVMS 4.8"),
        ("derivation", "JVMS 5.3.5"),
        ("structure", "JVMS 5.3.5"),
        ("bytecode", "JVMS 4.10.1"),
        ("preparation", "JVMS 5.4.2"),
        ("references", "JVMS 5.4.3"),
        ("trigger", "JVMS 5.5"),
        ("initialisation", "JVMS 5.5"),
    ]
    assert {each["outcome"] for each in cold.steps("Subject")} == {"done"}
    assert re.findall(r"verify (\d)", cold.text.partition("Lives$Subject in app")[2])[:4] == list("1234")
    assert not cold["fault"]
    assert not any(each["failed"] for each in cold["lives"])


def test_who_asked_and_which_loaders(cold):
    request = cold.step("Subject", "request")
    assert request["text"] == "a reference to it was resolved"
    assert (request["at"], request["thread"]) == ([line_of("new Subject()", "Lives.main")], "main")
    assert request["loaders_asked"] == ["app", "platform", "bootstrap"]
    assert cold.step("Base", "request")["text"].startswith("it is a supertype of Lives$Subject")
    assert cold.step("Failure", "request")["text"] == "the verifier needed it for Lives$Subject"
    assert cold.step("Subject", "bytecode")["loaded"] == ["Lives$Failure"]
    assert cold.step("Unused", "request")["text"] == "reflection asked for it"
    assert cold.lives["Unused"]["state"] == cold.lives["Failure"]["state"] == "loaded"


def test_statics_after_preparation_and_after_initialisation(cold):
    prepared = cold.step("Subject", "preparation")
    constants = {"LIMIT": "42", "GREETING": '"hello"', "RATIO": "0.1"}
    nulls = dict.fromkeys(("numbers", "colour", "boxed", "untouched"), "null")
    assert values_in(prepared) == {**constants, "isReady": "false", "letter": r"'\u0000'", **nulls}
    assert [each["name"] for each in prepared["statics"] if each["is_constant"]] == list(constants)
    assert values_in(cold.step("Subject", "initialisation")) == {
        **constants,
        "isReady": "true",
        "letter": "'x'",
        "numbers": "long[6] {1, 2, 3, 4, 5, ...}",
        "colour": "Lives$Colour.RED",
        "boxed": "java.lang.Integer 7",
        "untouched": "null",
    }


def test_the_triggers(cold):
    triggers = {name: cold.step(name, "trigger")["trigger"] for name in ("Subject", "Base", "Named", "Colour")}
    assert triggers == {"Subject": "new", "Base": "subclass", "Named": "implementing class", "Colour": "getstatic"}
    assert cold.step("Colour", "trigger")["at"] == [line_of("= Colour.RED", "Lives$Subject.<clinit>")]


def test_each_reference_is_told_once_with_what_it_led_to(cold):
    steps = cold.steps("Subject", "resolution")
    assert len({each["index"] for each in steps}) == len(steps)
    found = {each["reference"]: (each["section"][5:], each.get("resolved_to", {}).get("class")) for each in steps}
    assert (
        found.items()
        >= {
            "Lives$Colour": ("5.4.3.1", "Lives$Colour"),
            "int Lives$Subject.inherited": ("5.4.3.2", "Lives$Base"),
            "java.lang.String Lives$Subject.name()": ("5.4.3.3", "Lives$Named"),
            "int java.util.function.IntSupplier.getAsInt()": ("5.4.3.4", "java.util.function.IntSupplier"),
        }.items()
    )
    assert "Lives$Failure" not in found  # its instruction never ran
    [inherited] = [each for each in steps if each["reference"].endswith(".inherited")]
    assert inherited["at"] == [line_of("own += inherited", "Lives$Subject.work")]


def test_differences_from_hotspot_are_told_at_their_steps(cold):
    sites = [each for each in cold.steps("Subject", "resolution") if each["kind"] == "call site"]
    assert [(each["section"], each["linked_by"], each["bootstrap_method"]) for each in sites] == [
        ("JVMS 5.4.3.6", "the VM", "java.lang.invoke.LambdaMetafactory.metafactory"),
        ("JVMS 5.4.3.6", "the VM", "java.lang.invoke.StringConcatFactory.makeConcatWithConstants"),
    ]
    assert all("HotSpot runs the bootstrap method" in each["unlike_hotspot"] for each in sites)
    [made] = [each for each in cold["lives"] if each["class"] == sites[0]["resolved_to"]["class"]]
    assert "pyjava made this class itself" in made["differences"][0]
    assert "Object's empty constructor" in cold.step("Base", "references")["unlike_hotspot"]
    assert "unlike_hotspot" not in cold.step("Subject", "references")
    assert "pyjava has intrinsics for" in cold.lives["Integer"]["differences"][0]
    assert {cold.step("Integer", each)["outcome"] for each in ("format", "structure", "bytecode")} == {"skipped"}
    assert cold.step("Integer", "request")["section"] == "JVMS 5.3.1"


def test_watching_start_up_loads_no_class(cold):
    assert cold.step("ClassLoader", "request")["text"] != "the VM or the launcher needed it"


def test_a_name_that_no_class_has(cold):
    [absent] = cold["never_loaded"]
    assert absent == {"names": "Lives.Subject", "failed": False, "requests": [], "similar": ["Lives$Subject"]}


def test_a_warm_run_tells_the_same_but_for_the_cached_verdicts(runs):
    def story(told):
        steps = [
            {**each, "outcome": "", "text": each["text"].split(" (the cache's")[0]} for each in told.steps("Subject")
        ]
        return re.sub(r"/0x\w+", "", json.dumps(steps))

    assert story(runs[1]) == story(runs[0])
    assert [each["step"] for each in runs[1].steps("Subject") if each["outcome"] != "done"] == ["format", "bytecode"]
    assert "the cache's verdict" in runs[1].step("Subject", "bytecode")["text"]


def resolutions_in_hot(told):
    return [(each["reference"], each["at"], "is_intrinsic" in each) for each in told.steps("Hot", "resolution")]


def test_machine_code_resolves_nothing_early_and_leaves_nothing_out(tell, counting, tmp_path):
    program = ("-cp", LIVES, "Lives", "hot")
    expected = resolutions_in_hot(tell("Lives$Hot", "-Xint", *program))
    assert expected[-2][::2] == ("java.lang.String java.lang.Integer.toString(int)", True)
    launch(
        counting.command,
        "--explain=life:Lives$Hot",
        *AS_JSON,
        *OPTIMISED,
        *program,
        cwd=tmp_path,
        env=only("Lives$Hot"),
    )
    assert counting.exits("Lives$Hot.turn") > 1000
    assert resolutions_in_hot(Told(tmp_path / "answer")) == expected


@pytest.mark.slow
def test_cached_machine_code_hides_no_reference(tell, counting, tmp_path, monkeypatch):
    monkeypatch.setenv("PYJAVA_CACHE", str(tmp_path / "cache"))
    program = ("-cp", LIVES, "Lives", "hot")
    expected = resolutions_in_hot(tell("Lives$Hot", *program))
    for options in (["--precompile"], []):
        assert launch(counting.command, *options, *program, cwd=tmp_path, env=only("Lives")).status == 0
    assert counting.exits("baseline Lives$Hot.turn")
    assert resolutions_in_hot(tell("Lives$Hot", *program)) == expected


def test_a_failed_initialiser_that_the_program_survives(tell):
    told = tell("Lives$Broken*", "-cp", LIVES, "Lives", "broken")
    failed = told.step("Broken", "initialisation")
    assert failed["error"]["message"] == 'java.lang.NumberFormatException: For input string: "eighty"'
    assert failed["error"]["thrown_at"][-1] == line_of("eighty", "Lives$Broken.<clinit>")
    assert values_in(failed) == {"before": "1", "port": "0", "after": "0"}
    assert told.step("BrokenChild", "initialisation")["text"].startswith("a supertype could not be initialised")
    assert told.step("BrokenChild", "later use")["times"] == 2
    assert [(each["state"], each["failed"]) for each in told["lives"]] == [("erroneous", True)] * 2
    assert not told["fault"]


def test_a_static_that_is_read_before_its_initialiser_has_set_it(tell):
    told = tell("Lives$Egg,Lives$Hen", "-cp", LIVES, "Lives", "cycle")
    early = [each["read_early"] for name in ("Egg", "Hen") for each in told.steps(name) if "read_early" in each]
    assert early == [{"field": "Lives$Hen.eggs", "value": "0"}]
    assert (
        line_of("Hen.eggs + 1", "Lives$Egg.<clinit>")
        in told.text.splitlines()[told.text.splitlines().index("Lives$Egg in app: initialised") + 1]
    )


def test_unloading_after_requests_that_found_nothing(tell):
    told = tell("Lives$Plugin,Lives$Absent,Lives$Unused", "-cp", LIVES, "Lives", "plugin")
    assert told.lives["Plugin"]["defined_by"].startswith("plugins @")
    assert (told.lives["Plugin"]["state"], told.steps("Plugin")[-1]["section"]) == ("unloaded", "JLS 12.7")
    [absent] = told["never_loaded"]
    assert absent["requests"][0]["loaders_asked"] == [told.lives["Plugin"]["defined_by"], "bootstrap"]
    assert not absent["failed"]
    assert told.step("Unused", "request")["loaders_asked"] == ["app", "platform", "bootstrap"]


def test_only_the_class_whose_native_is_unbound_has_failed(tell):
    told = tell("Lives*,jdk.internal.loader.*", "-cp", LIVES, "Lives", "native", status=1)
    assert [each["class"] for each in told["lives"] if each["failed"]] == ["Lives$Unbound"]
    assert told.failures("Unbound") == [("JVMS 6.5", "java.lang.UnsatisfiedLinkError")]


@pytest.mark.parametrize(
    ("use", "section", "error"),
    [
        ("method", "5.4.3.3", "NoSuchMethodError"),
        ("missing", "5.4.3.1", "NoClassDefFoundError"),
        ("static", "6.5", "IncompatibleClassChangeError"),
        pytest.param("field", "5.4.3.2", "NoSuchFieldError", marks=pytest.mark.slow),
        pytest.param("access", "5.4.3.3", "IllegalAccessError", marks=pytest.mark.slow),
        pytest.param("abstract", "5.4.3.4", "NoSuchMethodError", marks=pytest.mark.slow),
        pytest.param("reference", "5.4.3.6", "NoSuchMethodError", marks=pytest.mark.slow),
    ],
)
def test_a_reference_that_fails(tell, tmp_path, use, section, error):
    write_conflicting_jars(tmp_path)
    told = tell("Conflict,Farewell", "-cp", "app.jar:old.jar", "Conflict", use, status=1)
    assert told["fault"]
    assert told.failures("Conflict")[-1] == (f"JVMS {section}", f"java.lang.{error}")
    assert len(told.failures("Conflict")) == 1 or told.steps("Conflict")[-1]["linked_by"] == "the bootstrap method"
    assert told["never_loaded"][0]["failed"] == (use == "missing")


@pytest.mark.parametrize(
    ("before", "after", "state", "failure"),
    [
        (b"\xca\xfe\xba\xbe", b"\xca\xfe\xba\xba", "not defined", ("JVMS 4.8", "java.lang.ClassFormatError")),
        (
            b"\0\x0aLives$Base",
            b"\0\x0cLives$Colour",
            "not defined",
            ("JVMS 5.3.5", "java.lang.IncompatibleClassChangeError"),
        ),
        (b"\0\x04(I)I", b"\0\x04(I)J", "loaded", ("JVMS 4.10.1", "java.lang.VerifyError")),
    ],
    ids=["format", "structure", "bytecode"],
)
def test_a_stage_of_verification_that_fails(tell, tmp_path, before, after, state, failure):
    subject = shutil.copytree(LIVES, tmp_path / "classes") / "Lives$Subject.class"
    subject.write_bytes(subject.read_bytes().replace(before, after))
    told = tell("Lives$Subject", "-cp", "classes", "Lives", "plain", status=1)
    assert (told["fault"], told.lives["Subject"]["state"], told.failures("Subject")) == (True, state, [failure])


@pytest.mark.slow
def test_an_error_belongs_to_the_class_whose_instruction_failed(tell):
    told = tell("*", "-cp", classes_of("linking/ForeignReceivers"), "ForeignReceivers")
    assert {each["class"].partition("$$")[0] for each in told["lives"] if each["failed"]} == {"Shape"}
    assert {section for section, _ in told.failures("Shape")} == {"JVMS 6.5"}
    assert not told["fault"]


@pytest.mark.slow
def test_references_resolve_anew_after_a_redefinition(tell, tmp_path):
    manifest = b"Premain-Class: Redefinition\nCan-Redefine-Classes: true\nCan-Retransform-Classes: true\n"
    write_jar(
        tmp_path / "agent.jar", {"META-INF/MANIFEST.MF": manifest, **entries_of(classes_of("agents/Redefinition"))}
    )
    told = tell("Redefinition$Target", "-javaagent:agent.jar", "Redefinition")
    kinds = [each["step"] for each in told.steps("Target")]
    assert "resolution" in kinds[kinds.index("redefinition") :]


@pytest.mark.slow
def test_a_version_conflict_in_jackson(planted, tell):
    path = planted("WriteJson", "com.fasterxml.jackson.core:jackson-databind:2.17.2")
    healthy = tell("com.fasterxml.*", "-cp", ":".join(path), "WriteJson")
    assert not healthy["fault"]
    assert len(healthy["lives"]) > 100
    assert not any(each["failed"] for each in healthy["lives"])

    [old] = fetch_jars("com.fasterxml.jackson.core:jackson-core:2.12.7")
    told = tell("com.fasterxml.*", "-cp", ":".join([str(old), *path]), "WriteJson", status=1)
    assert told["fault"]
    assert [each["class"] for each in told["lives"] if each["failed"]] == [
        "com.fasterxml.jackson.databind.ObjectMapper"
    ]
    assert told.failures("ObjectMapper") == [("JVMS 5.4.3.3", "java.lang.NoSuchMethodError")]
    steps = {each["reference"]: each for each in told.steps("ObjectMapper", "resolution")}
    recycler = "com.fasterxml.jackson.core.util.BufferRecycler"
    assert steps[f"void {recycler}.releaseToPool()"]["outcome"] == "failed"
    assert steps[recycler]["resolved_to"]["source"].endswith("jackson-core-2.12.7.jar")


@pytest.mark.slow
def test_a_setting_that_commons_lang_reads_too_early(planted, tell):
    path = ":".join(planted("EarlySetting", "org.apache.commons:commons-lang3:3.17.0"))
    for arguments, value, place in [
        (["check"], '"nobody"', "isSupported(EarlySetting.java:6)"),
        ([], '"service"', "main(EarlySetting.java:12)"),
    ]:
        told = tell("SystemUtils", "-Duser.name=nobody", "-cp", path, "EarlySetting", *arguments)
        assert values_in(told.step("SystemUtils", "initialisation"))["USER_NAME"] == value
        assert told.step("SystemUtils", "trigger")["at"] == [f"EarlySetting.{place}"]
        assert not told["fault"]
