"""Measure what `--explain=profile` costs a program. docs/performance.md describes the method."""

import statistics
import tempfile

from run import PYJAVA, SIZES, WARM_UP_SIZE, require_same_output, run

PROFILED = ["--explain=profile", "--explain-file=/dev/null"]
MODES = {"Both tiers, large sizes": ([], 1), "`-Xint`, small sizes": (["-Xint"], 0)}
REPEATS = 9


def slowdown(options: list[str], program: str, size: int, cache: str) -> float:
    launchers = [*PYJAVA, *options], [*PYJAVA, *options, *PROFILED]
    for launcher in launchers:
        run(launcher, program, WARM_UP_SIZE, cache=cache)
    # Single runs differ by more than the cost that is sought. So the two take turns, and the fastest of each counts.
    pairs = [[run(launcher, program, size, cache=cache) for launcher in launchers] for _ in range(REPEATS)]
    require_same_output(program, [each for pair in pairs for each in pair])
    plain, profiled = (min(each.own_seconds for each in runs) for runs in zip(*pairs, strict=True))
    return profiled / plain


def main() -> None:
    print("| Time with the profile, against without | Geometric mean | Worst |\n|---|---|---|")
    programs = SIZES["numeric"] | SIZES["objects"]
    with tempfile.TemporaryDirectory() as cache:
        for title, (options, size) in MODES.items():
            ratios = {program: slowdown(options, program, sizes[size], cache) for program, sizes in programs.items()}
            mean, worst = statistics.geometric_mean(ratios.values()), max(ratios, key=ratios.__getitem__)
            print(f"| {title} | {mean - 1:+.1%} | {ratios[worst] - 1:+.1%} ({worst}) |", flush=True)


if __name__ == "__main__":
    main()
