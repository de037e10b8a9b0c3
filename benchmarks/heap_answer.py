"""Measure `--explain=heap` on a million objects. docs/performance.md describes the method."""

import json
import tempfile

from run import PYJAVA, median, run

SHAPES = {
    "chain": "One chain",
    "list": "A `LinkedList`",
    "map": "A `HashMap` of strings",
    "shared": "Two arrays of the same objects",
    "graph": "A random graph, with 8 edges a vertex",
}
ASKING = [*PYJAVA, "--explain=heap", "--explain-format=json"]
REPEATS = 3


def main() -> None:
    print("| Shape | Objects | Time that the answer adds | Peak memory, without and with it |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as cache:
        for shape, title in SHAPES.items():
            program = f"Crowds {shape}"
            run(PYJAVA, program, cache=cache)
            plain, asked = ([run(each, program, cache=cache) for _ in range(REPEATS)] for each in (PYJAVA, ASKING))
            answer = json.loads(asked[0].stderr)
            if not answer["is_complete"]:
                raise SystemExit(f"{program}: there was no memory for the whole answer")
            added = median(asked, lambda each: each.seconds) - median(plain, lambda each: each.seconds)
            peaks = ", ".join(f"{max(each.peak_megabytes for each in runs):.0f}" for runs in (plain, asked))
            print(f"| {title} | {answer['objects']:,} | {added:.1f} s | {peaks} MB |", flush=True)


if __name__ == "__main__":
    main()
