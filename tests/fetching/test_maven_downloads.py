"""A file arrives whole and checked, or not at all."""

import hashlib
import io
import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.launch import launch
from support.maven_repository import fetched, jar_of, mirror, refusal, tags, write_settings

from pyjava.fetching.maven import fetch_jars

JAR, POM = "/g/a/1/a-1.jar", "/g/a/1/a-1.pom"


def kept(home):
    return sorted(each.name for each in (home / ".m2/repository").rglob("*") if each.is_file())


def test_files_are_kept_where_maven_keeps_them_and_used_without_a_request(remote, tmp_path, capsys):
    remote.publish("a:1")
    expected = [tmp_path / f".m2/repository{JAR}"]
    assert fetch_jars(["g:a:1"]) == expected
    assert (expected[0].read_bytes(), kept(tmp_path)) == (remote.files[JAR], ["a-1.jar", "a-1.pom"])
    assert expected[0].stat().st_mode == (tmp_path / ".m2/settings.xml").stat().st_mode
    remote.requests.clear()
    assert (fetch_jars(" g:a:1\r\n"), remote.requests, capsys.readouterr()) == (expected, [], ("", ""))


def test_naming_nothing_imports_nothing(tmp_path):
    code = "import sys, pyjava.fetching.maven as m; print(m.fetch_jars([]), {'jgo', 'requests'} & set(sys.modules))"
    assert launch([sys.executable, "-c", code], cwd=tmp_path).stdout == "[] set()\n"


def test_an_unknown_artifact(remote, tmp_path):
    assert refusal("g:a:1") == f"cannot fetch g:a:1: not found in ours ({remote.url})"
    assert not (tmp_path / ".m2/repository").exists()
    remote.publish("a:1", "b:1")
    assert refusal("g:a:1") == f"cannot fetch g:b:1: not found in ours ({remote.url}); g:a:1 needs it"
    remote.publish("b:1", jars=())
    assert "g:b:1: it has no jar in ours" in refusal("g:a:1")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ({JAR: jar_of("another")}, "a-1.jar does not match its sha1 checksum"),
        ({f"{JAR}.sha1": b""}, "does not match"),
        ({f"{JAR}.sha1": None, f"{JAR}.md5": b"0" * 32}, "does not match its md5 checksum"),
        ({f"{JAR}.sha1": lambda request: request.answer(500)}, "HTTP status 500"),
        ({JAR: lambda request: request.answer(200, b"PK", length=900)}, "the download broke off"),
        ({JAR: jar_of("a")[:40], f"{JAR}.sha1": None}, "a-1.jar is not a whole jar"),
        ({JAR: lambda request: None}, "closed connection without response"),
        ({JAR: lambda request: request.answer(302, Location=JAR)}, "TooManyRedirects"),
        ({POM: b"<project/>"}, "a-1.pom does not match"),
        ({POM: b"<html>Log in</html>", f"{POM}.sha1": None}, "a-1.pom is damaged: it has no <project>"),
        ({POM: b"<project>", f"{POM}.sha1": None}, "a-1.pom is damaged: it is not well-formed XML"),
    ],
)
def test_a_bad_download_leaves_nothing_and_can_be_tried_again(remote, tmp_path, caplog, damage, cause):
    remote.publish("a:1")
    remote.files |= damage
    assert cause in refusal("g:a:1")
    assert (kept(tmp_path), "no checksum" in caplog.text) == ([] if POM in damage else ["a-1.pom"], False)
    remote.publish("a:1")
    assert fetched("a:1") == ["a-1"]


@pytest.mark.parametrize("form", ["{}  a-1.jar\r\n", "SHA256 (a-1.jar) = {}"])
def test_other_forms_of_checksum(remote, caplog, form):
    remote.publish("a:1")
    digest = hashlib.sha256(remote.files[JAR]).hexdigest().upper()
    remote.files |= {f"{JAR}.sha1": None, f"{JAR}.sha256": form.format(digest).encode()}
    assert (fetched("a:1"), caplog.messages) == (["a-1"], [])


def test_a_file_without_a_checksum_is_taken_with_a_warning(remote, caplog):
    remote.publish("a:1")
    del remote.files[f"{JAR}.sha1"]
    assert (fetched("a:1"), caplog.messages) == (["a-1"], [f"warning: a-1.jar has no checksum in ours ({remote.url})"])


def test_a_busy_server_is_asked_again(remote):
    remote.publish("a:1")
    answers = [(503,), (200, remote.files[JAR])]
    remote.files[JAR] = lambda request: request.answer(*answers.pop(0))
    assert (fetched("a:1"), answers) == (["a-1"], [])


def test_a_refused_connection(remote, tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        write_settings(tmp_path, tags(mirrors=mirror(url)))
        assert refusal("g:a:1") == f"cannot fetch g:a:1: ours ({url}): Connection refused"


def test_a_local_repository_that_cannot_be_written(remote, tmp_path):
    remote.publish("a:1")
    (tmp_path / ".m2/repository").touch()
    assert f"Not a directory: '{tmp_path}/.m2/repository" in refusal("g:a:1")


def test_a_damaged_local_pom_is_named(remote, tmp_path):
    remote.publish("a:1")
    fetched("a:1")
    (pom := tmp_path / f".m2/repository{POM}").write_text("<proj")
    assert refusal("g:a:1").startswith(f"delete {pom}, which is damaged")


def test_a_snapshot_is_kept_under_its_plain_name(remote):
    folder = "/g/a/1-SNAPSHOT"
    build = tags(snapshot=tags(timestamp="20250102.030405", buildNumber="6"))
    remote.put(f"{folder}/maven-metadata.xml", tags(metadata=tags(versioning=build)).encode())
    remote.put(f"{folder}/a-1-20250102.030405-6.pom", b"<project/>")
    remote.put(f"{folder}/a-1-20250102.030405-6.jar", jar_of("a"))
    assert fetched("a:1-SNAPSHOT") == ["a-1-SNAPSHOT"]


def test_simultaneous_downloads_of_one_file(remote, tmp_path):
    remote.publish("a:1")
    content, halfway = remote.files[JAR], threading.Barrier(3, timeout=60)

    def in_two_halves(request):
        request.answer(200, content[:50], length=len(content))
        halfway.wait()
        request.wfile.write(content[50:])

    remote.files[JAR] = in_two_halves
    with ThreadPoolExecutor(3) as pool:
        contents = list(pool.map(lambda _: fetch_jars(["g:a:1"])[0].read_bytes(), range(3)))
    assert (contents, kept(tmp_path)) == ([content] * 3, ["a-1.jar", "a-1.pom"])


def test_a_failure_ends_the_other_downloads(remote, tmp_path, monkeypatch):
    monkeypatch.setattr("pyjava.fetching.maven.transport._TIMEOUT_SECONDS", None)
    remote.publish("a:1", "b:1")
    remote.publish("b:1")
    has_stalled = threading.Event()

    def stall(request):
        request.answer(200, b"PK", length=900)
        has_stalled.set()
        request.rfile.read()  # until the client hangs up

    remote.files |= {JAR: stall, "/g/b/1/b-1.jar": lambda request: has_stalled.wait(60) and request.answer(403)}
    assert "HTTP status 403" in refusal("g:a:1")
    assert kept(tmp_path) == ["a-1.pom", "b-1.pom"]


def test_progress_shows_on_a_terminal_while_something_is_downloaded(remote, monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    def shown():
        monkeypatch.setattr(sys, "stderr", terminal := Terminal())
        fetched("a:1")
        assert sys.stderr is terminal
        return terminal.getvalue()

    monkeypatch.setenv("TERM", "xterm")
    remote.publish("a:1")
    assert "a-1.jar" in shown()
    assert shown() == ""
