"""Ask a running program with SIGQUIT."""

import json
import signal
import subprocess
import time
from itertools import count

from support.launch import HANG_SECONDS, PYJAVA, environment


def quit_until(passes, folder, *arguments):
    """Once the program has printed a line, sends SIGQUIT until all that follows that line passes."""
    report, deadline = folder / "report", time.monotonic() + HANG_SECONDS
    with (
        report.open("wb") as file,
        subprocess.Popen([*PYJAVA, *arguments], stdout=file, stderr=file, env=environment()) as child,
    ):
        try:
            for turn in count():
                _, has_printed, text = report.read_text().partition("\n")
                if text.endswith("\n") and passes(text):
                    return text
                assert child.poll() is None and time.monotonic() < deadline, text
                if has_printed and turn % 10 == 0:
                    child.send_signal(signal.SIGQUIT)
                time.sleep(0.05)
        finally:
            child.kill()


def answers_in(text):
    """The JSON lines among those of thread dumps."""
    return [json.loads(line) for line in text.splitlines() if line.startswith('{"question"')]
