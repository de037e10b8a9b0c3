"""Measure calls between Java and C on the default class library. Needs a JDK 25, Maven and cc."""

import os
import statistics
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import click

sys.path.append(str(Path(__file__).resolve().parents[1] / "realworld"))
from tools import DEFAULT_LIBRARY, SQLITE_JDBC, Vm, artifacts, class_path, compiled, jdk, prepare, pyjava_home

SOURCES = Path(__file__).resolve().parent / "native"
CALLS = {
    "call": "A JNI call into C",
    "callback": "A call back with `CallIntMethod`",
    "downcall": "A downcall",
    "upcall": "An upcall",
}
ROWS = {"sqlite": 100_000, "sqlite-large": 1_000_000}
NATIVE_ACCESS = "--enable-native-access=ALL-UNNAMED"


class Run(NamedTuple):
    seconds: float
    peak_megabytes: float
    result: tuple[str, ...]
    own_figure: float  # what the program measured, and printed last


def run(vm: Vm, arguments: tuple[object, ...], folder: Path) -> Run:
    *lines, status = vm.run(NATIVE_ACCESS, *arguments, cwd=folder)
    if status != "exit status 0":
        sys.exit("\n".join([f"{vm.home}/bin/java failed:", *lines, status]))
    return Run(vm.seconds, vm.peak_megabytes, tuple(lines[:-1]), float(lines[-1]))


def measure(*arguments: object, folder: Path, repeats: int) -> list[list[Run]]:
    """The runs of pyjava, `java -Xint` and `java`, after one that fills pyjava's cache."""
    run(Vm(folder / "home"), arguments, folder)
    launchers = ((folder / "home",), (DEFAULT_LIBRARY, "-Xint"), (DEFAULT_LIBRARY,))
    # They take turns, since a machine's speed drifts.
    rounds = [[run(Vm(*launcher), arguments, folder) for launcher in launchers] for _ in range(repeats)]
    series = [list(runs) for runs in zip(*rounds, strict=True)]
    if len(results := {each.result for runs in series for each in runs}) > 1:
        sys.exit(f"pyjava and java print different results: {results}")
    return series


def print_row(title: str, cell: str, series: Iterable[Iterable[float]]) -> None:
    medians = [statistics.median(figures) for figures in series]
    print(f"| {title} | {' | '.join(map(cell.format, medians))} | {medians[0] / medians[1]:.1f}x |", flush=True)


def measure_call(kind: str, folder: Path, repeats: int) -> None:
    library, headers = folder / "libcalls.so", (f"-I{jdk()}/include", f"-I{jdk()}/include/linux")
    prepare("cc", "-O2", "-shared", "-fPIC", *headers, "-o", library, SOURCES / "calls.c")
    classes = compiled(SOURCES / "Calls.java", [], release=25)
    series = measure("-cp", classes, "Calls", library, kind, folder=folder, repeats=repeats)
    print_row(CALLS[kind], "{:,.0f} ns", ([each.own_figure for each in runs] for runs in series))


def measure_rows(count: int, folder: Path, repeats: int) -> None:
    program = ("-cp", class_path(compiled(SOURCES / "Rows.java", []), *artifacts(SQLITE_JDBC)), "Rows")
    database = folder / f"{count}.db"
    prepare(DEFAULT_LIBRARY / "bin/java", *program, "write", database, count)
    series = measure(*program, "read", database, folder=folder, repeats=repeats)
    title = f"{count:,} rows through sqlite-jdbc"
    print_row(f"{title}: the process", "{:.2f} s", ([each.seconds for each in runs] for runs in series))
    print_row(f"{title}: the reading loop", "{:.2f} s", ([each.own_figure for each in runs] for runs in series))
    print_row(f"{title}: peak memory", "{:.0f} MB", ([each.peak_megabytes for each in runs] for runs in series))


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice([*CALLS, *ROWS]))
@click.option("--repeats", default=7, type=click.IntRange(1), help="How many runs each median is taken from.")
def main(parts: tuple[str, ...], repeats: int) -> None:
    """Print a Markdown table. A ratio is pyjava's figure over HotSpot's, so lower is better."""
    print("| | pyjava | `java -Xint` | `java` | Against `java -Xint` |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name, tempfile.TemporaryDirectory() as os.environ["PYJAVA_CACHE"]:
        folder = Path(name)
        pyjava_home(DEFAULT_LIBRARY, folder / "home")
        for part in dict.fromkeys(parts or (*CALLS, *ROWS)):
            if part in CALLS:
                measure_call(part, folder, repeats)
            else:
                measure_rows(ROWS[part], folder, repeats)


if __name__ == "__main__":
    main()
