"""jdk.internal.vm.VMSupport, which describes the VM to tools."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

natives = NativeClass("jdk/internal/vm/VMSupport")


@natives.method("getVMTemporaryDirectory()Ljava/lang/String;")
def temporary_directory(vm: Machine) -> str:
    return "/tmp"  # where tools look for HotSpot on Linux, whatever java.io.tmpdir says


@natives.method("initAgentProperties(Ljava/util/Properties;)Ljava/util/Properties;")
def fill_agent_properties(vm: Machine, properties: JavaObject) -> JavaObject:
    for name, value in (
        ("sun.java.command", vm.options.properties.get("sun.java.command", "")),
        ("sun.jvm.flags", ""),
        ("sun.jvm.args", " ".join(vm.options.arguments)),
        *[each for part in vm.states() for each in getattr(part, "agent_properties", {}).items()],
    ):
        put = "put(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;"
        vm.calls.virtual(properties, put, vm.strings.new(name), vm.strings.new(value))
    return properties
