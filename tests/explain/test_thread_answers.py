"""`--explain=threads` names the threads, the locks and the lines of a deadlock."""

import json
import signal
import subprocess
import time

import pytest
from support.fixtures import classes_of
from support.launch import PYJAVA, environment

CAUSES, STUCK = classes_of("explain/Causes"), classes_of("explain/Stuck")


@pytest.mark.parametrize("options", [["--explain=threads", "--explain-format=json"], ["--explain=threads"], []])
def test_why_a_program_is_stuck(tmp_path, options):
    command = [*PYJAVA, *options, "-cp", STUCK, "Stuck"]
    subjects = ["the monitor of a Stuck$Left", "the initialisation of Stuck$Hen"]
    report = tmp_path / "report"
    with report.open("wb") as file, subprocess.Popen(command, stdout=file, stderr=file, env=environment()) as child:
        try:
            while "holding" not in report.read_text() and child.poll() is None:
                time.sleep(0.05)
            for _ in range(100):  # until each thread has got as far as its second lock
                start = len(report.read_text())
                child.send_signal(signal.SIGQUIT)
                time.sleep(0.3)
                text = report.read_text()[start:]
                if text.lower().count("deadlock") == 2 or text.count('"held_by": "') == 8:
                    break
        finally:
            child.kill()
    if "--explain-format=json" in options:
        cycles = json.loads(text.splitlines()[-1])["deadlocks"]
        assert [{each["name"] for each in cycle} for cycle in cycles] == [{"left-first", "right-first"}, {"hen", "egg"}]
    assert all(subject in text[text.lower().index("deadlock") :] for subject in subjects)
