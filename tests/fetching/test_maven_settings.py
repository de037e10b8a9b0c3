"""~/.m2/settings.xml: the local repository, mirrors, credentials and proxies."""

from base64 import b64encode

import pytest
from support.maven_repository import Repository, fetched, mirror, refusal, tags, write_settings

from pyjava.fetching.maven import fetch_jars
from pyjava.fetching.maven.settings import read_settings

PASSWORD = "s3cret:@/é"


def login(password=PASSWORD):
    return tags(username="ann", password=password)


def server(id="ours", password=PASSWORD):
    return tags(servers=tags(server=tags(id=id) + login(password)))


def proxy(port, *xml):
    return tags(proxies=tags(proxy=tags(host="127.0.0.1", port=port) + "".join(xml)))


def profile(id, url, *xml):
    return tags(profile=tags(id=id, repositories=tags(repository=tags(id=id, url=url))) + "".join(xml))


def headers_seen(repository, name):
    return {headers[name] for _, headers in repository.requests}


BASIC = "Basic " + b64encode(f"ann:{PASSWORD}".encode()).decode()
BY_DEFAULT = tags(activation=tags(activeByDefault="true"))


def test_without_settings(remote, tmp_path):
    (tmp_path / ".m2/settings.xml").unlink()
    settings = read_settings()
    assert (settings.local_repository, settings.is_offline) == (tmp_path / ".m2/repository", False)
    assert [(each.id, each.url[:6]) for each in settings.remotes] == [("central", "https:")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "iso-8859-1"])
def test_a_file_as_editors_save_it(remote, tmp_path, monkeypatch, encoding):
    remote.publish("a:1")
    monkeypatch.setenv("MIRROR", remote.url)
    text = f"""<?xml version="1.0" encoding="{encoding.removesuffix("-sig")}"?>
        <settings xmlns="http://maven.apache.org/SETTINGS/1.2.0"> <!-- a comment -->
          <localRepository>
            ${{user.home}}/mes dépôts
          </localRepository>
          <mirrors>{mirror(" ${env.MIRROR}/ ")}</mirrors>
        </settings>"""
    (tmp_path / ".m2/settings.xml").write_text(text, encoding, newline="\r\n")
    assert [each.url for each in read_settings().remotes] == [remote.url]
    assert fetch_jars(["g:a:1"]) == [tmp_path / "mes dépôts/g/a/1/a-1.jar"]


def test_malformed_settings(remote, tmp_path):
    write_settings(tmp_path, "<mirrors>")
    assert refusal("g:a:1").startswith(f"cannot read {tmp_path}/.m2/settings.xml: mismatched tag: line 1")


def test_offline(remote, tmp_path):
    remote.publish("a:1")
    remote.publish("a:2")
    fetched("a:1")
    remote.requests.clear()
    write_settings(tmp_path, tags(mirrors=mirror(remote.url), offline="true"))
    assert "settings.xml says offline" in refusal("g:a:2")
    assert (fetched("a:1"), remote.requests) == (["a-1"], [])


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("*", "ours"),
        ("central", "plain near ours"),
        ("near, plain", "ours central"),
        ("*,!near", "ours near"),
        ("external:*", "ours near"),
        ("external:http:*", "ours near central"),
        ("other", "plain near central"),
    ],
)
def test_which_repositories_a_mirror_replaces(remote, tmp_path, pattern, expected):
    profiles = profile("near", "http://localhost/", BY_DEFAULT) + profile("plain", "http://plain.invalid/")
    profiles += profile("inactive", "http://localhost/")
    chosen = tags(activeProfile="plain")
    write_settings(tmp_path, tags(mirrors=mirror(remote.url, pattern), profiles=profiles, activeProfiles=chosen))
    assert [each.id for each in read_settings().remotes] == expected.split()


def test_a_mirror_of_one_repository_precedes_a_pattern_and_may_be_blocked(remote, tmp_path):
    blocker = mirror(remote.url, "central", "blocker", blocked="true")
    write_settings(tmp_path, tags(mirrors=mirror(remote.url) + blocker))
    assert ("this mirror is blocked" in refusal("g:a:1"), remote.requests) == (True, [])


def test_a_mirror_in_a_folder(remote, tmp_path):
    remote.publish("a:1")
    (tmp_path / "the mirror/g/a/1").mkdir(parents=True)
    for path, content in remote.files.items():
        (tmp_path / f"the mirror{path}").write_bytes(content)
    write_settings(tmp_path, tags(mirrors=mirror((tmp_path / "the mirror").as_uri())))
    assert fetched("a:1") == ["a-1"]
    assert "not found" in refusal("g:a:2")


def test_each_repository_is_asked_in_turn_with_its_own_credentials(remote, tmp_path):
    with Repository() as private:
        private.publish("a:1", "b:1")
        remote.publish("b:1")
        profiles = profile("private", private.url, BY_DEFAULT)
        write_settings(tmp_path, tags(mirrors=mirror(remote.url, "central"), profiles=profiles), server("private"))
        assert fetched("a:1") == ["a-1", "b-1"]
    assert (headers_seen(private, "Authorization"), headers_seen(remote, "Authorization")) == ({BASIC}, {None})


def test_credentials_do_not_follow_a_redirection_to_another_server(remote, tmp_path):
    with Repository() as store:
        store.publish("a:1")
        remote.files = dict.fromkeys(store.files, lambda ask: ask.answer(302, Location=store.url + ask.path))
        write_settings(tmp_path, tags(mirrors=mirror(remote.url)), server())
        assert fetched("a:1") == ["a-1"]
    assert (headers_seen(remote, "Authorization"), headers_seen(store, "Authorization")) == ({BASIC}, {None})


def test_a_repository_that_a_pom_declares_is_not_asked(remote):
    with Repository() as other:
        other.publish("b:1")
        remote.publish("a:1", "b:1", xml=tags(repositories=tags(repository=tags(id="ours", url=other.url))))
        assert ("not found" in refusal("g:a:1"), other.requests) == (True, [])


def test_errors_show_no_password(remote, tmp_path):
    remote.files["/g/a/1/a-1.pom"] = lambda request: request.answer(401)
    plain = tags(mirrors=mirror(remote.url))
    for cause, *xml in (
        ("401: check its <server>", plain, server()),
        ("encrypted password", plain, server(password="{s3cret=}")),
        ("401", tags(mirrors=mirror(remote.url.replace("//", "//ann:s3cret@")))),
        ("malformed", tags(mirrors=mirror(remote.url.replace("//", "//ann:s3cret@") + "x"))),
        ("malformed", plain, proxy("eighty", login())),
    ):
        write_settings(tmp_path, *xml)
        message = refusal("g:a:1")
        assert cause in message and "s3cret" not in message


@pytest.mark.parametrize(
    ("xml", "is_used"),
    [("", True), (tags(nonProxyHosts="localhost|127.0.*"), False), (tags(active="false"), False)],
)
def test_a_proxy(remote, tmp_path, xml, is_used):
    with Repository() as middle:
        remote.publish("a:1")
        middle.publish("a:1")
        write_settings(tmp_path, tags(mirrors=mirror(remote.url)), proxy(middle.server_port, login(), xml))
        assert fetched("a:1") == ["a-1"]
    assert headers_seen(middle, "Proxy-Authorization") == ({BASIC} if is_used else set())
    assert headers_seen(remote, "Proxy-Authorization") == (set() if is_used else {None})


def test_the_proxy_of_the_environment_serves_only_if_the_settings_have_none(remote, tmp_path, monkeypatch):
    with Repository() as middle:
        middle.publish("a:1")
        remote.publish("b:1")
        monkeypatch.setenv("http_proxy", middle.url)
        assert fetched("a:1") == ["a-1"]
        write_settings(tmp_path, tags(mirrors=mirror(remote.url)), proxy(middle.server_port, tags(nonProxyHosts="*")))
        assert fetched("b:1") == ["b-1"]
