"""The options that pyjava adds to those of `java`. A launch without them never imports this."""

from typing import Any

import click

from pyjava.diagnostics.explain.catalogue import STEP_LIMIT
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
            ["--jdk"],
            metavar="<release>",
            help="Fetch a full JDK, such as 25 or zulu:21, and run its class library instead of the bundled one.",
        ),
        click.Option(
            ["--dependency"],
            multiple=True,
            metavar="<group>:<artifact>:<version>",
            help="Fetch a Maven artifact and all that it needs, for the class path, or with -m for the module path."
            " Repeatable.",
        ),
        click.Option(
            ["--make-java-home"],
            metavar="<directory>",
            help="Create a Java home whose java, javac and other tools are pyjava, for JAVA_HOME, and exit.",
        ),
        click.Option(
            ["--tool"],
            metavar="<name>",
            help="As the first option: run javac, jar or another tool of the JDK. All that follows is the tool's.",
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
            help="Answer one of the questions above. Names are joined by commas, and * is a wildcard. Repeatable.",
        ),
        click.Option(
            ["--explain-format"],
            type=click.Choice(["text", "json", "trace", "html"]),
            default="text",
            help="The form of the answers. A trace, of startup or profile, is for Perfetto or speedscope."
            " html is a page that replays steps.",
        ),
        click.Option(["--explain-file"], metavar="<file>", help="Write the answers to this file instead of stderr."),
        click.Option(
            ["--explain-source"],
            metavar="<path>",
            default="",
            help="Look for source files in these folders and archives first, joined by colons.",
        ),
        click.Option(
            ["--explain-steps"],
            type=click.IntRange(min=1),
            default=STEP_LIMIT,
            metavar="<number>",
            help=f"The most steps that --explain=steps records, instead of {STEP_LIMIT:,}.",
        ),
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
        options = COMMAND.make_context("pyjava", list(arguments)).params
    except click.UsageError as error:
        raise LaunchError(f"Error: {error.format_message()}") from None
    if options["jdk"] is not None and options["java_home"] is not None:
        raise LaunchError("Error: --jdk and --java-home both name the class library: give one of them")
    if options["dependency"] and options["make_java_home"] is not None:
        raise LaunchError("Error: a Java home has no class path, so --make-java-home takes no --dependency")
    if options["tool"] is not None:
        raise LaunchError("Error: --tool must come first. Give other options as in: pyjava --tool javac -J--jdk=25")
    return options
