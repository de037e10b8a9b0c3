"""Running pyjava on a pseudo-terminal."""

import os
import pty
import subprocess
from contextlib import suppress

from support.launch import PYJAVA, environment


def on_a_terminal(*args, cwd=None, **variables):
    ours, theirs = pty.openpty()
    env = environment({"TERM": "xterm", "NO_COLOR": "", **variables})
    with subprocess.Popen([*PYJAVA, *args], cwd=cwd, env=env, stdin=subprocess.DEVNULL, stdout=theirs, stderr=theirs):
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # how Linux ends a terminal's output
            while chunk := os.read(ours, 1 << 16):
                shown += chunk
    os.close(ours)
    return shown.decode()
