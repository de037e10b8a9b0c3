"""Both forms are quiet about healthy class paths from Maven Central, and put a planted conflict first."""

import json
from pathlib import Path

import pytest
from support.reaches import answer_of

from pyjava import fetch_jars
from pyjava.diagnostics.explain.class_path import check, check_reachable

pytestmark = pytest.mark.slow

APPLICATIONS = {
    "StoreNote": ["org.hibernate.orm:hibernate-core:6.5.2.Final", "com.h2database:h2:2.2.224"],
    "ServeJson": ["io.vertx:vertx-web:4.5.8"],
}
# An old release, the jar that needs a later one, and the method that the program dies of.
CONFLICTS = {
    "StoreNote": ("net.bytebuddy:byte-buddy:1.9.16", "hibernate-core-6.5.2.Final.jar", "takesNoArguments("),
    "ServeJson": ("com.fasterxml.jackson.core:jackson-core:2.9.10", "vertx-core-4.5.8.jar", "JsonFactory.builder("),
}


@pytest.mark.parametrize("program", APPLICATIONS)
def test_a_healthy_application_has_a_short_report_and_no_fault(program, planted):
    path = ":".join(planted(program, *APPLICATIONS[program]))
    whole, reachable = answer_of(check, path), answer_of(check_reachable, path, program)
    assert (whole["fault"], whole["conflicts"]) == (False, [])
    assert len(whole["places"]) > 5
    assert len(repr(whole).splitlines()) <= 12
    assert (reachable["fault"], reachable.status) == (False, 0)
    assert len(repr(reachable).splitlines()) <= 6
    assert reachable["methods"] > 10_000


@pytest.mark.parametrize("program", CONFLICTS)
def test_a_version_conflict_comes_first(program, planted, hotspot):
    coordinates, user, method = CONFLICTS[program]
    old, artifact = fetch_jars(coordinates)[0], coordinates.split(":")[1]
    path = ":".join(str(old) if f"/{artifact}/" in each else each for each in planted(program, *APPLICATIONS[program]))
    errors = [each for each in hotspot("-cp", path, program).stderr.splitlines() if "NoSuchMethodError" in each]
    assert method in errors[0]

    heading, *members = repr(whole := answer_of(check, path)).splitlines()
    assert (whole["fault"], heading) == (True, f"{user} needs what {old.name} does not have")
    assert any(method in each for each in members[:5])

    reachable = answer_of(check_reachable, path, program)
    assert (reachable["faults"][0]["user_source"], reachable["faults"][0]["supplier"]) == (user, old.name)
    assert any(method in each for each in repr(reachable).splitlines())


def test_jars_that_disagree_in_classes_that_nothing_uses_are_no_fault(planted):
    """Spring's support for Hibernate 5 is in the same jar as that for JPA."""
    path = planted("StoreNote", *APPLICATIONS["StoreNote"], "org.springframework:spring-orm:6.1.9")
    answer = answer_of(check, ":".join(path))
    assert (answer["fault"], answer["conflicts"][0]["user"]) == (False, "spring-orm-6.1.9.jar")


def test_a_released_program_has_optional_features_too():
    answer = answer_of(check_reachable, ":".join(map(str, fetch_jars("org.testng:testng:7.10.2"))), "org.testng.TestNG")
    assert not answer["fault"]
    assert {each["absent_package"] for each in answer["doubtful"]} == {"org.yaml.snakeyaml"}


def test_a_dependency_that_was_left_out(planted, pyjava):
    path = planted("WriteJson", "com.fasterxml.jackson.core:jackson-databind:2.17.2")
    path = ":".join(each for each in path if not Path(each).name.startswith("jackson-annotations"))
    outcome = pyjava("--explain=class-path", "--explain=reachable", "--explain-format=json", "-cp", path, "WriteJson")
    whole, reachable = map(json.loads, outcome.stderr.splitlines())
    assert (outcome.status, whole["fault"], reachable["fault"]) == (1, True, True)
    assert whole["absent_packages"][0]["packages"][0]["package"] == "com.fasterxml.jackson.annotation"
    assert reachable["faults"][0]["absent_package"] == "com.fasterxml.jackson.annotation"
