"""What ~/.m2/settings.xml says about where files come from and where they are kept."""

import os
import re
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path
from urllib.parse import quote, urlsplit
from xml.etree.ElementTree import Element, ParseError

from jgo.constants import MAVEN_CENTRAL_URL
from jgo.maven import XML

from pyjava.fetching.errors import FetchError
from pyjava.fetching.maven.profiles import active_profiles, text_of


@dataclass(frozen=True)
class Remote:
    id: str
    url: str = field(repr=False)
    credentials: tuple[str, str] | None = field(repr=False)
    # A URL, or "" for a direct connection, or None where the settings leave it to the environment.
    proxy: str | None = field(repr=False)
    is_blocked: bool

    def __str__(self) -> str:
        without_credentials = re.sub(r"(?s)(^|(?<=//))(?![\w+]+://).*@", "", self.url)
        return f"{self.id} ({without_credentials})"


@dataclass(frozen=True)
class Settings:
    local_repository: Path
    is_offline: bool
    remotes: list[Remote]


def read_settings() -> Settings:
    file = Path.home() / ".m2/settings.xml"
    try:
        root = XML(file if file.exists() else "<settings/>").tree.getroot()
        assert root is not None
        for element in root.iter():
            element.text = re.sub(r"\$\{(env\.[^}]+|user\.home)\}", _value_of, element.text or "")
        remotes = (_remote(root, *each) for each in _repositories(root).items())
        return Settings(
            Path(text_of(root, "localRepository") or file.parent / "repository").absolute(),
            _is_true(root, "offline"),
            list(dict.fromkeys(remotes)),
        )
    except (OSError, ParseError, LookupError) as error:
        raise FetchError(f"cannot read {file}: {error}") from None
    except ValueError:  # its text may quote a password
        raise FetchError(f"cannot read {file}: it has a malformed URL or an unsupported encoding") from None


def _value_of(reference: re.Match[str]) -> str:
    name = reference[1]
    return str(Path.home()) if name == "user.home" else os.environ.get(name.removeprefix("env."), reference[0])


def _is_true(element: Element, path: str, default: str = "false") -> bool:
    return (text_of(element, path) or default).lower() == "true"


def _repositories(root: Element) -> dict[str, str]:
    """URLs by id, in the order in which Maven asks them: the last profile's first, and Central last."""
    chosen = [text_of(each, ".") for each in root.iterfind("activeProfiles/activeProfile")]
    urls: dict[str, str] = {}
    for profile in reversed(active_profiles(root, chosen)):
        for each in profile.iterfind("repositories/repository"):
            urls.setdefault(text_of(each, "id"), text_of(each, "url"))
    urls.setdefault("central", MAVEN_CENTRAL_URL)
    return urls


def _remote(root: Element, name: str, url: str) -> Remote:
    mirrors = root.findall("mirrors/mirror")
    matching = [each for each in mirrors if text_of(each, "mirrorOf") == name]
    matching += [each for each in mirrors if _is_mirrored(text_of(each, "mirrorOf"), name, url)]
    if matching:
        name, url = text_of(matching[0], "id"), text_of(matching[0], "url")
    servers = (each for each in root.iterfind("servers/server") if text_of(each, "id") == name)
    credentials = next(map(_credentials, servers), None)
    is_blocked = bool(matching) and _is_true(matching[0], "blocked")
    return Remote(name, url.rstrip("/"), credentials, _proxy(root, url), is_blocked)


def _is_mirrored(mirror_of: str, name: str, url: str) -> bool:
    parts = urlsplit(url)
    is_external = parts.scheme != "file" and parts.hostname not in ("localhost", "127.0.0.1")
    wildcards = {"*": True, "external:*": is_external, "external:http:*": is_external and parts.scheme == "http"}
    patterns = [each.strip() for each in mirror_of.split(",")]
    return f"!{name}" not in patterns and any(each == name or wildcards.get(each) for each in patterns)


def _credentials(element: Element) -> tuple[str, str] | None:
    # Servers expect UTF-8, and Requests sends each character as a byte.
    user, password = (text_of(element, tag).encode().decode("latin-1") for tag in ("username", "password"))
    return (user, password) if user else None


def _proxy(root: Element, url: str) -> str | None:
    proxies = [each for each in root.iterfind("proxies/proxy") if _is_true(each, "active", default="true")]
    parts = urlsplit(url)
    # A proxy's `protocol` is that of the repositories that it serves, and one for HTTP serves HTTPS too.
    for protocol in (parts.scheme, "http"):
        for each in proxies:
            exempt = re.split(r"\s*[|,]\s*", text_of(each, "nonProxyHosts").lower())
            is_exempt = any(fnmatch(parts.hostname or "", pattern) for pattern in exempt)
            if (text_of(each, "protocol") or "http").lower() == protocol and not is_exempt:
                login = ":".join(quote(part, safe="") for part in _credentials(each) or ())
                return f"http://{login}{'@' if login else ''}{text_of(each, 'host')}:{text_of(each, 'port') or 8080}"
    return "" if proxies else None
