"""Starting an agent from its jar: before `main`, from the main jar, or when a tool attaches it."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from pyjava.vm.agents.transformation import Agent, Agents
from pyjava.vm.heap.objects import Thrown
from pyjava.vm.heap.strings import text_of
from pyjava.vm.image.boot_path import ClassPathEntry

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

_INSTRUMENTATION = "sun/instrument/InstrumentationImpl"
_TWO_STRINGS = "(Ljava/lang/String;Ljava/lang/String;)V"


class BadAgentJar(Exception):
    """The jar names no agent. The reason has been printed."""


class AgentFailure(Exception):
    """The agent's class could not be run, or threw. The throwable has been printed."""


class AgentJar:
    def __init__(self, vm: Machine, path: str, class_attribute: str) -> None:
        self.vm = vm
        self.path = path
        try:
            jar = vm.objects.new("java/util/jar/JarFile", "(Ljava/lang/String;Z)V", vm.strings.new(path), False)
            manifest = vm.calls.virtual(jar, "getManifest()Ljava/util/jar/Manifest;")
            vm.calls.virtual(jar, "close()V")
        except Thrown:
            manifest = None
        if manifest is None:
            space = " " if class_attribute == "Premain-Class" else ""  # as HotSpot words each
            raise self._refuse(f"Error opening zip file or JAR manifest missing{space}: {path}")
        self._attributes = vm.calls.virtual(manifest, "getMainAttributes()Ljava/util/jar/Attributes;")
        self.agent_class = self._attribute(class_attribute)
        if not self.agent_class:
            raise self._refuse(f"Failed to find {class_attribute} manifest attribute in {path}")

    def _refuse(self, reason: str) -> BadAgentJar:
        _print_error(self.vm, reason + "\n")
        return BadAgentJar(reason)

    def _attribute(self, name: str) -> str:
        value = self.vm.calls.virtual(
            self._attributes, "getValue(Ljava/lang/String;)Ljava/lang/String;", self.vm.strings.new(name)
        )
        return text_of(value).strip() if value else ""

    def _can(self, ability: str) -> bool:
        return self._attribute(f"Can-{ability}").lower() == "true"

    def extend_boot_path(self) -> None:
        folder = os.path.dirname(os.path.realpath(self.path))
        for entry in self._attribute("Boot-Class-Path").split():
            append_to_boot_path(self.vm, os.path.join(folder, unquote(entry.partition("?")[0])))

    def start(self, entry_point: str, options: str | None, warns: bool = False) -> None:
        """Call the agent's "Premain" or "Agentmain"."""
        vm, agents = self.vm, self.vm.state(Agents).all
        agent = Agent(self.path, self._can("Retransform-Classes"))
        agents.append(agent)
        abilities = [agents.index(agent), self._can("Redefine-Classes"), self._can("Set-Native-Method-Prefix")]
        try:
            vm.calls.static(
                "jdk/internal/module/Modules",
                "loadModule(Ljava/lang/String;)Ljava/lang/Module;",
                vm.strings.new("java.instrument"),
            )
            if vm.release.warns_of_dynamic_agents:
                agent.instrumentation = vm.objects.new(_INSTRUMENTATION, "(JZZZ)V", *abilities, warns)
            else:
                agent.instrumentation = vm.objects.new(_INSTRUMENTATION, "(JZZ)V", *abilities)
            given = None if options is None else vm.strings.new(options)
            vm.calls.virtual(
                agent.instrumentation,
                f"loadClassAndCall{entry_point}{_TWO_STRINGS}",
                vm.strings.new(self.agent_class),
                given,
            )
        except Thrown as thrown:
            _print_throwable(vm, thrown.throwable)
            raise AgentFailure(f"the agent {self.agent_class} of {self.path} did not start") from None


def start_command_line_agents(vm: Machine) -> None:
    """Each -javaagent, in order."""
    jars = [(AgentJar(vm, path, "Premain-Class"), options) for path, options in vm.options.agents]
    for jar, _ in jars:
        jar.extend_boot_path()
    for jar, options in jars:
        append_to_class_path(vm, jar.path)
        jar.start("Premain", options)


def append_to_boot_path(vm: Machine, path: str) -> None:
    vm.classes.boot_path.appended.append(ClassPathEntry(path))


def append_to_class_path(vm: Machine, path: str) -> None:
    loader = vm.calls.static("java/lang/ClassLoader", "getSystemClassLoader()Ljava/lang/ClassLoader;")
    signature = "appendToClassPathForInstrumentation(Ljava/lang/String;)V"
    if all(signature not in klass.methods for klass in loader.vm_class.superclasses()):
        message = f"The system class loader {loader.vm_class.java_name} has no appendToClassPathForInstrumentation"
        raise vm.exceptions.new("java/lang/UnsupportedOperationException", message)
    vm.calls.virtual(loader, signature, vm.strings.new(path))


def _print_throwable(vm: Machine, throwable: JavaObject) -> None:
    thread: Any = vm.threads.current().object
    _print_error(vm, f'Exception in thread "{text_of(thread.name)}" ')
    with suppress(Thrown):
        vm.calls.virtual(throwable, "printStackTrace()V")


def _print_error(vm: Machine, text: str) -> None:
    os.write(vm.options.standard_streams[2], text.encode(errors="replace"))
