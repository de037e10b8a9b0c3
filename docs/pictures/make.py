"""Redraw the manual's pictures from real runs on a terminal."""

import sys
import tempfile
from pathlib import Path

from rich.console import Console
from rich.text import Text

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[1] / "tests"))

from support.conflict import write_conflicting_jars  # noqa: E402
from support.terminal import on_a_terminal  # noqa: E402

COMMANDS = {
    "startup": "--explain=startup -cp app.jar:new.jar Conflict static",
    "linkage": "--explain=linkage -cp app.jar:old.jar:new.jar Conflict method",
}

with tempfile.TemporaryDirectory() as folder:
    write_conflicting_jars(Path(folder))
    for name, command in COMMANDS.items():
        for _ in range(2):  # the first run fills the cache
            shown = on_a_terminal(*command.split(), cwd=folder, COLUMNS=88)
        console = Console(record=True, width=88)
        console.print(Text(f"$ pyjava {command}", "bold"), Text.from_ansi(shown.replace("\r", "").rstrip()), sep="\n")
        console.save_svg(str(HERE / f"{name}.svg"), title="", unique_id=name)
