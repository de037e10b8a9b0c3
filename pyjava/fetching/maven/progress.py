"""One line on a terminal while files arrive. It appears with the first of them, and is gone at the end."""

import sys
from threading import Lock

from rich.console import Console
from rich.progress import FileSizeColumn, Progress, SpinnerColumn, TextColumn, TransferSpeedColumn


class DownloadProgress:
    def __init__(self) -> None:
        self._is_shown = sys.stderr is not None and sys.stderr.isatty()
        self._lock = Lock()
        self._files = 0
        self._display = Progress(
            SpinnerColumn(),
            TextColumn("Fetching file {task.fields[files]}"),
            FileSizeColumn(),
            TransferSpeedColumn(),
            TextColumn("{task.description}", markup=False),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        self._task = self._display.add_task("", total=None, files=0)

    def begin(self, file_name: str) -> None:
        with self._lock:
            self._files += 1
            self._display.update(self._task, description=file_name, files=self._files)
            if self._is_shown:
                self._display.start()

    def advance(self, size: int) -> None:
        self._display.advance(self._task, size)

    def close(self) -> None:
        if self._display.live.is_started:
            self._display.stop()
