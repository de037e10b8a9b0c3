"""A JDK by its release. cjdk finds, downloads and keeps it; this file checks it before it is kept.

cjdk's public functions keep whatever unpacks, so its steps are called one by one, from its private modules.
"""

from __future__ import annotations

import gzip
import math
import os
import re
import sys
import tarfile
import zlib
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from http.client import IncompleteRead
from json import JSONDecodeError
from pathlib import Path
from urllib.parse import urlsplit

import cjdk
import requests
from cjdk import _cache, _conf, _download, _index, _jdk
from cjdk._exceptions import UnsupportedFormatError

from pyjava.fetching.errors import FetchError
from pyjava.vm.image.home import SUPPORTED, SUPPORTED_FEATURES, JavaHome, JavaHomeError

_RELEASE = re.compile(r"(?:(?P<vendor>[a-z][\w.-]*):)?(?P<version>(?P<feature>\d{1,3})(?:[.+-]\w+)*)", re.ASCII)
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_MALFORMED = (TypeError, AttributeError, UnicodeError)  # cjdk takes the shape of an index on trust
_CHUNK = 1 << 20


def fetch_jdk(release: str) -> Path:
    """The home of a JDK such as `25`, `21.0.4` or `zulu:21`. Once one that matches is there, nothing is downloaded."""
    named = _RELEASE.fullmatch(str(release).strip().lower())
    if not named:
        raise FetchError(f"{release!r} is not a JDK release such as 25, 21.0.4 or zulu:21")
    if int(named["feature"]) not in SUPPORTED_FEATURES:
        raise FetchError(f"cannot use the JDK {named[0]}: {SUPPORTED}")
    try:
        settings = _conf.configure(vendor=named["vendor"], version=named["version"], progress=os.isatty(2))
        settings._allow_insecure_for_testing = urlsplit(settings.index_url).hostname in _LOOPBACK  # plain HTTP
        address = _address_of(settings)
        folder = _cache.permanent_directory(
            _jdk._JDK_KEY_PREFIX,
            address,
            partial(_unpack, address, settings),
            cache_dir=settings.cache_dir,
            timeout_for_fetch_elsewhere=600,
        )
        return _jdk.find_home(folder)
    except (FetchError, cjdk.CjdkError, OSError, ValueError) as error:
        raise FetchError(f"cannot fetch the JDK {named[0]}: {error}") from None


def _address_of(settings: _conf.Configuration) -> str:
    """Of the newest matching archive that has been fetched. Only if there is none is the index fetched anew."""
    host = _host(settings.index_url)
    try:
        return _fetched_address(settings) or _index.jdk_url(_index.jdk_index(replace(settings, index_ttl=0)), settings)
    except (*_MALFORMED, cjdk.InstallError, UnsupportedFormatError) as error:
        if isinstance(error, _MALFORMED) or isinstance(error.__cause__, JSONDecodeError):
            raise FetchError(f"what {host} sent is not an index of JDKs") from None
        raise FetchError(f"cannot get the index of JDKs from {host}: {_reason(error)}") from None


def _fetched_address(settings: _conf.Configuration) -> str | None:
    if not _cache._key_directory(settings.cache_dir, (_jdk._JDK_KEY_PREFIX, "")).is_dir():
        return None
    lasting = replace(settings, index_ttl=math.inf)
    with suppress(*_MALFORMED):
        if fetched := cjdk.list_jdks(cached_only=True, **vars(lasting)):
            return _index.jdk_url(_index.jdk_index(lasting), lasting, fetched[-1].partition(":")[2])
    return None


def _unpack(address: str, settings: _conf.Configuration, folder: Path) -> None:
    """Fill `folder`, which cjdk moves into its cache only if this returns."""
    archive = f"{address.rpartition('/')[2]} from {_host(address)}"
    if settings.progress:
        print(f"pyjava: fetching {archive} into {settings.cache_dir}", file=sys.stderr)
    try:
        _download.download_and_extract(
            folder,
            address,
            checkfunc=_check_archive,
            progress=settings.progress,
            _allow_insecure_for_testing=settings._allow_insecure_for_testing,
        )
    except (cjdk.InstallError, UnsupportedFormatError) as error:
        raise FetchError(f"{archive}: {_reason(error)}") from None
    except (EOFError, zlib.error, gzip.BadGzipFile, tarfile.TarError) as error:
        raise FetchError(f"{archive} is damaged: {error}") from None
    try:
        with closing(JavaHome(str(_jdk.find_home(folder)))):
            pass
    except (cjdk.InstallError, JavaHomeError):
        raise FetchError(f"{archive} holds no usable class library: {SUPPORTED}") from None


def _check_archive(path: Path) -> None:
    """`zipfile` checks CRCs and names as it unpacks. `tarfile` stops short of gzip's CRC, and takes any name."""
    if path.suffix != ".tgz":
        return
    with gzip.open(path) as stream, tarfile.open(fileobj=stream, mode="r|") as archive:
        for member in archive:
            if member.name.startswith("/") or ".." in member.name.split("/"):
                raise tarfile.TarError(f"{member.name!r} would be unpacked outside its folder")
        while stream.read(_CHUNK):
            pass


def _host(address: str) -> str:
    return urlsplit(address).netloc.rpartition("@")[2] or address  # without a password


def _reason(error: BaseException) -> str:
    """The first cause, without the layers of words that cjdk, requests and urllib3 put around it."""
    while cause := error.__cause__ or error.__context__:
        error = cause
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"HTTP status {error.response.status_code}"
    if isinstance(error, IncompleteRead):
        return "the download broke off"
    return getattr(error, "strerror", None) or str(error)
