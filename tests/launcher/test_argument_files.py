"""@files and the option variables."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from support.fixtures import classes_of
from support.launch import HOTSPOT, launch

from pyjava.launcher import argument_files
from pyjava.launcher.argument_files import split_argument_file, split_variable
from pyjava.launcher.errors import LaunchError

SHOW = classes_of("launcher/Show")


@settings(derandomize=True, max_examples=25, deadline=None, database=None)
@given(st.text("an \t\r\n\"'\\#é", max_size=200))
@example('a"b"c# comment\nd "" x\\y "tab\\t\\q" "one \\\r\n   line" "open\nshut ""')
@example('"ends in an escape\\')
def test_a_file_splits_as_java_splits_it(tmp_path_factory, text):
    folder = tmp_path_factory.mktemp("arguments")
    (folder / "file").write_bytes(f"Show {text}".encode())
    printed = launch(HOTSPOT, "-Dshow=none", "-cp", SHOW, "@file", cwd=folder).stdout
    assert "".join(f"argument [{word}]\n" for word in split_argument_file(text)) + "none [null]\n" == printed


@given(st.lists(st.text("a \t'\\#")))
@settings(derandomize=True, database=None)
def test_quoted_words_of_a_variable_come_back(words):
    assert split_variable(" ".join(f'"{word}"' for word in words)) == words


def test_an_oversized_file_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(argument_files, "MAX_FILE_BYTES", 10)
    (tmp_path / "big").write_text("-Dname=value")
    with pytest.raises(LaunchError, match="should not be larger than 10"):
        argument_files.read_argument_file(str(tmp_path / "big"))


@pytest.mark.parametrize(
    "content",
    ['-Dt.a="größe 1"\r\n\r\n-Dt.b=2\r\nShow @inside', "\ufeff-Dt.a=1\nShow\n"],
    ids=["CRLF and no final newline", "byte-order mark"],
)
def test_files_as_people_save_them(same_as_java, tmp_path, content):
    (tmp_path / "optionen ä").write_bytes(content.encode())
    (tmp_path / "path").write_text(f'"{SHOW}"')
    same_as_java("-cp", "@path", "@optionen ä", "@path", "@@after")


def test_the_variables_rank_around_the_command_line(same_as_java, tmp_path):
    (tmp_path / "more").write_text("-Dt.b=file -Dt.c=file")
    variables = {
        "JAVA_TOOL_OPTIONS": "-Dt.a='two words' -Dt.b=tool",
        "JDK_JAVA_OPTIONS": "@more",
        "_JAVA_OPTIONS": "-Dt.d=last",
        "CLASSPATH": SHOW,
    }
    assert "t.c [line]" in same_as_java("-Dt.c=line", "-Dt.d=line", "Show", env=variables).stdout


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("JDK_JAVA_OPTIONS", "-jar app.jar"),
        ("JDK_JAVA_OPTIONS", "@terminal"),
        ("JDK_JAVA_OPTIONS", "Show"),
        ("JDK_JAVA_OPTIONS", '-Da="open'),
        ("JDK_JAVA_OPTIONS", "@absent"),
        ("JAVA_TOOL_OPTIONS", "-cp ."),
        ("JAVA_TOOL_OPTIONS", '-Da="open'),
    ],
)
def test_bad_variables(same_as_java, tmp_path, variable, value):
    (tmp_path / "terminal").write_text("--version")
    assert same_as_java("Show", env={variable: value}).status == 1


def test_disabling_files(same_as_java):
    assert same_as_java("--disable-@files", "@absent").status == 1
