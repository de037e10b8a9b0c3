"""A Maven repository on loopback, which also serves as a proxy, and the XML to fill it with."""

import hashlib
import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

from pyjava.fetching.errors import FetchError
from pyjava.fetching.maven import fetch_jars


def tags(**children):
    return "".join(f"<{tag}>{text}</{tag}>" for tag, text in children.items() if text)


def dependency(name_and_version, without=(), **more):
    """Of `name:version`, in the group `g`."""
    name, _, version = name_and_version.partition(":")
    exclusions = "".join(tags(exclusion=tags(groupId="g", artifactId=each)) for each in without)
    return tags(dependency=tags(groupId="g", artifactId=name, version=version, exclusions=exclusions, **more))


def dependencies(*each):
    return tags(dependencies="".join(one if one.startswith("<") else dependency(one) for one in each))


def managing(*each):
    return tags(dependencyManagement=dependencies(*each))


def parent(name, version="1"):
    return tags(parent=tags(groupId="g", artifactId=name, version=version))


def mirror(url, of="*", id="ours", **more):
    return tags(mirror=tags(id=id, mirrorOf=of, url=url, **more))


def jar_of(text):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as jar:
        jar.writestr(zipfile.ZipInfo("name.txt"), text)
    return content.getvalue()


class Repository(ThreadingHTTPServer):
    """`files` has, by path, bytes or a function that answers a request. `requests` has targets and headers."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.requests, self._versions = {}, [], {}
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def put(self, path, content):
        self.files[path] = content
        self.files[f"{path}.sha1"] = hashlib.sha1(content).hexdigest().encode()

    def publish(self, name_and_version, *needs, xml="", jars=("",)):
        """`jars` are the endings of the jars' names."""
        name, version = name_and_version.split(":")
        stem = f"/g/{name}/{version}/{name}-{version}"
        head = tags(modelVersion="4.0.0", groupId="g", artifactId=name, version=version, packaging=not jars and "pom")
        self.put(f"{stem}.pom", tags(project=head + dependencies(*needs) + xml).encode())
        for ending in jars:
            self.put(f"{stem}{ending}.jar", jar_of(name_and_version))
        listed = self._versions[name] = self._versions.get(name, "") + tags(version=version)
        self.put(f"/g/{name}/maven-metadata.xml", tags(metadata=tags(versioning=tags(versions=listed))).encode())


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        content = self.server.files.get(urlsplit(self.path).path)
        if callable(content):
            content(self)
        else:
            self.answer(404 if content is None else 200, content or b"")

    def answer(self, status, content=b"", length=None, **headers):
        self.send_response(status)
        for name, value in {"Content-Length": length or len(content), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


def write_settings(home, *xml):
    (home / ".m2").mkdir(parents=True, exist_ok=True)
    (home / ".m2/settings.xml").write_text(f"<settings>{''.join(xml)}</settings>", "utf-8")


def fetched(*names):
    return [jar.stem for jar in fetch_jars(f"g:{each}" for each in names)]


def refusal(*coordinates):
    with pytest.raises(FetchError) as caught:
        fetch_jars(coordinates)
    assert str(caught.value).isprintable()
    return str(caught.value)
