"""The JDKs that are on this machine already. Only their files are read: none of their programs is run."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import closing, suppress
from glob import escape, glob

from pyjava.vm.image.home import JavaHome, JavaHomeError

SYSTEM_FOLDERS = ("/usr/lib/jvm", "/usr/lib64/jvm", "/usr/java")


def newest_jdk_with(module: str) -> str | None:
    """The home of the newest release that pyjava runs and that has the module. Of one release, the first found."""
    releases: dict[str, int] = {}
    for path in _possible_homes():
        with suppress(JavaHomeError), closing(JavaHome(path)) as home:
            if home.has_module(module):
                releases[home.path] = home.feature
    return max(releases, key=releases.__getitem__, default=None)


def _possible_homes() -> Iterator[str]:
    variable, user = os.environ.get, os.path.expanduser("~")
    if named := variable("JAVA_HOME"):
        yield named
    for program in filter(None, map(shutil.which, ("javac", "java"))):
        yield os.path.dirname(os.path.dirname(os.path.realpath(program)))
    sdkman = variable("SDKMAN_DIR") or f"{user}/.sdkman"
    cjdk = variable("CJDK_CACHE_DIR") or f"{variable('XDG_CACHE_HOME') or f'{user}/.cache'}/cjdk"
    for folder in (*SYSTEM_FOLDERS, f"{sdkman}/candidates/java", f"{user}/.jdks"):
        yield from sorted(glob(f"{escape(folder)}/*"))
    yield from sorted(glob(f"{escape(cjdk)}/v0/jdks/*/*"))
