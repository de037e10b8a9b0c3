"""`--dependency`, from a local repository that is set to be offline."""

import pytest
from support.fixtures import classes_of
from support.jars import entries_of, write_jar
from support.launch import ROOT, full_jdk

JDK = full_jdk()
SHOW = classes_of("launcher/Show")
POM = "<project><groupId>test</groupId><artifactId>{}</artifactId><version>1</version>{}</project>"
NEEDS_BASE = (
    "<dependencies><dependency><groupId>test</groupId><artifactId>base</artifactId><version>1</version>"
    "</dependency></dependencies>"
)


@pytest.fixture
def jars(tmp_path):
    contents = {"show": entries_of(SHOW), "base": {}, "modular": entries_of(classes_of("launcher/Modular"))}
    paths = {name: tmp_path / f".m2/repository/test/{name}/1/{name}-1.jar" for name in contents}
    for name, path in paths.items():
        write_jar(path, contents[name])
        path.with_suffix(".pom").write_text(POM.format(name, NEEDS_BASE if name == "show" else ""))
    (tmp_path / ".m2/settings.xml").write_text("<settings><offline>true</offline></settings>")
    return paths


@pytest.fixture
def run(pyjava, jars, tmp_path):
    return lambda *args: pyjava(*args, env={"HOME": tmp_path})


def test_the_jars_follow_the_class_path(run, jars):
    outcome = run("--dependency", "test:show:1", "-cp", "mine", "--dependency=test:modular:1", "Show")
    first, *others = outcome.stdout.removeprefix("java.class.path [").removesuffix("]\n").split(":")
    assert (first, sorted(others), outcome.stderr) == ("mine", sorted(map(str, jars.values())), "")


def test_they_follow_a_main_jar(run, jars, tmp_path):
    write_jar(tmp_path / "app.jar", {}, "Main-Class: Show\n")
    outcome = run("--dependency", "test:show:1", "-jar", "app.jar")
    assert outcome == (f"java.class.path [app.jar:{jars['show']}:{jars['base']}]\n", "", 0)


@pytest.mark.slow
def test_for_a_module_they_follow_the_module_path(run, tmp_path):
    (tmp_path / "mine").mkdir()
    stdout, stderr, _ = run("--dependency", "test:modular:1", "-p", "mine", "-m", "app/app.Modular")
    assert (stdout.startswith("module app "), stderr) == (True, "")


@pytest.mark.slow
@pytest.mark.skipif(not JDK, reason="needs a full JDK")
def test_a_source_file_compiles_against_them(run, jars, tmp_path):
    (tmp_path / "Use.java").write_text("class Use { public static void main(String[] args) { Show.main(args); } }")
    outcome = run("--java-home", JDK, "--dependency", "test:show:1", "Use.java")
    assert outcome == (f"java.class.path [.:{jars['show']}:{jars['base']}]\n", "", 0)


@pytest.mark.slow
def test_the_check_of_the_class_path_sees_them(run):
    options = ("--explain=class-path", "-cp", ROOT / "fixtures/launcher/Greeting.built/classes")
    assert run(*options).status == 0
    clash = run(*options, "--dependency", "test:modular:1")
    assert ("app.Greeting" in clash.stderr, clash.status) == (True, 1)


@pytest.mark.parametrize("options", ["--dependency test:absent:1 Show", "--dependency test:show:1 --make-java-home h"])
def test_a_refusal_is_one_line(run, options):
    stdout, stderr, status = run(*options.split())
    assert (stdout, stderr[:7], stderr.count("\n"), status) == ("", "Error: ", 1, 1)
