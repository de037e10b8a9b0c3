"""Running Python that uses the API in a process of its own, for what concerns a whole process."""

import subprocess
import sys
import textwrap

from support.fixtures import classes_of
from support.launch import HANG_SECONDS


def run_script(folder, source):
    """Its output. It finds `pyjava` imported, and the class path of the fixture `Sample` in `SAMPLE`."""
    start = f"import pyjava\nSAMPLE = {str(classes_of('api/Sample'))!r}\n"
    (folder / "script.py").write_text(start + textwrap.dedent(source))
    command = [sys.executable, "-W", "ignore::DeprecationWarning", folder / "script.py"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=HANG_SECONDS)
    assert (done.stderr, done.returncode) == ("", 0)
    return done.stdout
