"""`--jdk` and `--dependency`: what is fetched before a launch."""

from __future__ import annotations

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from pyjava.fetching.errors import FetchError
from pyjava.launcher.errors import LaunchError


def home_of_jdk(release: str) -> str:
    with _fetching():
        from pyjava.fetching.jdks import fetch_jdk

        return str(fetch_jdk(release))


def jars_of(coordinates: tuple[str, ...]) -> list[str]:
    with _fetching():
        from pyjava.fetching.maven import fetch_jars

        return list(map(str, fetch_jars(coordinates)))


class _Signalled(BaseException):
    pass


def _unwind(number: int, _: object) -> NoReturn:
    raise _Signalled(number)


@contextmanager
def _fetching() -> Iterator[None]:
    """A signal still ends the process, but only once the download has removed its partial files and its lock."""
    fatal = [
        each for each in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP) if signal.getsignal(each) == signal.SIG_DFL
    ]
    try:
        try:
            for number in fatal:
                signal.signal(number, _unwind)
            yield
        finally:
            for number in fatal:
                signal.signal(number, signal.SIG_DFL)
    except FetchError as error:
        raise LaunchError(f"Error: {error}") from None
    except _Signalled as signalled:
        signal.raise_signal(signalled.args[0])
        os._exit(128 + signalled.args[0])  # process 1 of a container ignores a signal that has no handler
