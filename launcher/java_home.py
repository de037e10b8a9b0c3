"""A Java home whose `bin/java` is pyjava: what JAVA_HOME should name, and what makes child JVMs pyjava too."""

import shlex
import sys
from pathlib import Path

from pyjava.launcher.errors import LaunchError
from pyjava.vm.image.home import find_java_home


def make_java_home(directory: str, library: str | None) -> None:
    """Everything but `bin` is a link into the home of `library`. Under the script, `java.home` is the new home."""
    home = Path(directory).absolute()
    script = home / "bin" / "java"
    entries = [entry for entry in Path(find_java_home(library).path).iterdir() if entry.name != "bin"]
    try:
        if home.exists() and any(home.iterdir()):
            raise LaunchError(f"Error: cannot make a Java home in {directory}: the directory is not empty")
        script.parent.mkdir(parents=True)
        for entry in entries:
            (home / entry.name).symlink_to(entry)
        # -P keeps Python files in the working directory from being imported.
        command = f'PYJAVA_HOME={shlex.quote(str(home))} exec {shlex.quote(sys.executable)} -P -m pyjava "$@"'
        script.write_text(f"#!/bin/sh\n{command}\n", errors="surrogateescape")
        script.chmod(0o755)
    except OSError as error:
        raise LaunchError(f"Error: cannot make a Java home in {directory}: {error.strerror}") from None
