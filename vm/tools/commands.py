"""The diagnostic commands of `jcmd`, under HotSpot's names. Each runs on a Java thread, and gives its reply."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from pyjava.vm.heap.strings import text_of
from pyjava.vm.tools.command_syntax import BOOLEAN, INT, STRING, Command, CommandError, Parameter, words_of
from pyjava.vm.tools.flags import ATTACH, GZIP_LEVELS, FlagError, Flags, change_flag

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

Run = Callable[..., str]

COMMANDS: dict[str, Command] = {}

_ALL = Parameter("-all", BOOLEAN, "Include unreachable objects, and so do not collect first")
_PARALLEL = Parameter("-parallel", INT, "Has no effect: one thread does the work")
_FILE = Parameter("filename", STRING, "The file, in which %p stands for the process's number", is_mandatory=True)
_OVERWRITE = Parameter("-overwrite", BOOLEAN, "Replace the file if it exists")


def execute(vm: Machine, line: str, for_bean: bool = False) -> str:
    if not (words := words_of(line)):
        return ""
    command = COMMANDS.get(words[0])
    if command is None or (for_bean and not command.is_in_bean):
        raise CommandError("Unknown diagnostic command")
    if words[1:] in (["-h"], ["-help"], ["--help"]):
        return command.help()
    return command.run(vm, *command.values_in(words[1:]))


def _command(
    name: str, summary: str, impact: str, *parameters: Parameter, writes: bool = False
) -> Callable[[Run], Run]:
    """What `writes` a file or a flag is kept from the bean, where a VM's restrictions could not judge it."""

    def declare(run: Run) -> Run:
        COMMANDS[name] = Command(name, summary, impact, parameters, run, is_in_bean=not writes)
        return run

    return declare


@_command(
    *("help", "Lists the commands, or describes one.", "Low"),
    Parameter("-all", BOOLEAN, "Describe each in a line"),
    Parameter("command name", STRING, "The command to describe"),
)
def _help(vm: Machine, of_all: bool | None, name: str | None) -> str:
    if name:
        return COMMANDS[name].help() if name in COMMANDS else f"Help unavailable : '{name}' : No such command\n"
    if of_all:
        return "".join(f"{each}\n\t{COMMANDS[each].summary}\n\n" for each in sorted(COMMANDS))
    lines = ["The following commands are available:", *sorted(COMMANDS), "", "'help <command>' describes one.", ""]
    return "\n".join(lines)


# Threads


@_command(
    *("Thread.print", "Prints the stack of each platform thread, and any deadlock.", "Medium"),
    Parameter("-l", BOOLEAN, "Also list the locks of java.util.concurrent that each holds"),
    Parameter("-e", BOOLEAN, "Has no effect: allocations are not counted by thread"),
)
def print_threads(vm: Machine, with_synchronizers: bool | None, is_extended: bool | None = None) -> str:
    from pyjava.vm.threads.dump import thread_dump

    return thread_dump(vm, bool(with_synchronizers))


@_command(
    *("Thread.dump_to_file", "Writes the stacks of all threads, virtual ones too. From Java 21 on.", "Medium"),
    *(_OVERWRITE, Parameter("-format", STRING, "plain or json"), _FILE),
    writes=True,
)
def _dump_threads(vm: Machine, overwrite: bool | None, form: str | None, path: str) -> str:
    from pyjava.vm.tools.exhaustion import with_process_number

    if not vm.release.dumps_threads_to_files:
        raise CommandError("Unknown diagnostic command")
    dumper, arguments = "jdk/internal/vm/ThreadDumper", (vm.strings.new(with_process_number(path)), bool(overwrite))
    if form == "json":
        reply = vm.calls.static(dumper, "dumpThreadsToJson(Ljava/lang/String;Z)[B", *arguments)
    else:
        reply = vm.calls.static(dumper, "dumpThreads(Ljava/lang/String;Z)[B", *arguments)
    return str(reply.data, errors="replace")


# The VM


@_command("VM.version", "Prints the version of the class library.", "Low")
def _version(vm: Machine) -> str:
    versions = vm.classes.initialised("java/lang/VersionProps")
    return f"pyjava version {text_of(versions.field('java_runtime_version').value)}\nJDK {vm.home.version}\n"


@_command("VM.uptime", "Prints how long the VM has run.", "Low", Parameter("-date", BOOLEAN, "Start with the date"))
def _uptime(vm: Machine, with_date: bool | None) -> str:
    now = time.time()
    date = time.strftime(f"%Y-%m-%dT%H:%M:%S.{int(now % 1 * 1000):03}%z: ", time.localtime(now)) if with_date else ""
    return f"{date}{vm.memory.uptime():.3f} s\n"


@_command("VM.command_line", "Prints the command line that started the VM.", "Low")
def _command_line(vm: Machine) -> str:
    properties, arguments = vm.options.properties, vm.options.arguments
    lines = [
        "VM Arguments:",
        *[f"jvm_args: {' '.join(arguments)} "] * bool(arguments),
        f"java_command: {properties.get('sun.java.command', '<unknown>')}",
        f"java_class_path (initial): {properties.get('java.class.path') or '<not set>'}",
        f"Launcher Type: {properties.get('sun.java.launcher', 'generic')}",
    ]
    return "\n".join([*lines, ""])


@_command("VM.system_properties", "Prints the system properties as they are now.", "Low")
def system_properties(vm: Machine) -> str:
    return str(vm.calls.static("jdk/internal/vm/VMSupport", "serializePropertiesToByteArray()[B").data, "latin-1")


@_command(
    *("VM.flags", "Prints the flags that were given, and the sizes that the VM chose.", "Low"),
    Parameter("-all", BOOLEAN, "As a table, with the flags that can be changed"),
)
def _flags(vm: Machine, as_table: bool | None) -> str:
    return vm.state(Flags).table() if as_table else vm.state(Flags).line()


@_command(
    *("VM.set_flag", "Changes a flag that 'VM.flags -all' shows as manageable.", "Low"),
    Parameter("flag name", STRING, "The flag", is_mandatory=True),
    Parameter("string value", STRING, "Its new value"),
    writes=True,
)
def _set_flag(vm: Machine, name: str, value: str | None) -> str:
    if value is None:
        return "flag value is missing\n"
    try:
        change_flag(vm, name, value, ATTACH)
    except FlagError as error:
        return f"{error}\n"
    return ""


# The heap


@_command("GC.run", "Collects garbage, even under -XX:+DisableExplicitGC.", "Medium")
def _collect(vm: Machine) -> str:
    vm.memory.collect()
    return ""


@_command("GC.run_finalization", "Calls System.runFinalization.", "Medium")
def _run_finalization(vm: Machine) -> str:
    vm.calls.static("java/lang/System", "runFinalization()V")
    return ""


@_command("GC.heap_info", "Prints the sizes of the heap and of the metaspace.", "Medium")
def _heap_info(vm: Machine) -> str:
    used, committed = vm.memory.usage()
    heap = f"heap total {committed >> 10}K, used {used >> 10}K, limit {vm.memory.limit >> 10}K"
    return f"{heap}\nMetaspace used {vm.memory.metaspace.used >> 10}K\n"


@_command("GC.class_histogram", "Prints the instances and bytes of each class.", "High", _ALL, _PARALLEL)
def print_histogram(vm: Machine, of_all: bool | None, threads: int | None = None) -> str:
    from pyjava.vm.tools.histogram import class_histogram

    return class_histogram(vm, live=not of_all)


@_command(
    *("GC.heap_dump", "Writes the heap to a file in the HPROF format.", "High"),
    *(_FILE, _ALL, Parameter("-gz", INT, "Compress with gzip, at a level from 1 to 9"), _OVERWRITE, _PARALLEL),
    writes=True,
)
def write_heap_dump(
    vm: Machine, path: str, of_all: bool | None, level: int | None, overwrite: bool | None = None, _: int | None = None
) -> str:
    from pyjava.vm.tools.exhaustion import with_process_number
    from pyjava.vm.tools.heap_dump import dump_and_tell

    if level is not None and level not in GZIP_LEVELS[1:]:
        return f"Compression level out of range (1-9): {level}\n"
    said: list[str] = []
    dump_and_tell(vm, said.append, with_process_number(path), not of_all, level or 0, bool(overwrite))
    return "".join(said)
