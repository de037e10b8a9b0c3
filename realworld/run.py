"""Run other projects' software on HotSpot and on pyjava, compare the results, and print a table."""

import difflib
import os
import statistics
import sys
import tempfile
from pathlib import Path

import click
from own_features import CHECKS
from tools import DEFAULT_LIBRARY, Vm, home_without_hotspot, jdk, pyjava_home
from workloads import NATIVE, PYTHON, QUICK, WORKLOADS
from workloads.python_packages import SCRIPTS

_SHOWN_DIFFERENCES = 40
_ORDINARY_RUNS = 5
_COLUMNS = ("pyjava", "Peak memory", "`java`")
_WARM_COLUMNS = ("First run", "Fifth run", "Precompiled", "`pyjava -Xint`", "Peak memory", "`java -Xint`", "`java`")


def run_in_new_folder(name: str, vm: Vm) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        return WORKLOADS[name](vm, Path(folder))


def works(name: str, lines: list[str]) -> bool:
    if not (has_ended_well := "exit status 0" in lines or "exit status 143" in lines):
        print(f"{name} does not work on HotSpot:", *lines[:_SHOWN_DIFFERENCES], sep="\n", file=sys.stderr)
    return has_ended_well


def agrees(expected: list[str], actual: list[str]) -> bool:
    differences = list(difflib.unified_diff(expected, actual, "hotspot", "pyjava", lineterm="", n=1))
    for line in differences[:_SHOWN_DIFFERENCES]:
        print(line, file=sys.stderr)
    return not differences


def print_row(name: str, is_same: bool, *cells: str) -> bool:
    print(f"| {name} | {'same' if is_same else 'DIFFERENT'} | {' | '.join(cells)} |", flush=True)
    return is_same


def compare(name: str, hotspot_home: Path, home: Path) -> bool:
    hotspot, pyjava = Vm(hotspot_home), Vm(home)
    if not works(name, expected := run_in_new_folder(name, hotspot)):
        return False
    is_same = agrees(expected, run_in_new_folder(name, pyjava))
    return print_row(name, is_same, f"{pyjava.time:.1f} s", f"{pyjava.peak_megabytes:.0f} MB", f"{hotspot.time:.1f} s")


def measure(name: str, hotspot_home: Path, home: Path) -> bool:
    """From an empty cache to a precompiled one. The ratios are to the mean of two runs of `java -Xint`."""
    hotspot, interpreters = Vm(hotspot_home), [Vm(hotspot_home, "-Xint") for _ in range(2)]
    ordinary, tier1, precompiled = [Vm(home) for _ in range(_ORDINARY_RUNS)], Vm(home, "-Xint"), Vm(home)
    if not works(name, expected := run_in_new_folder(name, hotspot)):
        return False
    with tempfile.TemporaryDirectory() as os.environ["PYJAVA_CACHE"]:
        results = [run_in_new_folder(name, vm) for vm in (*ordinary, interpreters[0], tier1)]
        run_in_new_folder(name, Vm(home, "--precompile"))
        results += [run_in_new_folder(name, vm) for vm in (precompiled, interpreters[1])]
    interpreted = statistics.mean(vm.time for vm in interpreters)
    return print_row(
        name,
        all(agrees(expected, actual) for actual in results),
        *(f"{vm.time:.1f} s ({vm.time / interpreted:.2f}x)" for vm in (ordinary[0], ordinary[-1], precompiled, tier1)),
        ", ".join(f"{vm.peak_megabytes:.0f}" for vm in (ordinary[0], ordinary[-1], precompiled)) + " MB",
        f"{interpreted:.1f} s",
        f"{hotspot.time:.1f} s",
    )


def check(name: str, home: Path) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        holds = CHECKS[name](Vm(home), Path(folder))
    print(f"| {name} | {'right' if holds else 'WRONG'} | | | |", flush=True)
    return holds


@click.command()
@click.argument("names", nargs=-1, type=click.Choice([*WORKLOADS, *CHECKS]))
@click.option("--quick", is_flag=True, help="Only the workloads that CI runs.")
@click.option("--native", is_flag=True, help="Only the workloads with native code.")
@click.option("--python", is_flag=True, help="Only the Python packages: against JPype, and PySpark.")
@click.option("--warm", is_flag=True, help="Time pyjava as its cache fills, against `java -Xint`.")
def main(names: tuple[str, ...], quick: bool, native: bool, python: bool, warm: bool) -> None:
    """Exits with status 1 if any result differs. Needs a JDK 25 and Maven."""
    chosen = names or (NATIVE if native else PYTHON if python else (*(QUICK if quick else WORKLOADS), *CHECKS))
    if warm and (python or PYTHON.keys() & names):
        raise click.UsageError("--warm gives options to `java`, which the Python packages do not take.")
    chosen = [name for name in chosen if not (warm and name in PYTHON)]
    columns, run = (_WARM_COLUMNS, measure) if warm else (_COLUMNS, compare)
    print(f"| Workload | Result | {' | '.join(columns)} |\n|{'---|' * (2 + len(columns))}")
    with tempfile.TemporaryDirectory() as folder:
        home = home_without_hotspot(Path(folder))
        default_homes = (DEFAULT_LIBRARY, pyjava_home(DEFAULT_LIBRARY, Path(folder, "default")))
        homes = dict.fromkeys(NATIVE, default_homes)
        full_homes = (jdk(), pyjava_home(jdk(), Path(folder, "full")))
        homes |= {name: full_homes if script.needs_full_jdk else default_homes for name, script in SCRIPTS.items()}
        agreed = [
            check(name, home) if name in CHECKS else run(name, *homes.get(name, (jdk(), home))) for name in chosen
        ]
    sys.exit(not all(agreed))


if __name__ == "__main__":
    main()
