"""Redraw the manual's pictures from real runs: on a terminal, and in Chromium."""

import sys
import tempfile
from pathlib import Path

from rich.console import Console
from rich.text import Text

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[1] / "tests"))

from support.browser import chromium, open_page  # noqa: E402
from support.conflict import write_conflicting_jars  # noqa: E402
from support.fixtures import FIXTURES, classes_of  # noqa: E402
from support.launch import PYJAVA, launch  # noqa: E402
from support.terminal import on_a_terminal  # noqa: E402

COMMANDS = {
    "startup": "--explain=startup -cp app.jar:new.jar Conflict static",
    "linkage": "--explain=linkage -cp app.jar:old.jar:new.jar Conflict method",
}
STEP = 259  # the last node has been made, and is about to be hung in the tree


def draw_terminals(folder):
    write_conflicting_jars(folder)
    for name, command in COMMANDS.items():
        for _ in range(2):  # the first run fills the cache
            shown = on_a_terminal(*command.split(), cwd=folder, COLUMNS=88)
        console = Console(record=True, width=88)
        console.print(Text(f"$ pyjava {command}", "bold"), Text.from_ansi(shown.replace("\r", "").rstrip()), sep="\n")
        console.save_svg(str(HERE / f"{name}.svg"), title="", unique_id=name)


def draw_steps(folder):
    asking = ["--explain=steps:Tree.*,Node.*", "--explain-format=html", f"--explain-source={FIXTURES / 'explain'}"]
    launch(PYJAVA, *asking, "-cp", classes_of("explain/Tree"), "Tree", cwd=folder)
    with chromium() as browser:
        open_page(browser, folder / "steps.html", STEP, size=(1100, 690), scale=1.5).screenshot(path=HERE / "steps.png")


with tempfile.TemporaryDirectory() as temporary:
    draw_terminals(Path(temporary))
    draw_steps(Path(temporary))
