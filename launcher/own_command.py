"""The program that runs this launcher, for a Java program that wants to start another JVM like its own."""

from __future__ import annotations

import os
import sys


def own_command(java_home: str) -> tuple[str, list[str]]:
    """The file to run, and the words that the system shows for it: Python, its options, and the script or module."""
    words = sys.orig_argv[: len(sys.orig_argv) - len(sys.argv) + 1]
    java = os.path.join(java_home, "bin", "java")
    if is_script(sys.argv[0]):
        return os.path.realpath(sys.argv[0]), words
    import sysconfig

    # `python -m pyjava`: the script of --make-java-home, else the installed command, else the library's own `java`.
    return next(filter(is_script, (java, os.path.join(sysconfig.get_path("scripts"), "pyjava"))), java), words


def is_script(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            return file.read(2) == b"#!" and os.access(path, os.X_OK)
    except OSError:
        return False
