"""Reading from a terminal."""

import os
import pty
import subprocess
import termios

import pytest
from support.fixtures import classes_of
from support.launch import HANG_SECONDS, HOTSPOT, PYJAVA, environment


@pytest.mark.parametrize("tenths", [0, 1])
@pytest.mark.parametrize("launcher", [HOTSPOT, PYJAVA], ids=["hotspot", "pyjava"])
def test_a_read_gives_up_where_a_line_editor_has_asked_for_that(launcher, tenths):
    ours, theirs = pty.openpty()
    try:
        *_, characters = settings = termios.tcgetattr(theirs)
        settings[3] &= ~termios.ICANON
        characters[termios.VMIN], characters[termios.VTIME] = 0, tenths
        termios.tcsetattr(theirs, termios.TCSANOW, settings)
        command = [*launcher, "-cp", classes_of("tiers/UntilInputEnds"), "UntilInputEnds", "1"]
        done = subprocess.run(command, stdin=theirs, capture_output=True, env=environment(), timeout=HANG_SECONDS)
    finally:
        os.close(ours), os.close(theirs)
    assert (done.stdout, done.returncode) == (b"still turning\n", 7)
