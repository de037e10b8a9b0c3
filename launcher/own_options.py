"""The options that pyjava adds to those of `java`. A launch without them never imports this."""

from typing import Any

import click

from pyjava.launcher.errors import LaunchError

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
            ["--precompile"],
            is_flag=True,
            help="Run the program, and then compile all that it ran into the cache, for later runs to start in.",
        ),
        click.Option(
            ["--cache"], type=click.Choice(["show", "clear"]), help="Show what the cache holds, or empty it, and exit."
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
