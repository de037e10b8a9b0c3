"""Measure the page of `--explain=steps` at 10,000 steps. docs/performance.md describes the method."""

import random
import statistics
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from support.browser import chromium, open_page
from support.fixtures import FIXTURES, classes_of
from support.launch import PYJAVA, launch

SHAPES = {"crowd": "A list that grows, and an array", "tangle": "A random graph of 70 objects, rewired"}
STEPS, MOVES = 10_000, 200

# Moves the slider to each step, in a frame of its own. A move ends when the browser has laid the page out again.
TIMES = """async (steps) => {
  const [slider, times] = [document.querySelector("#slider"), []];
  for (const step of steps) {
    await new Promise(requestAnimationFrame);
    const start = performance.now();
    slider.value = step;
    slider.dispatchEvent(new Event("input"));
    document.body.getBoundingClientRect();
    times.push(performance.now() - start);
  }
  return times;
}"""


def summary(times: list[float]) -> str:
    return f"{statistics.median(times):.0f}, {max(times):.0f} ms"


def main() -> None:
    print("| Heap | Page | Opening | A step: median, worst | A jump: median, worst |\n|---|---|---|---|---|")
    asking = ["--explain=steps:*", "--explain-format=html", f"--explain-source={FIXTURES / 'explain'}"]
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        for shape, title in SHAPES.items():
            path = Path(folder, f"{shape}.html")
            program = ["-cp", classes_of("explain/Diagrams"), "Diagrams", shape]
            launch(PYJAVA, *asking, f"--explain-file={path}", *program, cwd=folder)
            page = open_page(browser, path)
            opening = page.evaluate("performance.now()")
            if page.get_attribute("#slider", "max") != str(STEPS + 1):
                raise SystemExit(f"{shape}: the recording has not {STEPS} steps")
            steps = page.evaluate(TIMES, list(range(STEPS - MOVES, STEPS + 1)))[1:]
            jumps = page.evaluate(TIMES, random.Random(1).sample(range(1, STEPS), MOVES))
            size = path.stat().st_size / 1e6
            print(f"| {title} | {size:.2f} MB | {opening / 1000:.1f} s | {summary(steps)} | {summary(jumps)} |")
            page.close()


if __name__ == "__main__":
    main()
