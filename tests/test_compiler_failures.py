"""Whatever goes wrong in tier 2, the program goes on in tier 1. In strict mode it ends instead."""

import re
import subprocess
import sys
from threading import Timer

import pytest
from support.fixtures import classes_of
from support.launch import HANG_SECONDS, environment

PRELUDE = """
import _thread, os, resource, sys
from pyjava.launcher.main import main
from pyjava.vm.host.memory_use import PAGE_SIZE, process_pages
from pyjava.vm.tier2.policy import background
from pyjava.vm.tier2.runtime import loading

loading.code_version = lambda: str(os.getpid())  # so that no machine code comes from the cache

def failing(error):
    def fail(*_, **__):
        raise error
    return fail

def while_loading(kind, limit):
    load = loading.compile_module
    def limited(*arguments, **named):
        before = resource.getrlimit(kind)
        resource.setrlimit(kind, (limit(), before[1]))
        try:
            return load(*arguments, **named)
        finally:
            resource.setrlimit(kind, before)
    loading.compile_module = limited
"""
UNAVAILABLE, REFUSED = "compiler unavailable: ", r"UntilInputEnds::run .* not compiled: "
# What breaks tier 2, and the line of -XX:+PrintCompilation that says so.
FAULTS = {
    "llvmlite is missing": ("sys.modules['llvmlite'] = None", UNAVAILABLE + "ModuleNotFoundError"),
    "llvmlite is broken": (
        "import llvmlite.utils; llvmlite.utils.get_library_name = lambda: 'absent.so'",
        UNAVAILABLE + "OSError",
    ),
    "no descriptors": ("while_loading(resource.RLIMIT_NOFILE, lambda: 0)", UNAVAILABLE + ".*Too many open files"),
    "no address space": (
        "while_loading(resource.RLIMIT_AS, lambda: process_pages()[0] * PAGE_SIZE + (100 << 20))",
        UNAVAILABLE + "the process is too near its limit",
    ),
    "no thread to compile": ("background.start_host_thread = failing(RuntimeError('none'))", UNAVAILABLE + "Runtime"),
    "no thread to tick": (
        "from pyjava.vm.tier2.runtime import environment\n"
        "environment._thread = type('', (), {'start_new_thread': failing(RuntimeError('none'))})",
        UNAVAILABLE + "RuntimeError: none",
    ),
    "lowering fails": (
        "from pyjava.vm.tier2.compile.lowering import Lowering; Lowering._lower_method = failing(KeyError('wrong'))",
        REFUSED + "KeyError: 'wrong'",
    ),
    "the text is malformed": (
        "from pyjava.vm.tier2.compile.frame import CompiledFrame\n"
        "CompiledFrame.finish = lambda *_: 'define void @method() {\\n%a = add i8 %a, 1\\nret void\\n}'",
        REFUSED + "RuntimeError",
    ),
}
QUICK = [("llvmlite is missing", "-Xmixed"), ("no descriptors", "-Xcomp"), ("lowering fails", "-Xcomp")]


def run_until(line_pattern, fault, mode, threads=1, is_strict=False):
    """Ends the program's input once its log has such a line. Gives the later output, the errors and the status."""
    program = [mode, "-XX:+PrintCompilation", "-cp", classes_of("tiers/UntilInputEnds"), "UntilInputEnds", str(threads)]
    command = [sys.executable, "-c", f"{PRELUDE}\n{fault}\nmain()", *program]
    pipe, variables = subprocess.PIPE, environment({"PYJAVA_STRICT": "1" * is_strict})
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=variables, text=True) as child:
        watchdog = Timer(HANG_SECONDS, child.kill)
        watchdog.start()
        try:
            any(re.search(line_pattern, line) for line in child.stdout)
            child.stdin.close()
            return child.stdout.read(), child.stderr.read(), child.wait()
        finally:
            watchdog.cancel()
            child.kill()


@pytest.mark.parametrize(
    ("name", "mode"),
    [
        pytest.param(name, mode, marks=[] if (name, mode) in QUICK else [pytest.mark.slow])
        for name in FAULTS
        for mode in ("-Xmixed", "-Xcomp")
    ],
)
def test_the_program_goes_on(name, mode):
    fault, report = FAULTS[name]
    output, errors, status = run_until(report, fault, mode)
    assert (errors, status) == ("", 7)
    assert "still turning" in output


@pytest.mark.parametrize(("name", "mode"), [("llvmlite is missing", "-Xcomp"), ("lowering fails", "-Xmixed")])
def test_strict_mode_makes_it_a_fault(name, mode):
    fault, report = FAULTS[name]
    _, errors, status = run_until(report, fault, mode, is_strict=True)
    assert re.match(r"pyjava: internal error: .* failed: (ModuleNotFoundError|KeyError)", errors)
    assert status == 70


def test_exit_while_machine_code_loops():
    output, errors, status = run_until(r"UntilInputEnds::run .* \d+ ms", "", "-Xmixed", threads=3, is_strict=True)
    assert (errors, status) == ("", 7)
    assert "still turning" in output
