"""What a client of the attach listener can ask for. `jcmd` has one operation; the other tools have their own."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from pyjava.vm.agents.starting import AgentFailure, AgentJar, BadAgentJar, append_to_class_path
from pyjava.vm.heap.objects import Thrown
from pyjava.vm.heap.strings import text_of
from pyjava.vm.tools import commands
from pyjava.vm.tools.command_syntax import CommandError
from pyjava.vm.tools.flags import ATTACH, GZIP_LEVELS, MANAGEABLE, FlagError, Flags, as_option, change_flag

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

_BAD_JAR, _NOT_ON_CLASS_PATH, _START_FAILED = 100, 101, 102


class Refused(Exception):
    """The operation has failed, and this is the reply."""


def perform(vm: Machine, name: str, arguments: list[str]) -> str:
    """There are always three arguments, of which any may be empty."""
    if name not in _OPERATIONS:
        raise Refused(f"Operation {name} not recognized!")
    try:
        return _OPERATIONS[name](vm, *arguments)
    except CommandError as error:
        raise Refused(f"java.lang.IllegalArgumentException: {error}\n") from None
    except FlagError as error:
        raise Refused(f"{error}\n") from None
    except Thrown as thrown:
        name, message = thrown.throwable.vm_class.java_name, thrown.throwable.detailMessage
        raise Refused(f"{name}: {text_of(message)}\n" if message else f"{name}\n") from None
    except (MemoryError, RecursionError) as error:
        kind = "OutOfMemoryError" if isinstance(error, MemoryError) else "StackOverflowError"
        raise Refused(f"java.lang.{kind}\n") from None


def _agent_properties(vm: Machine, *_: str) -> str:
    return str(vm.calls.static("jdk/internal/vm/VMSupport", "serializeAgentPropertiesToByteArray()[B").data, "latin-1")


def _load(vm: Machine, library: str, _: str, argument: str) -> str:
    is_enabled = vm.options.flags.get("EnableDynamicAgentLoading")
    if is_enabled is False:
        raise Refused("Dynamic agent loading is not enabled. Use -XX:+EnableDynamicAgentLoading to launch target VM.")
    if library != "instrument":
        raise Refused(f"{library} was not loaded: pyjava cannot load native agents.")
    path, equals, options = argument.partition("=")
    code = 0
    try:
        jar = AgentJar(vm, path, "Agent-Class")
        append_to_class_path(vm, path)
        jar.extend_boot_path()
        jar.start("Agentmain", options if equals else None, warns=is_enabled is None)
    except BadAgentJar:
        code = _BAD_JAR
    except Thrown:
        code = _NOT_ON_CLASS_PATH
    except AgentFailure:
        code = _START_FAILED
    return f"return code: {code}\n"


def _includes_garbage(operation: str, choice: str) -> bool:
    if choice not in ("", "-live", "-all"):
        raise Refused(f"Invalid argument to {operation} operation: {choice}\n")
    return choice == "-all"


def _inspect_heap(vm: Machine, choice: str, path: str, _: str) -> str:
    histogram = commands.print_histogram(vm, _includes_garbage("inspectheap", choice))
    if not path:
        return histogram
    try:
        with open(path, "w", encoding="utf-8", errors="replace") as file:
            file.write(histogram)
    except OSError as error:
        raise Refused(f"Unable to create {path}: {error.strerror}\n") from None
    return f"Heap inspection file created: {path}\n"


def _dump_heap(vm: Machine, path: str, choice: str, level: str) -> str:
    if not path:
        return "No dump file specified\n"
    if level and level not in map(str, GZIP_LEVELS):
        raise Refused(f"Invalid compress level: [{level}]\n")
    return commands.write_heap_dump(vm, path, _includes_garbage("dumpheap", choice), int(level or 0) or None)


def _print_flag(vm: Machine, name: str, *_: str) -> str:
    values = vm.state(Flags).values()
    return f"{as_option(name, values[name])}\n" if name in values else f"no such flag '{name}'\n"


def _set_flag(vm: Machine, name: str, value: str, _: str) -> str:
    if name not in MANAGEABLE and name in vm.state(Flags).values():
        raise Refused(f"flag '{name}' cannot be changed\n")
    change_flag(vm, name, value, ATTACH)
    return ""


_OPERATIONS: dict[str, Callable[..., str]] = {
    "agentProperties": _agent_properties,
    "dumpheap": _dump_heap,
    "inspectheap": _inspect_heap,
    "jcmd": lambda vm, line, *_: commands.execute(vm, line),
    "load": _load,
    "printflag": _print_flag,
    "properties": lambda vm, *_: commands.system_properties(vm),
    "setflag": _set_flag,
    "threaddump": lambda vm, options, *_: commands.print_threads(vm, "l" in options),
}
