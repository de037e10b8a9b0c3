"""The first of `java`'s two readings: what to launch. Options that it does not know are left for the VM's reading."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping

from pyjava.launcher.argument_stream import VARIABLE, ArgumentStream, Word
from pyjava.launcher.class_path import expand_wildcards
from pyjava.launcher.errors import LaunchError
from pyjava.launcher.old_spellings import modern_spelling, old_spelling_of
from pyjava.launcher.option_table import OptionTable
from pyjava.launcher.program import LM_CLASS, LM_JAR, LM_MODULE, LM_SOURCE, Program
from pyjava.launcher.vm_arguments import VM_OPTIONS

_CLASS_PATH = "-Djava.class.path="

# What an option lacks when no value follows it. The other options that take one name modules.
_VALUE_NAMES = {
    **dict.fromkeys(("-cp", "-classpath", "--class-path"), "class path specification"),
    **dict.fromkeys(("-p", "--module-path", "--upgrade-module-path"), "module path specification"),
    **dict.fromkeys(("-m", "--module", "-d", "--describe-module"), "module name"),
    "--source": "source version",
}
_NOT_IN_VARIABLE = {"-jar", "-m", "--module", "--dry-run", "-h", "-help", "--help", "-?", "-X", "--help-extra"}
_NOT_IN_VARIABLE |= {"-version", "--version", "-fullversion", "--full-version"}


class CommandLine:
    def __init__(self) -> None:
        self.mode = LM_CLASS
        self.target: str | None = None  # the class, jar, module[/class] or source file
        self.program_arguments: list[str] = []
        self.vm_arguments: list[str] = []
        self.own_arguments: list[str] = []  # for the options that pyjava adds to java's
        self.dependencies: list[str] = []  # the jars of --dependency, once fetched
        self.tool: str | None = None  # such as "javac"
        self.request: str | None = None  # "help", "version" or "full-version": answered instead of a launch
        self.answers_on_stderr = True
        self.shows_version = False
        self.shown_settings: str | None = None
        self.lists_modules = False
        self.validates_modules = False
        self.described_module: str | None = None
        self.is_dry_run = False
        self.disables_files = False
        self.shows_resolved_modules = False
        self.old_spellings: list[str] = []

    @property
    def program(self) -> Program | None:
        return None if self.target is None else Program(self.mode, self.target, self.program_arguments)

    @property
    def class_path(self) -> str:
        """A jar replaces what the options give. The dependencies follow."""
        given = [each.removeprefix(_CLASS_PATH) for each in self.vm_arguments if each.startswith(_CLASS_PATH)]
        if self.mode == LM_JAR and self.target:
            given.append(self.target)
        return ":".join([given[-1] if given else ".", *self.dependencies])

    @property
    def inspects_modules(self) -> bool:
        return self.lists_modules or self.validates_modules or self.described_module is not None

    @property
    def lacks_a_task(self) -> bool:
        return self.target is None and not (self.request or self.inspects_modules)


LAUNCHER_OPTIONS: OptionTable[CommandLine] = OptionTable()
acts = LAUNCHER_OPTIONS.acts


@acts("-cp <path>", "-classpath <path>", "--class-path <path>", summary="Directories, jars and dir/*, joined by ':'.")
def _set_class_path(line: CommandLine, path: str) -> None:
    line.vm_arguments.append(_CLASS_PATH + expand_wildcards(path))


@acts("-jar", summary="Run the Main-Class of the jar that follows the options.")
def _launch_jar(line: CommandLine, _: str) -> None:
    _choose_mode(line, LM_JAR, "-jar")


@acts("-m <module>[/<class>]", "--module <module>[/<class>]", summary="Run a module's main class.")
def _launch_module(line: CommandLine, target: str) -> None:
    _choose_mode(line, LM_MODULE, "--module")
    line.vm_arguments.append(f"-Djdk.module.main={target.partition('/')[0]}")
    line.target = target


@acts("--source <release>", summary="Treat the file that follows the options as source code of that release.")
def _launch_source(line: CommandLine, release: str) -> None:
    line.mode = LM_SOURCE
    line.vm_arguments.append(f"-Djdk.internal.javac.source={release}")


@acts("--dry-run", summary="Start the VM and load the main class, but do not run it.")
def _dry_run(line: CommandLine, _: str) -> None:
    line.is_dry_run = True


@acts("--list-modules", summary="List the observable modules and exit.")
def _list_modules(line: CommandLine, _: str) -> None:
    line.lists_modules = True


@acts("-d <module>", "--describe-module <module>", summary="Describe a module and exit.")
def _describe_module(line: CommandLine, module: str) -> None:
    line.described_module = module


@acts("--validate-modules", summary="Check the module path for conflicts and exit.")
def _validate_modules(line: CommandLine, _: str) -> None:
    line.validates_modules = True
    line.vm_arguments.append("-Djdk.module.validation=true")


@acts("--show-module-resolution", summary="Trace the resolution of modules at start-up.")
def _show_module_resolution(line: CommandLine, _: str) -> None:
    line.vm_arguments.append("-Djdk.module.showModuleResolution=true")


@acts("--show-resolved-modules", summary="List the modules of the boot layer and go on.")
def _show_resolved_modules(line: CommandLine, _: str) -> None:
    line.shows_resolved_modules = True


@acts("-XshowSettings", "-XshowSettings:<section>", summary="Show settings (all, vm, properties, locale...) and go on.")
def _show_settings(line: CommandLine, section: str) -> None:
    line.shown_settings = f"-XshowSettings:{section}" if section else "-XshowSettings"


@acts("-Xdiag", summary="Print the stack trace behind a launcher error.")
def _diagnose(line: CommandLine, _: str) -> None:
    line.vm_arguments.append("-Dsun.java.launcher.diag=true")


@acts("-showversion", "--show-version", summary="Print the version and go on.")
def _show_version(line: CommandLine, _: str) -> None:
    line.shows_version = True


@acts("-version", "--version", summary="Print the version and exit.")
def _request_version(line: CommandLine, _: str) -> None:
    line.request = "version"


@acts("-fullversion", "--full-version", summary="Print the version in one line and exit.")
def _request_full_version(line: CommandLine, _: str) -> None:
    line.request = "full-version"


@acts("-help", "-h", "-?", "-X", "--help", "--help-extra", summary="Print this help and exit.")
def _request_help(line: CommandLine, _: str) -> None:
    line.request = "help"


LAUNCHER_OPTIONS.accepts(
    "-server", "-client", "-XXaltjvm=<vm>", "-splash:<image>", summary="There is one kind of VM, and no window."
)

_ANSWERING = (_show_version, _request_version, _request_full_version, _request_help)


def parse_command_line(arguments: list[str], environment: Mapping[str, str]) -> CommandLine:
    line = CommandLine()
    if arguments and arguments[0].partition("=")[0] == "--tool":
        from pyjava.launcher.jdk_tools import java_arguments_of

        line.tool, *words = [*arguments[0].split("=", 1)[1:], *arguments[1:]] or [""]
        stream = ArgumentStream(java_arguments_of(line.tool, words, environment), None)
        stream.expands_files = False
    else:
        if (variable := environment.get(VARIABLE)) is not None:
            print(f"NOTE: Picked up {VARIABLE}: {variable}", file=sys.stderr)
        stream = ArgumentStream(arguments, variable)
        if "CLASSPATH" in environment:
            _set_class_path(line, environment["CLASSPATH"])
    while line.target is None and line.request is None and stream.peek():
        word = stream.take()
        if word.from_variable:
            _check_allowed_in_variable(word)
        if word.text.startswith("-"):
            _read_option(word, stream, line)
        else:
            line.target = word.text
    line.program_arguments = stream.rest()
    if line.mode == LM_JAR and line.lacks_a_task:
        raise LaunchError("Error: -jar requires jar file specification", with_usage=True)
    if line.mode == LM_CLASS and line.target is not None:
        if not any(argument.startswith("-Djava.class.path=") for argument in line.vm_arguments):
            _set_class_path(line, ".")
        if line.target.endswith(".java") and os.path.exists(line.target):
            line.mode = LM_SOURCE
    return line


def _read_option(word: Word, stream: ArgumentStream, line: CommandLine) -> None:
    text = word.text
    if text.startswith("--source") and len(parts := text.split()) > 1:  # a #! line passes its options as one word
        stream.put_back([Word(part) for part in parts])
    elif text == "--disable-@files":
        stream.expands_files, line.disables_files = False, True
    elif found := LAUNCHER_OPTIONS.find(text):
        option, value = found
        if option.apply in _ANSWERING:
            line.answers_on_stderr = not text.startswith("--")
        if LAUNCHER_OPTIONS.takes_next_word(text.partition("=")[0]):
            value = _read_value(text, stream)
        if option.apply:
            option.apply(line, value)
    elif old := old_spelling_of(text):
        line.old_spellings.append(old)
        line.vm_arguments += modern_spelling(text, old)
    elif VM_OPTIONS.takes_next_word(name := text.partition("=")[0] if text.startswith("--") else text):
        line.vm_arguments.append(f"{'--module-path' if name == '-p' else name}={_read_value(text, stream)}")
    elif text.startswith("--") and not VM_OPTIONS.find(text):
        _read_own_option(text, stream, line)
    else:
        line.vm_arguments.append(text)


def _read_value(option: str, stream: ArgumentStream) -> str:
    name, equals, value = option.partition("=")
    following = None if equals else stream.peek()
    if following and not following.text.startswith("-"):
        value = stream.take().text
    elif not equals:
        raise _missing_value(option)
    if not value and _VALUE_NAMES.get(name) != "class path specification":
        raise _missing_value(option)
    return value


def _missing_value(option: str) -> LaunchError:
    what = _VALUE_NAMES.get(option.partition("=")[0], "modules to be specified")
    return LaunchError(f"Error: {option} requires {what}", with_usage=True)


def _read_own_option(text: str, stream: ArgumentStream, line: CommandLine) -> None:
    from pyjava.launcher.own_options import words_taken_by  # importing click takes a fifth of a warm start

    if (count := words_taken_by(text)) is None:
        line.vm_arguments.append(text)  # for the VM to refuse, or to ignore on request
    else:
        line.own_arguments += [text, *(stream.take().text for _ in range(count) if stream.peek())]


def _choose_mode(line: CommandLine, mode: int, option: str) -> None:
    if line.mode == LM_SOURCE:
        raise LaunchError(f"Error: Option {option} is not allowed with --source")
    line.mode = mode


def _check_allowed_in_variable(word: Word) -> None:
    if not word.text.startswith("-"):
        raise LaunchError(f"Error: Cannot specify main class in environment variable {VARIABLE}")
    if word.text.partition("=")[0] in _NOT_IN_VARIABLE:
        place = f" in {word.file}" if word.file else ""
        raise LaunchError(f"Error: Option {word.text}{place} is not allowed in environment variable {VARIABLE}")


def vm_arguments_among(words: list[str]) -> list[str]:
    """For a caller that starts a VM with `java`'s options, and launches nothing."""
    line = parse_command_line(words, {})
    if stray := (line.tool and "--tool") or line.target or line.request or next(iter(line.own_arguments), None):
        raise LaunchError(f"not an option of the VM: {stray}")
    return line.vm_arguments
