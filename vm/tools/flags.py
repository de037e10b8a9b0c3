"""The `-XX` flags as tools see them: those given, the sizes that the VM chose, and those that a tool may change."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.vm.memory.census import ALIGNMENT
from pyjava.vm.tools.command_syntax import is_integer

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

Value = bool | int | str

# With their defaults. Each is read at the moment when it matters.
MANAGEABLE: dict[str, Value] = {
    "HeapDumpGzipLevel": 0,
    "HeapDumpOnOutOfMemoryError": False,
    "HeapDumpPath": "",
    "PrintClassHistogram": False,
    "PrintConcurrentLocks": False,
    "ShowCodeDetailsInExceptionMessages": True,
}
GZIP_LEVELS = range(10)
COMMAND_LINE, DEFAULT, ERGONOMIC, ATTACH, MANAGEMENT = "command line", "default", "ergonomic", "attach", "management"
_TRUTHS = {"1": True, "true": True, "0": False, "false": False}


class FlagError(Exception):
    pass


class Flags:
    def __init__(self, vm: Machine) -> None:
        self.vm = vm
        self.changed_by: dict[str, str] = {}

    def values(self) -> dict[str, Value]:
        vm = self.vm
        given = {name: _typed(name, value) for name, value in vm.options.flags.items()}
        actual: dict[str, Value] = {
            "InitialHeapSize": vm.memory.initial,
            "MaxHeapSize": vm.memory.limit,
            "ObjectAlignmentInBytes": ALIGNMENT,
            "ThreadStackSize": vm.options.stack_size >> 10,
            "UseCompressedOops": False,  # Unsafe's scale for references is 8
        }
        given.pop("Finalization", None)  # --finalization is no flag in HotSpot
        return dict(sorted((MANAGEABLE | {"MaxDirectMemorySize": 0} | given | actual).items()))

    def origin(self, name: str) -> str:
        options = self.vm.options
        sizes = {"InitialHeapSize": options.initial_heap, "MaxHeapSize": options.max_heap}
        if name in sizes:
            return COMMAND_LINE if sizes[name] else ERGONOMIC
        is_given = name in options.flags or (
            name == "ThreadStackSize" and any(each.startswith("-Xss") for each in options.arguments)
        )
        return self.changed_by.get(name, COMMAND_LINE if is_given else DEFAULT)

    def line(self) -> str:
        """Those that do not have their defaults, as options."""
        return " ".join(as_option(*each) for each in self.values().items() if self.origin(each[0]) != DEFAULT) + "\n"

    def table(self) -> str:
        lines = ["[Global flags]"]
        for name, value in self.values().items():
            kind = "{manageable}" if name in MANAGEABLE else "{product}"
            text = as_text(value).replace("\n", " ")
            lines.append(f"{_type_of(name, value):>9} {name:<40} = {text:<30} {kind:>20} {{{self.origin(name)}}}")
        return "\n".join([*lines, ""])


def change_flag(vm: Machine, name: str, text: str, origin: str) -> None:
    if name not in MANAGEABLE:
        known = name in vm.state(Flags).values()
        raise FlagError("only 'writeable' flags can be set" if known else f"flag {name} does not exist")
    value: bool | str = text
    if isinstance(MANAGEABLE[name], bool):
        if text.lower() not in _TRUTHS:
            raise FlagError("flag value must be a boolean (1/0 or true/false)")
        value = _TRUTHS[text.lower()]
    elif name == "HeapDumpGzipLevel" and text not in map(str, GZIP_LEVELS):
        raise FlagError(f"{name}={text} is outside the allowed range [ 0 ... 9 ]")
    vm.options.flags[name] = value
    vm.state(Flags).changed_by[name] = origin
    if name == "HeapDumpOnOutOfMemoryError" and value:
        from pyjava.vm.tools.exhaustion import ExhaustionActions

        vm.state(ExhaustionActions)


def requested_listing(vm: Machine) -> str:
    flags, wanted = vm.state(Flags), vm.options.flags.get
    return flags.line() * bool(wanted("PrintCommandLineFlags")) + flags.table() * bool(wanted("PrintFlagsFinal"))


def as_text(value: Value) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def as_option(name: str, value: Value) -> str:
    if isinstance(value, bool):
        return f"-XX:{'+' if value else '-'}{name}"
    return " ".join(f"-XX:{name}={each}" for each in str(value).split("\n"))  # some add up


def _typed(name: str, value: bool | str) -> Value:
    is_number = isinstance(value, str) and is_integer(value) and not isinstance(MANAGEABLE.get(name), str)
    return int(value) if is_number else value


def _type_of(name: str, value: Value) -> str:
    if isinstance(value, bool):
        return "bool"
    if name.endswith("RAMPercentage"):
        return "double"
    return "ccstr" if isinstance(value, str) else "size_t" if name.endswith("HeapSize") else "intx"
