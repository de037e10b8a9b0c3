"""Start-up (JVMS 5.2), in HotSpot's order."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from pyjava.vm.classes.array_classes import create_primitive_type
from pyjava.vm.classes.loading import find_class
from pyjava.vm.classes.mirrors import create_mirror
from pyjava.vm.classfile.descriptors import PRIMITIVE_NAMES
from pyjava.vm.heap.strings import Strings
from pyjava.vm.tier2.policy.background import start_tier2
from pyjava.vm.tools.starting import open_to_tools
from pyjava.vm.well_known import PRELOADED_CLASSES

if TYPE_CHECKING:
    from pyjava.vm.debug.jdwp.agent import Agent
    from pyjava.vm.machine import Machine

_SYSTEM = "java/lang/System"
_THREAD_GROUP = "java/lang/ThreadGroup"


class BootLayerError(Exception):
    """The module system or an agent did not start. The reason has been printed."""


def start(vm: Machine) -> None:
    """Make the calling thread the main thread of a fully started VM. A failure in Java code raises `Thrown`."""
    debugger_agent = None if vm.options.debugger is None else create_debugger_agent(vm)
    vm.threads.attach_main()
    with vm.events.phase("core classes"):
        load_core_classes(vm)
        initialise_core_classes(vm)
    with vm.events.phase("main thread"):
        create_main_thread(vm)
    with vm.events.phase("initPhase1"):
        start_system(vm)
    with vm.events.phase("initPhase2"):
        start_module_system(vm)
    with vm.events.phase("initPhase3"):
        start_system_class_loader(vm)
    start_tier2(vm)
    open_to_tools(vm)
    if debugger_agent:
        with vm.events.phase("debugger"):
            if not debugger_agent.start():
                raise BootLayerError
    if vm.options.agents:
        with vm.events.phase("agents"):
            start_agents(vm)


def load_core_classes(vm: Machine) -> None:
    """Load what must exist before any object can: Object, String, Class and the primitive types."""
    for name in ("java/lang/Object", "java/lang/String", "java/lang/Class"):
        vm.classes.boot_class(name)
    for klass in vm.classes.boot_loader.classes.values():
        create_mirror(klass)
    for descriptor, name in PRIMITIVE_NAMES.items():
        vm.classes.primitives[descriptor] = create_primitive_type(vm, name)
    vm.strings = Strings(vm.classes.boot_class("java/lang/String"), vm.classes.boot_class("[B"))


def initialise_core_classes(vm: Machine) -> None:
    for name in ("java/lang/String", _SYSTEM, "java/lang/Class", _THREAD_GROUP):
        vm.classes.initialised(name)
    constants = vm.classes.initialised("jdk/internal/misc/UnsafeConstants")
    constants.field("ADDRESS_SIZE0").value = 8
    constants.field("PAGE_SIZE").value = os.sysconf("SC_PAGE_SIZE")
    constants.field("UNALIGNED_ACCESS").value = 1


def create_main_thread(vm: Machine) -> None:
    system_group = vm.objects.new(_THREAD_GROUP)
    main_group = vm.objects.new(
        _THREAD_GROUP, "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V", system_group, vm.strings.new("main")
    )
    vm.threads.create_main_thread_object(system_group, main_group)


def start_system(vm: Machine) -> None:
    """System properties, the standard streams and signal handlers."""
    for name in ("java/lang/Module", "java/lang/reflect/Method", "java/lang/ref/Finalizer"):
        vm.classes.initialised(name)
    for name in PRELOADED_CLASSES:
        find_class(vm.classes.boot_loader, name, "the VM")
    vm.calls.static(_SYSTEM, "initPhase1()V")
    # These must be ready for when there may be no stack, heap or descriptor left to load them with.
    for name in ("java/lang/InternalError", "java/lang/OutOfMemoryError", "java/lang/StackOverflowError"):
        vm.classes.initialised(name)
    vm.memory.prepare_to_run_out()
    vm.classes.initialised("java/lang/invoke/MethodHandleNatives")  # tells reflection that it may use method handles


def start_module_system(vm: Machine) -> None:
    """Until this has run, only classes of java.base can be loaded."""
    if vm.calls.static(_SYSTEM, "initPhase2(ZZ)I", 0, 0) != 0:
        raise BootLayerError
    vm.classes.modules_are_defined = True


def start_system_class_loader(vm: Machine) -> None:
    """The security manager, the system class loader, and main's context class loader."""
    vm.calls.static(_SYSTEM, "initPhase3()V")


def create_debugger_agent(vm: Machine) -> Agent:
    """Before any method is translated, since it must be able to stop in each."""
    from pyjava.vm.debug.jdwp.agent import Agent

    return vm.state(Agent)


def start_agents(vm: Machine) -> None:
    from pyjava.vm.agents.starting import AgentFailure, BadAgentJar, start_command_line_agents

    try:
        start_command_line_agents(vm)
    except (BadAgentJar, AgentFailure) as error:
        report = b"Error occurred during initialization of VM\nagent library failed Agent_OnLoad: instrument\n"
        os.write(vm.options.standard_streams[1], report)
        raise BootLayerError(str(error)) from None
