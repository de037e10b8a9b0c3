"""Run JPype's own tests on JPype and on pyjava's layer, and print the share of JPype's passes that the layer passes."""

import ast
import os
import re
import shutil
import signal
import subprocess
import sys
import tarfile
import tempfile
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

import click
from tools import jdk, prepare, stored

from pyjava.fetching.maven import fetch_jars
from pyjava.jpype import SITE
from pyjava.jpype.interface import __version__

RELEASE = f"JPype1=={__version__}"
REQUIREMENTS = ("pytest", "numpy", "pandas", "polars", "DBUtils", "jedi", "typing_extensions", "packaging")
DRIVERS = ("com.h2database:h2:1.4.200", "org.xerial:sqlite-jdbc:3.27.2.1", "org.hsqldb:hsqldb:2.5.0")
SECONDS_FOR_A_FILE = 900
PIP = (sys.executable, "-m", "pip", "--disable-pip-version-check")

# Most files import JPype's extension module, and conftest.py switches on its C++ stack traces. The layer has neither.
_EXTENSION_STAND_IN = "def enableStacktraces(is_on):\n    pass\n"
# A private module or attribute of JPype's, or a class of its own jar.
_PRIVATE = re.compile(r"\b_jpype\b|(?<!self)\._[a-zA-Z]|org\.jpype\.(JPype|html|javadoc|manager|pickle|ref)")


def installed(name: str, *requirements: str) -> Path:
    with stored(name, *requirements, sys.version) as (folder, is_new):
        if is_new:
            prepare(*PIP, "install", "--target", folder, *requirements)
    return folder


def suite() -> Path:
    """The folder `test` of the source distribution, built as its build.xml would."""
    with stored("jpype-suite", RELEASE, *DRIVERS) as (folder, is_new):
        test = folder / "test"
        if is_new:
            with tempfile.TemporaryDirectory() as download:
                prepare(*PIP, "download", "--no-deps", "--no-binary", "JPype1", "--dest", download, RELEASE)
                with tarfile.open(next(Path(download).glob("*.tar.gz"))) as archive:
                    archive.extractall(download, filter="data")
                (source,) = (each for each in Path(download).iterdir() if each.is_dir())
                shutil.copytree(source / "test", test)
                driver = shutil.copytree(source / "project/jars/latedriver/src", folder / "latedriver")
            javac = (jdk() / "bin/javac", "-g", "-nowarn", "-encoding", "UTF-8", "-source", 11, "-target", 11)
            exports = ("--add-exports", "java.base/jdk.internal.reflect=ALL-UNNAMED")
            prepare(*javac, *exports, "-d", test / "classes", *(test / "harness").rglob("*.java"))
            prepare(*javac, *driver.rglob("*.java"))
            (test / "jars/latedriver").mkdir(parents=True)
            prepare(jdk() / "bin/jar", "cf", test / "jars/latedriver/latedriver.jar", "-C", driver, ".")
            (folder / "lib").mkdir()
            for jar in fetch_jars(DRIVERS):
                shutil.copy(jar, folder / "lib")
            (folder / "stand-in").mkdir()
            (folder / "stand-in/_jpype.py").write_text(_EXTENSION_STAND_IN)
    return test


def run(file: Path, report: Path, *python_path: Path | str) -> None:
    """Each file has a process and a VM of its own."""
    environment = {name: value for name, value in os.environ.items() if name not in ("PYJAVA_HOME", "CLASSPATH")}
    environment |= {"JAVA_HOME": str(jdk()), "PYTHONPATH": ":".join(map(str, python_path))}
    environment |= {"JPYPE_SUBRUN_TIMEOUT": "120"}
    command = [sys.executable, "-m", "pytest", "-p", "no:faulthandler", "-p", "no:cacheprovider", "--tb=short"]
    command += ["-c", os.devnull, "--rootdir", str(file.parent), f"--junitxml={report}", str(file)]
    quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    child = subprocess.Popen(command, cwd=file.parents[2], env=environment, start_new_session=True, **quiet)
    try:
        with suppress(subprocess.TimeoutExpired):
            child.wait(SECONDS_FOR_A_FILE)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)
        child.wait()


def outcomes(report: Path) -> dict[str, str | None]:
    """Why each test did not pass, or None. A run that died has no report, and so no passes."""
    found: dict[str, str | None] = {}
    for case in ElementTree.parse(report).iter("testcase") if report.exists() else ():
        name = f"{case.get('classname')}.{case.get('name')}"
        problems = [each.text or each.get("message") for each in case if each.tag in ("failure", "error", "skipped")]
        found[name] = found.get(name) or (problems[0] or "failed" if problems else None)
    return found


def is_public(file: Path, test: str) -> bool:
    """Whether neither its source, nor its `setUp`, nor its file's imports from JPype name anything private."""
    *_, owner, name = test.partition("[")[0].split(".")
    module = ast.parse(file.read_text())
    scope = next((each for each in module.body if isinstance(each, ast.ClassDef) and each.name == owner), module)
    parts = [each for each in scope.body if isinstance(each, ast.FunctionDef) and each.name in (name, "setUp")]
    parts += [each for each in module.body if isinstance(each, ast.ImportFrom)]
    return not any(_PRIVATE.search(ast.unparse(each)) for each in parts)


def share(passed: int, expected: int) -> str:
    return f"{passed} of {expected} ({passed / max(expected, 1):.1%})"


@click.command()
@click.option("--verbose", "-v", is_flag=True, help="Say why each test fails on the layer.")
@click.argument("names", nargs=-1)
def main(verbose: bool, names: tuple[str, ...]) -> None:
    """NAMES are files of the suite, such as test_array.py. The default is all of them."""
    test, tools, jpype = suite(), installed("jpype-tools", *REQUIREMENTS), installed("jpype", RELEASE)
    files = {each.name: each for each in sorted((test / "jpypetest").glob("test_*.py"))}
    if unknown := set(names) - set(files):
        raise click.UsageError(f"the suite has no {', '.join(sorted(unknown))}")
    print("| File | Of the tests that pass on JPype | Of those that name nothing private |\n|---|---|---|")
    totals = [0] * 4
    for name in names or files:
        with stored(f"jpype-baseline/{name}", str(test), str(tools), str(jdk())) as (folder, is_new):
            if is_new:
                run(files[name], folder / "report.xml", jpype, tools)
        expected = {each for each, problem in outcomes(folder / "report.xml").items() if problem is None}
        if not expected:
            continue
        with tempfile.TemporaryDirectory() as scratch:
            run(files[name], Path(scratch, "report.xml"), SITE, test.parent / "stand-in", tools)
            actual = outcomes(Path(scratch, "report.xml"))
        passed = {each for each in expected if each in actual and actual[each] is None}
        public = {each for each in expected if is_public(files[name], each)}
        counts = [len(passed), len(expected), len(passed & public), len(public)]
        totals = list(map(sum, zip(totals, counts, strict=True)))
        print(f"| {name} | {share(*counts[:2])} | {share(*counts[2:])} |", flush=True)
        for each in sorted(expected - passed) if verbose else ():
            heading = f"--- {each}{' (private)' * (each not in public)}"
            print(heading, actual.get(each, "It did not run."), sep="\n", file=sys.stderr, flush=True)
    print(f"| All | {share(*totals[:2])} | {share(*totals[2:])} |")


if __name__ == "__main__":
    main()
