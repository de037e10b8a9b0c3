"""Compile the fixtures that have changed, and record what HotSpot prints for them. Needs a JDK 25.

Usage: record_fixtures.py [FILE.java | FOLDER]...
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from support.fixtures import FIXTURES, Fixture, all_fixtures
from support.launch import DEFAULT_HOME, ROOT, full_jdk


def compile_classes(fixture):
    jdk = full_jdk() or sys.exit("No javac on PATH: set JDK_HOME to a JDK 25.")
    release = str(fixture.release)
    # --release hides the JDK's internals, whatever --add-exports says.
    uses_internals = any(option.startswith("--add-exports") for option in fixture.javac_options)
    level = ["-source", release, "-target", release] if uses_internals else ["--release", release]
    javac = [jdk / "bin/javac", "-J-XX:TieredStopAtLevel=1", "-g", "-nowarn", "-Xlint:-options", "-encoding", "UTF-8"]
    # The source path brings in the helpers that the program uses, so that its classes run alone.
    paths = ["-sourcepath", FIXTURES, "-d", fixture.classes]
    if subprocess.run([*javac, *level, *fixture.javac_options, *paths, *fixture.sources]).returncode:
        sys.exit(f"{fixture.name} does not compile.")


def record_outcome(fixture):
    with tempfile.TemporaryDirectory() as scratch:
        outcome = fixture.run([DEFAULT_HOME / "bin/java"], scratch)
    for place in (scratch, ROOT, DEFAULT_HOME):
        if str(place) in str(outcome):
            sys.exit(f"{fixture.name} prints the path {place}, so its output would hold only on this machine.")
    for name, value in outcome._asdict().items():
        if value:
            (fixture.built / name).write_bytes(str(value).encode())


def rebuild(fixture):
    shutil.rmtree(fixture.built, ignore_errors=True)
    compile_classes(fixture)
    if fixture.is_run:
        record_outcome(fixture)
    (fixture.built / "stamp").write_text(fixture.stamp())


def main(places):
    fixtures: list[Fixture] = []
    for place in places:
        found = [fixture for fixture in all_fixtures() if fixture.source.is_relative_to(Path(place).resolve())]
        fixtures += found or sys.exit(f"No fixture at {place}.")
    for fixture in fixtures or all_fixtures():
        if not fixture.is_fresh():
            rebuild(fixture)
            print(f"{fixture.name}: {f'exit status {fixture.recorded().status}' if fixture.is_run else 'compiled'}")
    for built in FIXTURES.glob("*/*.built"):
        if not built.with_suffix(".java").exists():
            shutil.rmtree(built)


if __name__ == "__main__":
    main(sys.argv[1:])
