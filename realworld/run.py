"""Run other projects' software on HotSpot and on pyjava, compare the results, and print a table."""

import difflib
import sys
import tempfile
from pathlib import Path

import click
from own_features import CHECKS
from tools import Vm, home_without_hotspot, jdk
from workloads import QUICK, WORKLOADS

_SHOWN_DIFFERENCES = 40


def run_in_new_folder(name: str, vm: Vm) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        return WORKLOADS[name](vm, Path(folder))


def compare(name: str, home: Path, warm: bool) -> bool:
    hotspot, interpreter, pyjava = Vm(jdk()), Vm(jdk(), "-Xint"), Vm(home)
    expected = run_in_new_folder(name, hotspot)
    if "exit status 0" not in expected and "exit status 143" not in expected:
        print(f"{name} does not work on HotSpot:", *expected[:_SHOWN_DIFFERENCES], sep="\n", file=sys.stderr)
        return False
    if warm:
        run_in_new_folder(name, interpreter)
        run_in_new_folder(name, Vm(home))
    actual = run_in_new_folder(name, pyjava)
    differences = list(difflib.unified_diff(expected, actual, "hotspot", "pyjava", lineterm="", n=1))
    ours, plain, interpreted = (vm.headline_seconds or vm.seconds for vm in (pyjava, hotspot, interpreter))
    ratio = f"{interpreted:.1f} s ({ours / interpreted:.1f}x)" if warm else "-"
    result = "DIFFERENT" if differences else "same"
    print(
        f"| {name} | {result} | {ours:.1f} s | {pyjava.peak_megabytes:.0f} MB | {plain:.1f} s | {ratio} |", flush=True
    )
    for line in differences[:_SHOWN_DIFFERENCES]:
        print(line, file=sys.stderr)
    return not differences


def check(name: str, home: Path) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        holds = CHECKS[name](Vm(home), Path(folder))
    print(f"| {name} | {'right' if holds else 'WRONG'} | | | | |", flush=True)
    return holds


@click.command()
@click.argument("names", nargs=-1, type=click.Choice([*WORKLOADS, *CHECKS]))
@click.option("--quick", is_flag=True, help="Only the workloads that CI runs.")
@click.option("--warm", is_flag=True, help="Fill pyjava's cache with a run first, and time `java -Xint` too.")
def main(names: tuple[str, ...], quick: bool, warm: bool) -> None:
    """Exits with status 1 if any result differs. Needs a JDK 25 and Maven."""
    print("| Workload | Result | pyjava | Peak memory | `java` | `java -Xint` |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        home = home_without_hotspot(Path(folder))
        chosen = names or (*(QUICK if quick else WORKLOADS), *CHECKS)
        agreed = [check(name, home) if name in CHECKS else compare(name, home, warm) for name in chosen]
    sys.exit(not all(agreed))


if __name__ == "__main__":
    main()
