"""The options that HotSpotDiagnosticMXBean shows: those given, and those that libraries ask about."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.heap.strings import text_of
from pyjava.vm.tools import flags

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaArray
    from pyjava.vm.machine import Machine

natives = NativeClass("com/sun/management/internal/Flag")
natives.constant(None, "initialize()V")  # caches field IDs

_ORIGIN = "com/sun/management/VMOption$Origin"
_ORIGINS = {
    flags.COMMAND_LINE: "VM_CREATION",
    flags.DEFAULT: "DEFAULT",
    flags.ERGONOMIC: "ERGONOMIC",
    flags.ATTACH: "ATTACH_ON_DEMAND",
    flags.MANAGEMENT: "MANAGEMENT",
}


@natives.method("getAllFlagNames()[Ljava/lang/String;")
def names(vm: Machine) -> JavaArray:
    return vm.objects.string_array(vm.state(flags.Flags).values())


@natives.method("getInternalFlagCount()I")
def count(vm: Machine) -> int:
    return len(vm.state(flags.Flags).values())


@natives.method("getFlags([Ljava/lang/String;[Lcom/sun/management/internal/Flag;I)I")
def describe(vm: Machine, wanted: JavaArray | None, described: JavaArray, limit: int) -> int:
    known, origins = vm.state(flags.Flags), vm.classes.initialised(_ORIGIN)
    values = known.values()
    found = [name for name in (map(text_of, wanted.data) if wanted else values) if name in values][:limit]
    for index, name in enumerate(found):
        origin = origins.field(_ORIGINS[known.origin(name)]).value
        descriptor = f"(Ljava/lang/String;Ljava/lang/Object;ZZL{_ORIGIN};)V"
        arguments = vm.strings.new(name), _boxed(vm, values[name]), name in flags.MANAGEABLE, True, origin
        described.data[index] = vm.objects.new(natives.class_names[0], descriptor, *arguments)
    return len(found)


def _boxed(vm: Machine, value: flags.Value) -> Any:
    """The library chooses the setter by this type."""
    if isinstance(value, bool):
        return vm.calls.static("java/lang/Boolean", "valueOf(Z)Ljava/lang/Boolean;", value)
    if isinstance(value, int) and value < 1 << 63:
        return vm.calls.static("java/lang/Long", "valueOf(J)Ljava/lang/Long;", value)
    return vm.strings.new(str(value))


@natives.method("setStringValue(Ljava/lang/String;Ljava/lang/String;)V")
def set_text(vm: Machine, name: str, value: str) -> None:
    try:
        flags.change_flag(vm, name, value, flags.MANAGEMENT)
    except flags.FlagError as error:
        raise vm.exceptions.new("java/lang/IllegalArgumentException", str(error)) from None


@natives.method("setBooleanValue(Ljava/lang/String;Z)V", "setLongValue(Ljava/lang/String;J)V")
def set_number(vm: Machine, name: str, value: int) -> None:
    set_text(vm, name, str(value))
