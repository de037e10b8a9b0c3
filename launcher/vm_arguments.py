"""The second of `java`'s two readings: the options of the VM itself, which may also come from JAVA_TOOL_OPTIONS."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Mapping

from pyjava.launcher.errors import LaunchError, bad_vm_option, vm_cannot_start
from pyjava.launcher.option_table import OptionTable
from pyjava.launcher.vm_settings import VmSettings, parse_size

# HotSpot's own bounds.
MIN_STACK, MAX_STACK = 136 << 10, 1 << 30
MIN_INITIAL_HEAP, MIN_MAX_HEAP = 1 << 20, 2 << 20

MIN_CACHE = 1 << 20

# The launcher's way of passing these on: they are no part of `RuntimeMXBean.getInputArguments`.
_NOT_INPUT_ARGUMENTS = ("-Djava.class.path=", "-Dsun.java.command=", "-Dsun.java.launcher")
_REMOVED_PROPERTIES = {
    "java.ext.dirs": " Use -classpath instead.",
    "java.endorsed.dirs": "Endorsed standards and standalone APIs\n"
    "in modular form will be supported via the concept of upgradeable modules.",
}
_RESERVED_PROPERTIES = tuple(
    f"jdk.module.{name}."
    for name in (
        *("path", "upgrade.path", "addmods", "limitmods", "addreads", "addexports", "addopens", "patch"),
        *("enable.native.access", "illegal.native.access"),
    )
)
_MAY_BE_IDLE = ("-XX:", "-Xlog", "-verbose:", "-Xprof", "-Dcom.sun.management.")
# What `java` says of an option that starts so, and is not declared below.
_COMPLAINTS = {"-Xverify": "Unrecognized verification option", "-Xcheck": "Unrecognized check option"}

VM_OPTIONS: OptionTable[VmSettings] = OptionTable()
acts, accepts = VM_OPTIONS.acts, VM_OPTIONS.accepts
Apply = Callable[[VmSettings, str], None]


def _sets_property(name: str) -> Apply:
    return lambda settings, value: settings.options.properties.update({name: value})


def _adds_property(prefix: str) -> Apply:
    return lambda settings, value: settings.add_numbered(prefix, value)


def _sets(attribute: str, value: object) -> Apply:
    return lambda settings, _: setattr(settings.options, attribute, value)


def _sets_assertions(enabled: bool) -> Apply:
    def apply(settings: VmSettings, scope: str) -> None:
        if scope:
            settings.options.assertion_rules.append((scope, enabled))
        else:
            settings.options.user_assertions = enabled

    return apply


@acts("-D<name>=<value>", summary="Set a system property.")
def _define_property(settings: VmSettings, definition: str) -> None:
    name, _, value = definition.partition("=")
    if value and name in _REMOVED_PROPERTIES:
        raise bad_vm_option(stdout=f"-D{definition} is not supported. {_REMOVED_PROPERTIES[name]}")
    if f"{name}.".startswith(_RESERVED_PROPERTIES):
        settings.warnings.append(f"Ignoring -D{name}, which is reserved for the module options")
    else:
        settings.options.properties[name] = value


# Modules

for _spellings, _apply, _summary in (
    (("-p <path>", "--module-path <path>"), _sets_property("jdk.module.path"), "Where to find modules."),
    (("--upgrade-module-path <path>",), _sets_property("jdk.module.upgrade.path"), "Replace upgradeable modules."),
    (("--add-modules <modules>",), _adds_property("jdk.module.addmods"), "Resolve further root modules."),
    (("--limit-modules <modules>",), _sets_property("jdk.module.limitmods"), "Limit the observable modules."),
    (("--add-reads <module>=<targets>",), _adds_property("jdk.module.addreads"), "Make a module read others."),
    (("--add-exports <module>/<package>=<targets>",), _adds_property("jdk.module.addexports"), "Export a package."),
    (("--add-opens <module>/<package>=<targets>",), _adds_property("jdk.module.addopens"), "Open a package."),
    (
        ("--enable-native-access <modules>",),
        _adds_property("jdk.module.enable.native.access"),
        "Let modules call restricted methods.",
    ),
    (
        ("--illegal-native-access=<mode>",),
        _sets_property("jdk.module.illegal.native.access"),
        "For other modules: allow, warn or deny.",
    ),
):
    acts(*_spellings, summary=_summary)(_apply)


@acts("--patch-module <module>=<path>", summary="Override or add classes of a module.")
def _patch_module(settings: VmSettings, patch: str) -> None:
    module, equals, path = patch.partition("=")
    if not equals:
        raise bad_vm_option(stdout="Missing '=' in --patch-module specification")
    if module == "java.base" and module in settings.options.patched_modules:  # the library checks the others
        raise vm_cannot_start("Cannot specify java.base more than once to --patch-module")
    settings.options.patched_modules[module] = path.split(":")
    settings.add_numbered("jdk.module.patch", patch)


@acts("--sun-misc-unsafe-memory-access=<mode>", summary="allow, warn, debug or deny.")
def _set_unsafe_access(settings: VmSettings, mode: str) -> None:
    if mode not in ("allow", "warn", "debug", "deny"):
        raise bad_vm_option(f"Value specified to --sun-misc-unsafe-memory-access not recognized: '{mode}'")
    settings.options.properties["sun.misc.unsafe.memory.access"] = mode


# Classes


@acts("-Xbootclasspath/a:<path>", summary="Append to the bootstrap loader's path.")
def _append_to_boot_path(settings: VmSettings, path: str) -> None:
    settings.options.boot_class_path += filter(None, path.split(":"))


@acts("-javaagent:<jar>[=<options>]", summary="Start a java.lang.instrument agent.")
def _add_agent(settings: VmSettings, agent: str) -> None:
    jar, equals, agent_options = agent.partition("=")
    settings.options.agents.append((jar, agent_options if equals else None))
    settings.add_numbered("jdk.module.addmods", "java.instrument")


@acts("-agentlib:jdwp=<options>", "-Xrunjdwp:<options>", summary="Let a debugger attach. See -agentlib:jdwp=help.")
def _add_debugger(settings: VmSettings, text: str) -> None:
    from pyjava.vm.debug.jdwp.options import HELP, BadOptions, parse_options

    if text == "help":
        raise LaunchError(stdout=HELP, status=0)
    if settings.options.debugger is not None:
        raise LaunchError(
            "ERROR: Cannot load this JVM TI agent twice, check your java command line for duplicate jdwp options.",
            stdout="Error occurred during initialization of VM\nagent library failed Agent_OnLoad: jdwp",
        )
    try:
        parse_options(text)
    except BadOptions as error:
        raise LaunchError(*error.args) from None
    settings.options.debugger = text


acts("--enable-preview", summary="Load classes that use preview features.")(_sets("enable_preview", True))
acts("-Xverify:none", "-noverify", summary="Verify no class.")(_sets("verify", "none"))
acts("-Xverify:remote", summary="Verify all but the bootstrap loader's classes (default).")(_sets("verify", "remote"))
acts("-Xverify:all", "-Xverify", summary="Verify every class.")(_sets("verify", "all"))

acts(
    *("-ea", "-ea:<scope>", "-enableassertions", "-enableassertions:<scope>"),
    summary="Enable assertions: everywhere, in a class, or in a package tree (name...).",
)(_sets_assertions(True))
acts(
    *("-da", "-da:<scope>", "-disableassertions", "-disableassertions:<scope>"),
    summary="Disable them likewise.",
)(_sets_assertions(False))
acts("-esa", "-enablesystemassertions", summary="Enable the library's assertions.")(_sets("system_assertions", True))
acts("-dsa", "-disablesystemassertions", summary="Disable them.")(_sets("system_assertions", False))


# Memory and execution


def _size(option: str, text: str, meaning: str, least: int = 0) -> int:
    size = parse_size(text)
    if size is None or size < least:
        raise bad_vm_option(f"Invalid {meaning}: {option}{text}")
    return size


@acts("-Xmx<size>", "-XX:MaxHeapSize=<size>", summary="Limit the heap.")
def _set_max_heap(settings: VmSettings, size: str) -> None:
    settings.options.max_heap = _size("-Xmx", size, "maximum heap size", least=1)


@acts("-Xms<size>", summary="The heap's initial size.")
def _set_initial_heap(settings: VmSettings, size: str) -> None:
    settings.options.initial_heap = _size("-Xms", size, "initial heap size") or None


@acts("-Xss<size>", summary="Each thread's stack size, which sets how deep it may call.")
def _set_stack_size(settings: VmSettings, size: str) -> None:
    settings.given_stack_size = _size("-Xss", size, "thread stack size")
    if settings.given_stack_size > MAX_STACK:
        too_large = "The specified size exceeds the maximum representable size."
        raise bad_vm_option(f"Invalid thread stack size: -Xss{size}", too_large)


acts("-Xint", summary="Never compile to machine code.")(_sets("compilation", "interpreted"))
acts("-Xmixed", summary="Compile hot code to machine code (default).")(_sets("compilation", "mixed"))
acts("-Xcomp", summary="Compile to machine code as early as possible.")(_sets("compilation", "compiled"))


@acts("-Xrs", summary="Leave signals alone: one ends the process without running shutdown hooks.")
def _reduce_signal_usage(settings: VmSettings, _: str) -> None:
    settings.options.flags["ReduceSignalUsage"] = True


@acts("--finalization=<mode>", summary="enabled (default) or disabled.")
def _set_finalization(settings: VmSettings, mode: str) -> None:
    if mode not in ("enabled", "disabled"):
        raise bad_vm_option(f"Invalid finalization value '{mode}', must be 'disabled' or 'enabled'.")
    settings.options.flags["Finalization"] = mode == "enabled"


@acts("-XX:<flag>", summary="A flag of HotSpot. Most have no effect; one that HotSpot lacks is refused.")
def _set_flag(settings: VmSettings, flag: str) -> None:
    from pyjava.launcher.vm_flags import set_flag

    set_flag(settings, flag)


# Logs


@acts(
    "-Xlog",
    "-Xlog:<what>[:<output>[:<decorators>]]",
    summary="Log class+load, +init, +unload, +resolve or verification.",
)
def _configure_log(settings: VmSettings, setting: str) -> None:
    from pyjava.launcher.log_options import configure_log

    configure_log(settings.logs, setting)


@acts("-verbose:class", "-verbose", summary="Print each class as it is loaded or unloaded.")
def _log_classes(settings: VmSettings, _: str) -> None:
    _configure_log(settings, "class+load,class+unload")


accepts("-verbose<other>", "-Xloggc:<file>", summary="Logs that pyjava does not keep, with a warning.")
accepts("-Xshare:auto", "-Xshare:on", "-Xshare:off", summary="The cache takes the place of class data sharing.")
accepts(
    *("-Xmn<size>", "-Xminf<ratio>", "-Xmaxf<ratio>", "-Xnoclassgc", "-Xbatch", "-Xmaxjitcodesize<size>"),
    summary="Tuning of HotSpot's collectors and compilers.",
)
accepts("-Xdebug", "-Xnoagent", "-Xprof", "-native", "--illegal-access=<mode>", summary="Obsolete.")


@acts("-Xcheck:jni", summary="Report native code that misuses JNI.")
def _check_jni(settings: VmSettings, _: str) -> None:
    settings.options.flags["CheckJNICalls"] = True


def parse_vm_arguments(arguments: list[str], environment: Mapping[str, str]) -> VmSettings:
    arguments = [*_from_variable("JAVA_TOOL_OPTIONS", environment), *arguments]
    arguments += _from_variable("_JAVA_OPTIONS", environment)
    arguments = [expanded for argument in arguments for expanded in _expand_options_file(argument)]
    arguments = [*_from_settings_file(arguments), *arguments]
    settings = VmSettings()
    for argument in arguments:  # this flag reaches back to the options before it
        if argument in ("-XX:+IgnoreUnrecognizedVMOptions", "-XX:-IgnoreUnrecognizedVMOptions"):
            settings.ignores_unknown = "+" in argument
    for argument in arguments:
        _apply_argument(settings, argument)
    settings.options.arguments = [each for each in arguments if not each.startswith(_NOT_INPUT_ARGUMENTS)]
    _settle_sizes(settings)
    settings.options.cache_size = cache_size_in(os.environ)  # the API too reads it
    _warn(settings)
    return settings


def _warn(settings: VmSettings) -> None:
    if any(argument.startswith(_MAY_BE_IDLE) for argument in settings.options.arguments):
        from pyjava.launcher.idle_options import warnings_of_idle_options

        settings.warnings += warnings_of_idle_options(settings)
    if settings.options.flags.get("PrintWarnings", True):
        for warning in settings.warnings:
            print(f"pyjava warning: {warning}", file=sys.stderr)


def _apply_argument(settings: VmSettings, argument: str) -> None:
    found = None if VM_OPTIONS.takes_next_word(argument) else VM_OPTIONS.find(argument)
    if found:
        option, value = found
        if option.apply:
            option.apply(settings, value)
    elif argument in ("-agentlib:jdwp", "-Xrunjdwp"):
        _add_debugger(settings, "")
    elif argument.startswith(("-agentlib:", "-agentpath:", "-Xrun")):
        raise vm_cannot_start(f"pyjava cannot load a native agent: {argument}")
    elif argument.startswith(("-Xbootclasspath:", "-Xbootclasspath/p:")):
        raise bad_vm_option(stdout=f"{argument.partition(':')[0]} is no longer a supported option.")
    elif argument == "-green":
        raise bad_vm_option("Green threads support not available")
    elif not settings.ignores_unknown:
        complaint = next((text for start, text in _COMPLAINTS.items() if argument.startswith(start)), None)
        raise bad_vm_option(f"{complaint or 'Unrecognized option'}: {argument}")


def cache_size_in(environment: Mapping[str, str]) -> int | None:
    if not (text := environment.get("PYJAVA_CACHE_SIZE", "").strip()):
        return None
    if not (size := parse_size(text)) or size < MIN_CACHE:
        raise LaunchError(f"Error: PYJAVA_CACHE_SIZE must be a size of 1m or more, such as 500m or 2g, not {text}")
    return size


def _settle_sizes(settings: VmSettings) -> None:
    options = settings.options
    if 0 < settings.given_stack_size < MIN_STACK:
        advice = f"Specify at least {MIN_STACK >> 10}k"
        raise bad_vm_option(stdout=f"\nThe Java thread stack size specified is too small. {advice}")
    options.stack_size = min(settings.given_stack_size, MAX_STACK) or options.stack_size
    if options.max_heap and (options.initial_heap or 0) > options.max_heap:
        raise vm_cannot_start("Initial heap size set to a larger value than the maximum heap size")
    if options.max_heap and options.max_heap < MIN_MAX_HEAP:
        raise vm_cannot_start("Too small maximum heap")
    if options.initial_heap and options.initial_heap < MIN_INITIAL_HEAP:
        raise vm_cannot_start("Too small initial heap")


def _from_variable(name: str, environment: Mapping[str, str]) -> list[str]:
    if name not in environment:
        return []
    print(f"Picked up {name}: {environment[name]}", file=sys.stderr)
    return _split(environment[name], name)


def _expand_options_file(argument: str) -> list[str]:
    option, _, path = argument.partition("=")
    if option != "-XX:VMOptionsFile":
        return [argument]
    from pyjava.launcher.argument_files import read_text

    try:
        return _split(read_text(path), path)
    except OSError:
        raise bad_vm_option(f"Could not open options file '{path}'") from None


def _from_settings_file(arguments: list[str]) -> list[str]:
    """That of the last -XX:Flags. It has flags without their `-XX:`, and every other option overrides them."""
    paths = [each.partition("=")[2] for each in arguments if each.startswith("-XX:Flags=")]
    if not paths:
        return []
    from pyjava.launcher.argument_files import read_text

    try:
        lines = read_text(paths[-1]).splitlines()
    except OSError:
        raise bad_vm_option(f"Could not open settings file {paths[-1]}") from None
    return [f"-XX:{flag}" for line in lines for flag in _split(f" {line}".partition(" #")[0], paths[-1])]


def _split(text: str, origin: str) -> list[str]:
    from pyjava.launcher.argument_files import split_variable

    if (words := split_variable(text)) is None:
        raise bad_vm_option(f"Unmatched quote in {origin}")
    return words
