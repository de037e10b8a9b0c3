"""The `pyjava` command. This file owns the process: its signals, its collector's settings and its end."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # `signal` would import enum
import gc
import os
import sys
from contextlib import suppress
from typing import Any, NoReturn

from pyjava.diagnostics.errors import DiagnosticsError
from pyjava.launcher.command_line import CommandLine, parse_command_line
from pyjava.launcher.errors import LaunchError
from pyjava.launcher.program import LM_CLASS, LM_JAR, LM_SOURCE
from pyjava.vm.host.build import UnsupportedPython, check_build
from pyjava.vm.image.errors import JavaHomeError


def main() -> NoReturn:
    gc.disable()  # start-up makes almost no garbage
    if _signal.getsignal(_signal.SIGINT) is _signal.default_int_handler:
        _signal.signal(_signal.SIGINT, _signal.SIG_DFL)  # until the class library takes it
    try:
        status = run_command(sys.argv[1:])
    except (JavaHomeError, UnsupportedPython, DiagnosticsError) as error:
        status = _refuse(LaunchError(f"Error: {error}"))
    except LaunchError as error:
        status = _refuse(error)
    except BaseException as fault:
        from pyjava.launcher.fault_report import report_fault

        status = report_fault(fault)
    os._exit(status & 0xFF)  # daemon threads may still be unwinding, and Python's own finalisation is slow


def run_command(arguments: list[str]) -> int:
    line = parse_command_line(arguments, os.environ)
    own_options = _parse_own_options(line)
    if (directory := own_options.get("make_java_home")) is not None:
        from pyjava.launcher.java_home import check_is_free, make_java_home

        check_is_free(directory)
        make_java_home(directory, _choose_library(line, own_options))
        return 0
    if own_options.get("cache"):
        from pyjava.launcher.cache_command import run_cache_command

        _write(1, run_cache_command(own_options["cache"]))
        return 0
    if line.request == "help":
        from pyjava.launcher.usage import help_text

        _write(2 if line.answers_on_stderr else 1, help_text())
        return 0

    check_build()  # before the imports that rely on it
    from pyjava.launcher.java_main import create_vm, run_java_main
    from pyjava.vm.host.collector import take_over_collector

    questions = None
    if own_options.get("explain"):
        from pyjava.diagnostics.explain.questions import Questions

        form, path = own_options["explain_format"], own_options["explain_file"]
        source_path, step_limit = own_options["explain_source"], own_options["explain_steps"]
        questions = Questions(
            own_options["explain"], form, path, source_path, step_limit, has_program=bool(line.program)
        )
    if line.lacks_a_task and not (questions and questions.need_no_vm):
        own_options = {}  # `create_vm` refuses the line, so nothing is fetched for it
    java_home = _choose_library(line, own_options)
    if own_options.get("dependency"):
        from pyjava.launcher.downloads import jars_of

        line.dependencies = jars_of(own_options["dependency"])
    if questions and questions.need_no_vm:
        target = line.target or ""
        main_class, is_main_jar = target if line.mode == LM_CLASS else "", line.mode == LM_JAR and bool(target)
        return questions.answer_from_files(java_home, line.class_path, main_class, is_main_jar)
    vm = create_vm(line, java_home)
    if questions:
        questions.listen_to(vm)
    if not own_options.get("precompile"):
        return run_java_main(vm, line, take_over_collector)

    from pyjava.launcher.precompiling import precompile_what_ran, prepare_to_precompile

    prepare_to_precompile(vm)
    return run_java_main(vm, line, take_over_collector, precompile_what_ran)


def _parse_own_options(line: CommandLine) -> dict[str, Any]:
    if not line.own_arguments:
        return {}
    from pyjava.launcher.own_options import parse_own_options

    return parse_own_options(line.own_arguments)


def _choose_library(line: CommandLine, own_options: dict[str, Any]) -> str | None:
    """The Java home. None leaves it to PYJAVA_HOME, and then to the default."""
    if own_options.get("jdk") is not None:
        from pyjava.launcher.downloads import home_of_jdk

        return home_of_jdk(own_options["jdk"])
    named: str | None = own_options.get("java_home")
    if line.mode == LM_SOURCE and not (named or os.environ.get("PYJAVA_HOME")):
        from pyjava.fetching.installed import newest_jdk_with

        return newest_jdk_with("jdk.compiler")
    return named


def _refuse(error: LaunchError) -> int:
    _write(1, error.stdout)
    _write(2, error.stderr)
    if error.with_usage:
        from pyjava.launcher.usage import short_usage

        _write(2, short_usage())
    return error.status


def _write(descriptor: int, text: str) -> None:
    with suppress(OSError), open(descriptor, "wb", closefd=False) as stream:  # the reader may have left
        stream.write(os.fsencode(text))
