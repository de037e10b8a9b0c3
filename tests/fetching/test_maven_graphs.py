"""Which jars coordinates lead to, and in which order. The check `maven-class-paths` compares real graphs with Maven."""

import platform

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.maven_repository import dependencies, dependency, fetched, managing, parent, refusal, tags

from pyjava.fetching.errors import FetchError
from pyjava.fetching.maven.artifacts import Artifact


def publish_all(remote, names):
    for each in names.split():
        remote.publish(each)


def test_the_nearest_version_wins_and_each_jar_is_followed_by_what_it_needs(remote):
    publish_all(remote, "near:1 tie:1")
    remote.publish("middle:1", "near:2")
    remote.publish("a:1", "middle:1", "tie:1")
    remote.publish("b:1", "near:1", "tie:2")
    assert fetched("a:1", "b:1") == ["a-1", "middle-1", "tie-1", "b-1", "near-1"]


def test_the_last_version_named_counts(remote):
    publish_all(remote, "a:1 a:2 b:1")
    assert fetched("a:2", "b:1", "a:1") == ["a-1", "b-1"]


def test_only_what_runs_is_fetched(remote):
    remote.publish("runtime:1")
    scoped = (dependency(f"{each}:1", scope=each) for each in ("test", "provided", "system", "runtime"))
    remote.publish("a:1", *scoped, dependency("extra:1", optional="true"))
    assert fetched("a:1") == ["a-1", "runtime-1"]


def test_an_exclusion_holds_for_its_whole_branch_and_no_other(remote):
    remote.publish("unwanted:2")
    remote.publish("deep:1", "unwanted:1")
    remote.publish("b:1", "deep:1")
    remote.publish("bare:1", "absent:1")
    remote.publish("far:1", "unwanted:2")
    remote.publish("c:1", "far:1")
    remote.publish("a:1", dependency("b:1", ["unwanted"]), dependency("bare:1", ["*", ""]), "c:1")
    assert fetched("a:1") == ["a-1", "b-1", "deep-1", "bare-1", "c-1", "far-1", "unwanted-2"]


def test_parents_and_boms_manage_versions_scopes_and_exclusions(remote):
    publish_all(remote, "inherited:1 x:2 y:1")
    remote.publish("z:1", "absent:1")
    remote.publish("first:1", xml=managing("x:9", "y:1", dependency("t:1", scope="test")), jars=())
    remote.publish("second:1", xml=managing("y:9", dependency("z:1", ["absent"])), jars=())
    imports = [dependency(f"{each}:1", type="pom", scope="import") for each in ("first", "second")]
    remote.publish("p:1", "inherited:1", xml=managing(*imports, "x:${x}") + tags(properties=tags(x="9")), jars=())
    remote.publish("a:1", "x", "y", "z", "t", xml=parent("p") + tags(properties=tags(x="2")))
    assert fetched("a:1") == ["a-1", "x-2", "y-1", "z-1", "inherited-1"]


def test_a_library_does_not_manage_the_dependencies_of_its_dependencies(remote):
    remote.publish("c:1")
    remote.publish("b:1", "c:1")
    remote.publish("a:1", "b:1", xml=managing("c:2"))
    assert fetched("a:1") == ["a-1", "b-1", "c-1"]


def test_a_named_bom_manages_everything(remote):
    remote.publish("b:2")
    remote.publish("a:3", "b:1")
    remote.publish("bom:1", xml=managing("a:3", "b:2"), jars=())
    assert fetched("a", "bom:1") == ["a-3", "b-2"]


@pytest.mark.parametrize(
    ("reference", "version"),
    [
        ("${project.version}", "1"),
        ("${pom.version}", "1"),
        ("${version}", "1"),
        ("${project.parent.version}", "7"),
        ("${parent.version}", "7"),
        ("${both}", "4.4"),
    ],
)
def test_properties(remote, reference, version):
    remote.publish(f"b:{version}")
    properties = tags(both="${left}.${right}", left="${base}", right="${base}", base="4", where="test", own="${own}")
    remote.publish("p:7", xml=tags(properties=properties), jars=())
    remote.publish("a:1", f"b:{reference}", dependency("absent:1", scope="${where}"), xml=parent("p", "7"))
    assert fetched("a:1") == ["a-1", f"b-{version}"]


def test_classifiers_and_types(remote):
    remote.publish("b:1", jars=("", "-linux", "-tests"))
    remote.publish("c:1", jars=("-tests",))
    remote.publish("d:1")
    remote.publish("list:1", "d:1", jars=())
    kinds = dependency("b:1", classifier="linux"), dependency("b:1", type="test-jar"), dependency("b:1", type="zip")
    remote.publish("a:1", "b:1", *kinds, dependency("c:1", classifier="tests"), dependency("list:1", type="pom"))
    assert fetched("a:1") == ["a-1", "b-1", "b-1-linux", "b-1-tests", "c-1-tests", "d-1"]
    assert fetched("b:1:linux", "list:1::pom") == ["b-1-linux", "d-1"]


def test_a_named_pom_gives_a_jar_only_if_it_has_one(remote):
    remote.publish("both:1", xml=tags(packaging="pom"))
    remote.publish("list:1", "both:1", jars=())
    assert fetched("both:1") == fetched("list:1") == ["both-1"]
    remote.requests.clear()
    assert (fetched("list:1"), remote.requests) == (["both-1"], [])


def test_a_relocated_artifact_competes_under_both_names(remote):
    remote.publish("new:1")
    remote.publish("old:1", xml=tags(distributionManagement=tags(relocation=tags(artifactId="new"))), jars=())
    remote.publish("a:1", "new:2", "old:0")
    remote.publish("b:1", dependency("old:1", ["x"]))
    remote.publish("c:1", dependency("b:1", ["new"]))
    assert fetched("old:1", "a:1") == ["new-1", "a-1"]
    assert fetched("c:1") == ["c-1", "b-1"]


@pytest.mark.parametrize(
    ("wanted", "chosen"),
    [("[1,2)", "1.10"), ("[1.9]", "1.9"), ("(,1.9],(2,)", "1.9"), ("[1, 2]", "2.0"), ("RELEASE", "2.0")],
)
def test_a_range_takes_the_newest_release_and_asks_once(remote, wanted, chosen):
    publish_all(remote, "b:1.9 b:1.10 b:2.0 b:3-SNAPSHOT")
    remote.publish("a:1", f"b:{wanted}")
    assert fetched("a:1") == ["a-1", f"b-{chosen}"]
    remote.requests.clear()
    assert (fetched(f"b:{wanted}"), remote.requests) == ([f"b-{chosen}"], [])


def test_a_range_overrules_a_nearer_version(remote):
    publish_all(remote, "x:1 x:2 x:3")
    remote.publish("a:1", "x:[2,3)")
    remote.publish("b:1", "x:[3,)")
    assert fetched("x:1", "a:1") == ["a-1", "x-2"]
    assert "no version lies in [2,3) and in [3,)" in refusal("g:a:1", "g:b:1")
    assert "no version lies in [4,)" in refusal("g:x:[4,)")


def test_a_cycle_ends(remote):
    remote.publish("a:1", "b:1")
    remote.publish("b:1", "a:[2,)")
    assert fetched("a:1") == ["a-1", "b-1"]


@pytest.mark.parametrize(
    ("activation", "is_active"),
    [
        (tags(jdk="[9,)"), True),
        (tags(jdk="[9,"), True),
        (tags(jdk="(,1.8]"), False),
        (tags(jdk="1.8"), False),
        (tags(jdk="!1.8"), True),
        (tags(os=tags(name="linux", family="Unix")), True),
        (tags(os=tags(family="linux", arch=platform.machine().replace("x86_64", "amd64"))), True),
        (tags(os=tags(family="!unix")), False),
        (tags(jdk="[9,)", os=tags(family="windows")), False),
        (tags(property=tags(name="!skip")), True),
        (tags(property=tags(name="release")), False),
        (tags(property=tags(name="mode", value="!old")), True),
        (tags(file=tags(missing="pom.xml")), False),
    ],
)
def test_an_active_profile_replaces_the_default_one(remote, activation, is_active):
    publish_all(remote, "first:1 default:1 special:1")
    profiles = tags(profile=tags(activation=tags(activeByDefault="true")) + dependencies("default:1"))
    profiles += tags(profile=tags(activation=activation) + dependencies("special:1"))
    remote.publish("a:1", "first:1", xml=tags(profiles=profiles))
    assert fetched("a:1") == ["a-1", "first-1", "special-1" if is_active else "default-1"]


def test_a_pom_in_a_wrong_encoding_and_with_html_entities(remote):
    remote.publish("a:1")
    pom = b"\n<?xml version='1.0'?><project xmlns='urn:pom'><name>S\xf8ren &oslash; &amp; &lt;</name></project>"
    remote.put("/g/a/1/a-1.pom", pom)
    assert fetched("a:1") == ["a-1"]


_DOUBLING = "".join(f"<p{level}>${{p{level + 1}}}${{p{level + 1}}}</p{level}>" for level in range(60))


@pytest.mark.parametrize(
    ("xml", "cause"),
    [
        (dependencies("b"), "g:a:1: its POM is invalid"),
        (dependencies("<dependency/>"), "lacks its groupId or artifactId"),
        (dependencies("b:${unknown}"), "'${unknown}' is not a valid name in a repository; g:a:1 needs it"),
        (dependencies("b:../../../x"), "not a valid name"),
        (dependencies("..:1"), "not a valid name"),
        (dependencies("b:[ ]"), "not a valid name"),
        (dependencies(dependency("a:1", classifier="/../../x")), "not a valid name"),
        (dependencies("b:${p0}") + tags(properties=_DOUBLING), "more than 1000 characters"),
        (parent("../.."), "not a valid name"),
        (parent("a"), "without end"),
        (managing(dependency("a:1", type="pom", scope="import")), "without end"),
    ],
    ids=lambda each: each[:60],
)
def test_a_bad_pom(remote, tmp_path, xml, cause):
    remote.publish("a:1", xml=xml)
    assert cause in refusal("g:a:1")
    assert all(target.startswith("/g/a/1/a-1.") for target, _ in remote.requests)


def test_relocations_in_a_circle(remote):
    for name, target in ("ab", "ba"):
        remote.publish(f"{name}:1", xml=tags(distributionManagement=tags(relocation=tags(artifactId=target))))
    assert "in a circle" in refusal("g:a:1")


@pytest.mark.parametrize(
    ("coordinates", "cause"),
    [
        *((each, "is not of the form") for each in ("", "tika", "g::1", "..:a:1", "g/h:a:1", "g:a:1:c:jar:x", "g\n:a")),
        *((each, "not a valid name") for each in ("g:a:..", "g:a:1/2", "g:a:1 g", "g:a:1\n2", "g:a:1?x")),
        ("g:a", "g:a lacks a version"),
    ],
)
def test_malformed_coordinates_cause_no_request(remote, coordinates, cause):
    assert (cause in refusal(coordinates), remote.requests) == (True, [])


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.text("a./\\%\0", max_size=3) | st.just("a"), min_size=3, max_size=5))
def test_no_coordinates_lead_out_of_the_repository(parts):
    try:
        artifact = Artifact.parse(":".join(parts))
        steps = f"{artifact.folder}/{artifact.file_name}".split("/")
    except FetchError:
        return
    assert len(steps) == parts[0].count(".") + 4
    assert all(step.strip(".") and not set(step) & set("\\%\0") for step in steps)
