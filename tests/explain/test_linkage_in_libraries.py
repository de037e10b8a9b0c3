"""`--explain=linkage` names causes that are planted in libraries from Maven Central."""

import json
import shutil
from pathlib import Path
from zipfile import ZipFile

import pytest
from support.jars import entries_of, write_jar

from pyjava import fetch_jars

pytestmark = pytest.mark.slow

GSON = "com.google.code.gson:gson:2.10.1"
HEALTHY = (None, False)


def jar_of(coordinates):
    return str(fetch_jars(coordinates)[0])


def verdicts(answers):
    return [(each["error"], each["fault"]) for each in answers]


def test_an_old_jackson_core_under_a_program_that_hides_the_error(ask, planted):
    path = planted("WriteJson", "com.fasterxml.jackson.core:jackson-databind:2.17.2")
    assert verdicts(ask("linkage", "-cp", ":".join(path), "WriteJson", status=0)) == [HEALTHY]
    old = jar_of("com.fasterxml.jackson.core:jackson-core:2.12.7")
    [answer] = ask("linkage", "-cp", ":".join([old, *path]), "WriteJson", status=1)
    assert (answer["outcome"], answer["fault"], answer["supplier_version"]) == ("possible cause", True, "2.12.7")
    assert [each["at"] for each in answer["caught_by"]] == ["WriteJson.run(WriteJson.java:10)"]
    assert ask.text.startswith("Possible cause: java.lang.NoSuchMethodError")


def test_gson_reflects_into_the_library(ask, planted):
    path = ":".join(planted("WriteDate", GSON))
    [answer] = ask("linkage", "-cp", path, "WriteDate", status=1)
    assert answer["options"] == ["--add-opens java.base/java.time=ALL-UNNAMED"]
    assert answer["options"][0] in ask.text
    assert verdicts(ask("linkage", *answer["options"][0].split(), "-cp", path, "WriteDate", status=0)) == [HEALTHY]


def test_gson_as_a_module_is_cured_an_option_at_a_time(ask, planted):
    classes, gson = planted("WriteDate", GSON)
    line = ["-p", gson, "-cp", classes, "WriteDate"]
    for option in ("--add-modules com.google.gson", "--add-opens java.base/java.time=com.google.gson"):
        [answer] = ask("linkage", *line, status=1)
        assert answer["options"] == [option]
        line[:0] = option.split()
    assert verdicts(ask("linkage", *line, status=0)) == [HEALTHY]


def test_a_plugin_with_its_own_slf4j(ask, planted):
    classes, new = planted("LoggingPlugin", "org.slf4j:slf4j-api:2.0.13")
    line = ["-cp", f"{classes}:{new}", "LoggingPlugin", classes]
    assert verdicts(ask("linkage:*", *line, status=0)) == [HEALTHY]
    [answer] = ask("linkage", *line, jar_of("org.slf4j:slf4j-api:1.7.36"), status=1)
    sides = [(each["class"], each["seen_by"].split()[0], each["version"]) for each in answer["definitions"]]
    assert sides == [("org.slf4j.Logger", "plugins", "1.7.36"), ("org.slf4j.Logger", "app", "2.0.13")]


def test_an_old_guava_in_a_spring_boot_jar_that_logs_and_exits(pyjava, planted, tmp_path):
    classes, *jars = planted(
        "GuavaBean", "org.springframework.boot:spring-boot:3.3.2", "com.google.guava:guava:32.1.3-jre"
    )
    shutil.unpack_archive(jar_of("org.springframework.boot:spring-boot-loader:3.3.2"), tmp_path / "loader", "zip")
    manifest = "Main-Class: org.springframework.boot.loader.launch.JarLauncher\nStart-Class: GuavaBean\n"

    def run(libraries, *arguments):
        entries = entries_of(tmp_path / "loader") | entries_of(Path(classes), "BOOT-INF/classes/")
        del entries["META-INF/MANIFEST.MF"]
        write_jar(tmp_path / "boot.jar", {"BOOT-INF/classes/": b"", **entries}, manifest)
        with ZipFile(tmp_path / "boot.jar", "a") as jar:  # nested jars are stored as they are
            for each in libraries:
                jar.write(each, f"BOOT-INF/lib/{Path(each).name}")
        options = ["--explain=linkage", "--explain-format=json", "--explain-file=answers"]
        status = pyjava(*options, "-jar", "boot.jar", *arguments).status
        return status, list(map(json.loads, (tmp_path / "answers").read_text().splitlines()))

    status, [answer] = run(jars, "and then fail for another reason")
    assert (status, answer["error"], answer["fault"]) == (3, *HEALTHY)
    status, [answer] = run([jar_of("com.google.guava:guava:20.0"), *(each for each in jars if "/guava-" not in each)])
    assert (status, answer["outcome"], answer["missing"]) == (2, "possible cause", "com.google.common.graph.Traverser")
    [holder] = answer["rest_of_package"]
    assert (holder["source"], holder["version"]) == ("boot.jar!BOOT-INF/lib/guava-20.0.jar", "20.0")
    assert answer["caught_by"][-1]["at"] == "GuavaBean.main(GuavaBean.java:16)"
