"""The command's help, from the tables of its options."""

from __future__ import annotations

from typing import Any

import click

from pyjava.diagnostics.explain.catalogue import QUESTIONS
from pyjava.launcher.command_line import LAUNCHER_OPTIONS
from pyjava.launcher.own_options import COMMAND
from pyjava.launcher.vm_arguments import VM_OPTIONS

USAGE = """\
Usage: pyjava [options] <main class> [arguments...]
       pyjava [options] -jar <jar> [arguments...]
       pyjava [options] -m <module>[/<main class>] [arguments...]
       pyjava [options] <source file>.java [arguments...]
"""
_FURTHER_SOURCES = [
    ("@<file>", "Read further options from a file."),
    ("--disable-@files", "Stop reading such files."),
    ("JDK_JAVA_OPTIONS", "Options that go before the command line's."),
    ("JAVA_TOOL_OPTIONS, _JAVA_OPTIONS", "VM options that go before, and after, all others."),
    ("CLASSPATH", "The class path, unless an option gives one."),
    ("PYJAVA_HOME", "The Java home, unless --java-home or --jdk gives one."),
    ("PYJAVA_CACHE", "Where translated code is kept. The default is ~/.cache/pyjava."),
    ("PYJAVA_CACHE_SIZE", "How large that may grow, such as 2g. The default is 512m."),
    ("PYJAVA_AUTO_COMPILE", "0 turns off the second process that compiles a large program for its later runs."),
]


def short_usage() -> str:
    return f"{USAGE}\nFor the options, run: pyjava --help\n"


def help_text() -> str:
    context = click.Context(COMMAND, max_content_width=120)
    page = context.make_formatter()
    page.write(USAGE)
    with page.section("Questions, as --explain=<question>"):
        page.write_dl([(each.name + each.argument, each.summary) for each in QUESTIONS.values()])
    sections: dict[str, Any] = {"Launching": LAUNCHER_OPTIONS.options, "The virtual machine": VM_OPTIONS.options}
    for title, options in sections.items():
        with page.section(title):
            page.write_dl([(", ".join(option.spellings), option.summary) for option in options if option.apply])
    with page.section("Only in pyjava"):
        page.write_dl([record for option in COMMAND.params if (record := option.get_help_record(context))])
    with page.section("Files and variables"):
        page.write_dl(_FURTHER_SOURCES)
    with page.section("Accepted, with no effect"):
        idle = [option for options in sections.values() for option in options if not option.apply]
        page.write_text(", ".join(spelling for option in idle for spelling in option.spellings))
    return page.getvalue()
