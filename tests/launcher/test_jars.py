"""-jar, manifests, and jars on the class path."""

import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.fixtures import FIXTURES, classes_of
from support.jars import entries_of, write_jar

from pyjava.vm.image.manifest import parse_main_section

SHOW = entries_of(classes_of("launcher/Show"))
SIGNED = FIXTURES / "launcher/signed.jar"


@settings(derandomize=True, database=None)
@given(
    st.dictionaries(st.text("abc-", min_size=1), st.text("xé虚:", max_size=80)),
    st.sampled_from([b"\n", b"\r\n", b"\r"]),
    st.integers(1, 72),
)
def test_attributes_survive_any_line_ending_and_wrapping(attributes, newline, width):
    lines = [f"{name.upper()}: {value}".encode() for name, value in attributes.items()]
    wrapped = [(newline + b" ").join(line[at : at + width] for at in range(0, len(line), width)) for line in lines]
    assert parse_main_section(newline.join([*wrapped, b"", b"Name: another section"])) == attributes


@pytest.mark.parametrize(
    "manifest",
    [
        "Manifest-Version: 1.0\r\nMAIN-CLASS: Sh\r\n ow  \r\n\r\n",
        "Manifest-Version: 1.0\nMain-Class: Show",
        "\ufeffMain-Class: Show\n",
        "Main-Class:Show\n",
        "Main-Class: Show\nno colon\n",
        "Main-Class: Absent\n",
        None,
    ],
)
def test_manifests_as_people_save_them(same_as_java, tmp_path, manifest):
    write_jar(tmp_path / "größe.jar", SHOW, manifest)
    same_as_java("-jar", "größe.jar")


@pytest.mark.parametrize("name", ["absent.jar", "text.jar", "cut.jar", "."])
def test_files_that_are_no_jar(same_as_java, tmp_path, name):
    (tmp_path / "text.jar").write_text("only text, and long enough to hold a directory record")
    (tmp_path / "cut.jar").write_bytes(SIGNED.read_bytes()[:300])
    assert same_as_java("-jar", name).status == 1


def test_a_script_in_front_and_options_after_the_flag(same_as_java, tmp_path):
    jar = write_jar(tmp_path / "app.jar", SHOW, "Main-Class: Show\n")
    (tmp_path / "program").write_bytes(b'#!/bin/sh\nexec java -jar "$0"\n' + jar.read_bytes())
    assert "t.a [1]" in same_as_java("-cp", "ignored", "-jar", "-Dt.a=1", "program", "-jar").stdout


def test_zip64(same_as_java, tmp_path, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP_FILECOUNT_LIMIT", 1)
    write_jar(tmp_path / "app.jar", SHOW, "Main-Class: Show\n")
    assert same_as_java("-jar", "app.jar").status == 0


def test_manifest_class_path_and_opens(same_as_java, tmp_path):
    write_jar(tmp_path / "dist/more libs/show.jar", SHOW)
    manifest = "Main-Class: Access\nClass-Path: absent.jar more%20libs/show.jar\nAdd-Opens: java.base/java.lang\n"
    write_jar(tmp_path / "dist/app.jar", {}, manifest)
    assert "java.lang open true" in same_as_java("-jar", "dist/app.jar").stdout


def test_multi_release(same_as_java, tmp_path):
    newer = entries_of(classes_of("launcher/Greeting"), "META-INF/versions/17/")
    entries = entries_of(classes_of("launcher/Modular") / "app", "app/") | newer
    write_jar(tmp_path / "app.jar", entries, "Main-Class: app.Modular\nMulti-Release: true\n")
    assert " patched " in same_as_java("-jar", "app.jar", view=lambda text: text.split()[4:]).stdout


def test_wildcards(same_as_java, tmp_path):
    for name in ("a.jar", "b.JAR", "c.zip", "deeper/d.jar"):
        write_jar(tmp_path / "lib" / name, SHOW)
    assert "lib/b.JAR" in same_as_java("-cp", "lib/*:absent/*::lib/*.jar:*", "Show").stdout


@pytest.mark.slow
def test_a_signed_jar_gives_its_signers(same_as_java):
    assert same_as_java("-jar", SIGNED).stdout == "CN=pyjava-fixture\n"


@pytest.mark.slow
def test_a_changed_class_in_a_signed_jar_is_refused(same_as_java, tmp_path):
    with zipfile.ZipFile(SIGNED) as jar:
        entries = {name: jar.read(name).replace(b"Show.java", b"Evil.java") for name in jar.namelist()}
    write_jar(tmp_path / "changed.jar", entries)
    assert "digest error for Signers.class" in same_as_java("-jar", "changed.jar").stderr
