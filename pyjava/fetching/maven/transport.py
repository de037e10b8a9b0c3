"""Reading a file of a remote repository, over HTTP or from a `file:` URL."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.client import IncompleteRead
from urllib.parse import urlsplit
from urllib.request import url2pathname

import requests
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

from pyjava.fetching.maven.settings import Remote

_TIMEOUT_SECONDS = 30
_CHUNK_BYTES = 1 << 16
# For a busy server, and for a kept connection that it has closed. A refusal is final.
_RETRIES = Retry(
    total=3,
    connect=0,
    read=1,
    other=0,
    status_forcelist=(429, 502, 503, 504),
    backoff_factor=0.5,
    respect_retry_after_header=False,
    raise_on_status=False,
)


class Unavailable(Exception):
    """This remote cannot supply the file, though another may. The message holds no credentials."""


class NotFound(Unavailable):
    def __str__(self) -> str:
        return "not found"


class Transport(requests.Session):
    def __init__(self) -> None:
        super().__init__()
        self._is_cancelled = False
        self._responses: list[requests.Response] = []
        for scheme in ("http://", "https://"):
            self.mount(scheme, HTTPAdapter(max_retries=_RETRIES))

    def cancel(self) -> None:
        """Ends the downloads of other threads, even those that have stalled."""
        self._is_cancelled = True
        for response in self._responses:
            with suppress(OSError, RuntimeError, ValueError):  # it has ended already
                response.raw.shutdown()

    @contextmanager
    def chunks(self, remote: Remote, path: str) -> Iterator[Iterator[bytes]]:
        url = f"{remote.url}/{path}"
        if remote.is_blocked:
            raise Unavailable("this mirror is blocked in settings.xml")
        if url.startswith("file:"):
            try:
                file = open(url2pathname(urlsplit(url).path), "rb")  # noqa: SIM115
            except FileNotFoundError:
                raise NotFound from None
            with file:
                yield iter(lambda: file.read(_CHUNK_BYTES), b"")
            return
        try:
            with self._get(remote, url) as response:
                self._responses.append(response)
                if self._is_cancelled:
                    raise Unavailable("cancelled")
                if response.status_code != 200:
                    response.raw.drain_conn()  # so that the connection serves again
                    raise _refusal(remote, response.status_code)
                yield response.iter_content(_CHUNK_BYTES)
        except requests.RequestException as error:
            raise Unavailable(_reason_for(error)) from None

    def _get(self, remote: Remote, url: str) -> requests.Response:
        proxies = {} if remote.proxy is None else {"http": remote.proxy, "https": remote.proxy}
        try:
            # Requests drops the credentials when it is redirected to another host or port.
            return self.get(url, auth=remote.credentials, proxies=proxies, stream=True, timeout=_TIMEOUT_SECONDS)
        except ValueError:
            raise Unavailable("its URL, its proxy or a redirection is malformed") from None


def _refusal(remote: Remote, status: int) -> Unavailable:
    if status in (404, 410):
        return NotFound()
    if status == 401 and remote.credentials and remote.credentials[1].startswith("{"):
        return Unavailable("HTTP status 401, and an encrypted password cannot be read: use ${env.NAME} in settings.xml")
    advice = {401: ": check its <server> in settings.xml", 407: ": check the <proxy> in settings.xml"}
    return Unavailable(f"HTTP status {status}{advice.get(status, '')}")


def _reason_for(error: requests.RequestException) -> str:
    """From the innermost cause, since the messages of the outer ones quote URLs."""
    cause: BaseException = error
    while isinstance(inner := cause.__cause__ or cause.__context__ or (None, *cause.args)[-1], BaseException):
        cause = inner
    if isinstance(error, requests.exceptions.ChunkedEncodingError) or isinstance(cause, IncompleteRead):
        return "the download broke off"
    is_plain = isinstance(cause, OSError) and not isinstance(cause, requests.RequestException)
    reason = str(getattr(cause, "strerror", None) or cause) if is_plain else type(error).__name__
    return f"through the proxy: {reason}" if isinstance(error, requests.exceptions.ProxyError) else reason
