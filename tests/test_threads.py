"""Threads at the system's limits, and under a tracer."""

import sys

import pytest
from support.fixtures import classes_of
from support.launch import HOTSPOT, PYJAVA, RELEASE, launch

# The VM's own lines become chances for another thread to run. Java's and those of linking would only take time.
TRACED = """
import sys, time
from pyjava.vm.threads.threads import Threads
run, lines = Threads._run, [0]
def trace(frame, event, argument):
    if not frame.f_code.co_filename.endswith((".py", "<java>")) or "/classes/" in frame.f_code.co_filename:
        return None
    lines[0] += 1
    if lines[0] % 5 == 0:
        time.sleep(0)
    return trace
def run_traced(*arguments):
    sys.settrace(trace)
    run(*arguments)
    assert lines[0]
Threads._run = run_traced
"""
FEW_THREADS = """
from pyjava.vm.threads import threads, virtual_threads
threads.max_host_threads = virtual_threads.max_host_threads = lambda: 64
threads._CROWD = 1
"""

needs_virtual_threads = pytest.mark.skipif(RELEASE < 21, reason="this library has no virtual threads")


def patched(source):
    return [sys.executable, "-c", f"{source}\nfrom pyjava.launcher.main import main\nmain()"]


def test_no_update_is_lost_under_a_line_tracer(tmp_path):
    arguments = ["-Xint", "-cp", classes_of("threads/Traced"), "Traced"]
    assert launch(patched(TRACED), *arguments, cwd=tmp_path) == launch(HOTSPOT, *arguments, cwd=tmp_path)


@needs_virtual_threads
@pytest.mark.parametrize("way", ["gate", "signal"])
def test_virtual_threads_past_the_limit_wait_in_line_and_leave_room_for_hooks(tmp_path, way):
    arguments = ["-cp", classes_of("threads/Crowd"), "Crowd", way, 300]
    assert launch(patched(FEW_THREADS), *arguments, cwd=tmp_path) == launch(HOTSPOT, *arguments, cwd=tmp_path)


@needs_virtual_threads
def test_a_line_of_virtual_threads_that_stands_still_is_an_error(tmp_path):
    command = patched(FEW_THREADS + "virtual_threads._PATIENCE = 1")
    stdout, stderr, status = launch(command, "-cp", classes_of("threads/Crowd"), "Crowd", "barrier", 100, cwd=tmp_path)
    assert (stdout, status) == ("done 0\n", 1)
    assert "There is room for 48 at once.\n" in stderr
    assert 'Exception in thread "main" java.lang.OutOfMemoryError: unable to run more virtual threads' in stderr


def test_stacks_fit_a_limit_on_address_space(tmp_path):
    limited = ["sh", "-c", 'ulimit -v 6000000; exec "$@"', "sh"]
    arguments = ["-Xmx64m", "-cp", classes_of("threads/Stacks"), "Stacks"]
    settings = {"cwd": tmp_path, "env": {"MALLOC_ARENA_MAX": 4}}  # the default grows with the number of processors
    assert launch(limited + PYJAVA, *arguments, **settings) == launch(limited + HOTSPOT, *arguments, **settings)
