"""The options that pyjava adds to those of `java`, and the command's help. A launch without them never imports this."""

from typing import Any

import click

from pyjava.launcher.command_line import LAUNCHER_OPTIONS
from pyjava.launcher.errors import LaunchError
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
    ("PYJAVA_HOME", "The Java home, unless --java-home gives one."),
    ("PYJAVA_CACHE", "Where translated code is kept. The default is ~/.cache/pyjava."),
]

COMMAND = click.Command(
    "pyjava",
    add_help_option=False,
    params=[
        click.Option(
            ["--java-home"],
            metavar="<directory>",
            help="Run the class library of this JDK or JRE (17, 21 or 25) instead of the bundled one.",
        ),
        click.Option(
            ["--make-java-home"],
            metavar="<directory>",
            help="Create a Java home whose bin/java is pyjava, for JAVA_HOME and child JVMs, and exit.",
        ),
        click.Option(
            ["--explain"],
            multiple=True,
            metavar="<question>[:<names>]",
            help="Answer a question: startup, class, linkage, class-path, loaders, threads or code. Repeatable.",
        ),
        click.Option(
            ["--explain-format"],
            type=click.Choice(["text", "json", "trace"]),
            default="text",
            help="The form of the answers. A trace is the start-up timeline, for Perfetto.",
        ),
        click.Option(["--explain-file"], metavar="<file>", help="Write the answers to this file instead of stderr."),
    ],
)


def words_taken_by(word: str) -> int | None:
    """How many of the following words belong to this option. None if it is not one of pyjava's."""
    name, has_value, _ = word.partition("=")
    for option in COMMAND.params:
        if isinstance(option, click.Option) and name in option.opts:
            return 0 if has_value or option.is_flag else option.nargs
    return None


def parse_own_options(arguments: list[str]) -> dict[str, Any]:
    try:
        return COMMAND.make_context("pyjava", list(arguments)).params
    except click.UsageError as error:
        raise LaunchError(f"Error: {error.format_message()}") from None


def short_usage() -> str:
    return f"{USAGE}\nFor the options, run: pyjava --help\n"


def help_text() -> str:
    context = click.Context(COMMAND, max_content_width=120)
    page = context.make_formatter()
    page.write(USAGE)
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
