"""Libraries' own published tests. The result is the outcome of each test."""

import sys
import zipfile
from pathlib import Path
from typing import NamedTuple

from tools import PROGRAMS, Vm, artifacts, class_path, compiled

_PLATFORM = "org.junit.platform:junit-platform-console-standalone:1.13.4"


class Suite(NamedTuple):
    coordinates: tuple[str, ...]  # the first holds the tests
    classes: str  # a regular expression for their names


SUITES = {
    "commons-lang-tests": Suite(
        (
            "org.apache.commons:commons-lang3:3.19.0:tests",
            "org.apache.commons:commons-lang3:3.19.0",
            "org.apache.commons:commons-text:1.14.0",
            "org.easymock:easymock:5.6.0",
            "org.junit-pioneer:junit-pioneer:1.9.1",
        ),
        r".*\.lang3\.(\w+|(builder|compare|exception|function|math|mutable|reflect|stream|text|tuple)\..*)Test",
    ),
    "commons-collections-tests": Suite(
        (
            "org.apache.commons:commons-collections4:4.5.0:tests",
            "org.apache.commons:commons-collections4:4.5.0",
            "org.apache.commons:commons-lang3:3.17.0",
            "com.google.guava:guava-testlib:33.4.8-jre",
            "commons-io:commons-io:2.19.0",
            "commons-codec:commons-codec:1.18.0",
            "org.easymock:easymock:5.6.0",
        ),
        r".*Test",
    ),
    "guava-testlib": Suite(("com.google.guava:guava-testlib:33.4.8-jre",), r".*\.TestsForQueuesInJavaUtil"),
}


def run_suite(suite: Suite, vm: Vm, folder: Path) -> list[str]:
    tests = artifacts(suite.coordinates[0], transitive=False)[0]
    # The console launcher's jar has the whole platform, in one version.
    libraries = [*artifacts(_PLATFORM), *artifacts(*suite.coordinates)]
    with zipfile.ZipFile(tests) as archive:
        archive.extractall(folder / "src/test/resources")  # where some tests look for their data
    runner = compiled(PROGRAMS / "suites/Outcomes.java", libraries)
    opened = [f"--add-opens=java.base/java.{name}=ALL-UNNAMED" for name in ("lang", "lang.reflect", "util", "time")]
    output = vm.run(*opened, "-cp", class_path(runner, *libraries), "Outcomes", tests, suite.classes, cwd=folder)
    outcomes = sorted((folder / "outcomes.txt").read_text(errors="backslashreplace").splitlines())
    passed = sum(line.endswith("SUCCESSFUL") for line in outcomes)
    print(f"{vm.home.name}: {passed} of {len(outcomes)} tests pass", file=sys.stderr)
    return [*outcomes, output[-1]]
