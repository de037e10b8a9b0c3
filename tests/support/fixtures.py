"""The Java programs in fixtures/, benchmarks/programs/ and examples/lessons/, as fixtures/README.md lays them out."""

import hashlib
import re
import shlex
from pathlib import Path

from support.launch import ROOT, Outcome, launch
from support.native import NATIVE_OPTIONS, SHARED_HEADER, library_of

FIXTURES = ROOT / "fixtures"
HELPERS = FIXTURES / "support"
BENCHMARKS = ROOT / "benchmarks/programs"
LESSONS = ROOT / "examples/lessons"


class Fixture:
    def __init__(self, source):
        self.source = Path(source).resolve()
        self.name = f"{self.source.parent.name}/{self.source.stem}"
        self.built = self.source.with_suffix(".built")
        self.classes = self.built / "classes"
        self.sources = [self.source, *sorted(self.source.with_suffix(".sources").rglob("*.java"))]
        self.c_source = self.source.with_suffix(".c")
        text = self.source.read_text(encoding="utf-8")
        settings = dict(re.findall(r"^// (release|options|args|javac|slow|compile-only)(?:: (.*))?$", text, re.M))
        self.release = int(settings.get("release", 17))
        self.options, self.args, self.javac_options = (
            shlex.split(settings.get(key, "")) for key in ("options", "args", "javac")
        )
        self.is_slow = "slow" in settings
        self.is_run = "compile-only" not in settings and self.source.is_relative_to(FIXTURES)
        package = re.search(r"^package ([\w.]+);", text, re.M)
        self.main_class = f"{package[1]}.{self.source.stem}" if package else self.source.stem

    def run(self, launcher, cwd):
        if self.c_source.exists():
            library_of(self.c_source, cwd)
            launcher = [*launcher, *NATIVE_OPTIONS]
        outcome = launch(launcher, *self.options, "-cp", self.classes, self.main_class, *self.args, cwd=cwd)
        # Some messages of the library name the class path, or in older releases the working directory.
        stdout, stderr = (
            outcome.stdout.replace(str(cwd), "FOLDER"),
            outcome.stderr.replace(str(self.classes), "CLASSES"),
        )
        return Outcome(stdout, stderr, outcome.status)

    def stamp(self):
        """A digest of the sources and of all that was built from them, so that an edit to either shows."""
        products = sorted(path for path in self.built.rglob("*") if path.is_file() and path.name != "stamp")
        digest = hashlib.sha256()
        c_sources = [self.c_source, SHARED_HEADER] if self.c_source.exists() else []
        for path in (*self.sources, *c_sources, *products):
            digest.update(bytes(path.relative_to(self.source.parent)) + b"\0" + path.read_bytes())
        for helper in sorted(HELPERS.glob("*.java")):
            # javac compiled just those that the program uses, directly or through another.
            if self.classes / HELPERS.name / f"{helper.stem}.class" in products:
                digest.update(helper.read_bytes())
        return digest.hexdigest() + "\n"

    def is_fresh(self):
        return self._product("stamp") == self.stamp()

    def recorded(self):
        return Outcome(self._product("stdout"), self._product("stderr"), int(self._product("status") or 0))

    def _product(self, name):
        file = self.built / name
        return file.read_bytes().decode() if file.exists() else ""


def all_fixtures():
    sources = sorted([*FIXTURES.glob("*/*.java"), *BENCHMARKS.glob("*.java"), *LESSONS.glob("*.java")])
    return [Fixture(source) for source in sources if source.parent != HELPERS]


def classes_of(name):
    """The class path of the fixture `group/Name`."""
    return Fixture(FIXTURES / f"{name}.java").classes
