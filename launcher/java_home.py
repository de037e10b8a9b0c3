"""A Java home whose commands are pyjava: what JAVA_HOME should name, and what makes child JVMs pyjava too."""

import os
import shlex
import sys
from pathlib import Path

from pyjava.launcher.errors import LaunchError
from pyjava.launcher.jdk_tools import TOOLS
from pyjava.vm.image.home import find_java_home


def check_is_free(directory: str) -> None:
    try:
        if os.listdir(directory or "."):
            raise _refusal(directory, "the directory is not empty")
    except FileNotFoundError:
        pass
    except OSError as error:
        raise _refusal(directory, error.strerror) from None


def make_java_home(directory: str, java_home: str | None) -> None:
    """Everything but `bin` is a link into `java_home`. Under the scripts, `java.home` is the new home."""
    home, library = Path(directory).absolute(), find_java_home(java_home)
    tools = [name for name, tool in TOOLS.items() if tool.is_in(library)]
    try:
        entries = [entry for entry in Path(library.path).iterdir() if entry.name != "bin"]
        (home / "bin").mkdir(parents=True)
        for entry in entries:
            (home / entry.name).symlink_to(entry)
        _write_script(home, "java")
        for name in tools:
            _write_script(home, name, "--tool", name)
    except OSError as error:
        raise _refusal(directory, error.strerror) from None
    if "javac" not in tools and os.isatty(2):
        print("pyjava: this home has no javac. For a build tool, make one with --jdk 25", file=sys.stderr)


def _write_script(home: Path, name: str, *arguments: str) -> None:
    # -P keeps Python files in the working directory from being imported.
    command = shlex.join([sys.executable, "-P", "-m", "pyjava", *arguments])
    script = home / "bin" / name
    script.write_bytes(os.fsencode(f'#!/bin/sh\nPYJAVA_HOME={shlex.quote(str(home))} exec {command} "$@"\n'))
    script.chmod(0o755)


def _refusal(directory: str, reason: str | None) -> LaunchError:
    return LaunchError(f"Error: cannot make a Java home in {directory}: {reason}")
