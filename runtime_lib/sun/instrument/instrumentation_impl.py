"""What `java.lang.instrument.Instrumentation` asks of the VM. `agent` is a position among the VM's agents."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.agents.redefinition import is_modifiable
from pyjava.vm.agents.starting import AgentFailure, AgentJar, BadAgentJar, append_to_boot_path, append_to_class_path
from pyjava.vm.agents.transformation import Agents
from pyjava.vm.heap.strings import text_of
from pyjava.vm.invoke.reflection import mirrors_of
from pyjava.vm.memory.census import size_of

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.loader import Loader
    from pyjava.vm.heap.objects import JavaArray, JavaObject
    from pyjava.vm.machine import Machine

natives = NativeClass("sun/instrument/InstrumentationImpl")


@natives.method("loadAgent0(Ljava/lang/String;)V")
def start_launcher_agent(vm: Machine, path: str) -> None:
    try:
        jar = AgentJar(vm, path, "Launcher-Agent-Class")
        jar.extend_boot_path()
        jar.start("Agentmain", "")
    except (BadAgentJar, AgentFailure):
        raise vm.exceptions.new("java/lang/InternalError", "agent load/agentmain failed") from None


@natives.method("jarFile(J)Ljava/lang/String;")
def jar_of(vm: Machine, this: JavaObject, agent: int) -> str:
    return vm.state(Agents).all[agent].jar


@natives.method("isRetransformClassesSupported0(J)Z")
def can_retransform(vm: Machine, this: JavaObject, agent: int) -> bool:
    return vm.state(Agents).all[agent].can_retransform


@natives.method("isModifiableClass0(JLjava/lang/Class;)Z")
def can_modify(vm: Machine, this: JavaObject, agent: int, klass: JavaClass) -> bool:
    return is_modifiable(klass)


@natives.method("setHasTransformers(JZ)V")
def set_transformers(vm: Machine, this: JavaObject, agent: int, has_any: int) -> None:
    agents = vm.state(Agents)
    agents.set_transformers(agents.all[agent], False, bool(has_any))


@natives.method("setHasRetransformableTransformers(JZ)V")
def set_retransformers(vm: Machine, this: JavaObject, agent: int, has_any: int) -> None:
    agents = vm.state(Agents)
    agents.set_transformers(agents.all[agent], True, bool(has_any))


@natives.method("retransformClasses0(J[Ljava/lang/Class;)V")
def retransform(vm: Machine, this: JavaObject, agent: int, mirrors: JavaArray) -> None:
    if None in mirrors.data:
        raise vm.exceptions.new("java/lang/NullPointerException")
    vm.state(Agents).redefine_classes([(mirror.vm_peer, None) for mirror in mirrors.data])


@natives.method("redefineClasses0(J[Ljava/lang/instrument/ClassDefinition;)V")
def redefine(vm: Machine, this: JavaObject, agent: int, definitions: JavaArray) -> None:
    vm.state(Agents).redefine_classes(
        [(each.mClass.vm_peer, each.mClassFile.data.tobytes()) for each in definitions.data]
    )


@natives.method("getAllLoadedClasses0(J)[Ljava/lang/Class;")
def all_classes(vm: Machine, this: JavaObject, agent: int) -> JavaArray:
    return _with_arrays(vm, vm.classes.loaded())


@natives.method("getInitiatedClasses0(JLjava/lang/ClassLoader;)[Ljava/lang/Class;")
def initiated_classes(vm: Machine, this: JavaObject, agent: int, loader: Loader) -> JavaArray:
    return _with_arrays(vm, [klass for klass in list(loader.classes.values()) if not klass.component])


def _with_arrays(vm: Machine, classes: list[JavaClass]) -> JavaArray:
    found = []
    klass: JavaClass | None
    for klass in (*classes, *(primitive.array_class for primitive in vm.classes.primitives.values())):
        while klass:
            found.append(klass)
            klass = klass.array_class
    return mirrors_of(vm, found)


@natives.method("getObjectSize0(JLjava/lang/Object;)J")
def object_size(vm: Machine, this: JavaObject, agent: int, target: JavaObject) -> int:
    return size_of(target)


@natives.method("appendToClassLoaderSearch0(JLjava/lang/String;Z)V")
def append_to_search(vm: Machine, this: JavaObject, agent: int, jar: str, is_for_boot_loader: int) -> None:
    (append_to_boot_path if is_for_boot_loader else append_to_class_path)(vm, jar)


@natives.method("setNativeMethodPrefixes(J[Ljava/lang/String;Z)V")
def set_native_prefixes(vm: Machine, this: JavaObject, agent: int, prefixes: JavaArray, retransforming: int) -> None:
    vm.execution.native_prefixes[agent, bool(retransforming)] = [text_of(prefix) for prefix in prefixes.data if prefix]
