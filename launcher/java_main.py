"""JavaMain: what `java` does between reading its options and exiting, a function for each step."""

from __future__ import annotations

import os
from collections.abc import Callable

from pyjava.diagnostics.errors import DiagnosticsError
from pyjava.diagnostics.logs import add_logs
from pyjava.launcher.command_line import CommandLine
from pyjava.launcher.errors import LaunchError, bad_vm_option
from pyjava.launcher.failure_watch import LOADING_MAIN, EventsWithRemedies, tell_remedy
from pyjava.launcher.launcher_helper import (
    HELPER,
    answer_requests,
    main_form,
    platform_string,
    start_failure,
)
from pyjava.launcher.old_spellings import warn_of_old_spellings
from pyjava.launcher.own_command import own_command
from pyjava.launcher.program import LM_JAR, LM_MODULE, LM_SOURCE, Program
from pyjava.launcher.vm_arguments import parse_vm_arguments
from pyjava.runtime_lib.host_locale import host_locale
from pyjava.runtime_lib.registry import LibraryNatives
from pyjava.vm import boot
from pyjava.vm.classes.java_class import JavaClass
from pyjava.vm.heap.objects import Thrown
from pyjava.vm.host.descriptor_limit import raise_soft_limit
from pyjava.vm.machine import Machine

_CHECK_AND_LOAD_MAIN = "checkAndLoadMain(ZILjava/lang/String;)Ljava/lang/Class;"
_JNI_ERROR = b"Error: A JNI error has occurred, please check your installation and try again\n"


def create_vm(line: CommandLine, java_home: str | None) -> Machine:
    """A VM set up for this command line, with its listeners, that has run no Java code yet."""
    agent_class = line.program.launcher_agent_class() if line.program else None
    implied = ["--add-modules=ALL-DEFAULT"] if line.mode == LM_SOURCE else []
    settings = parse_vm_arguments([*line.vm_arguments, *implied], os.environ)
    if line.lacks_a_task:
        raise LaunchError(with_usage=True)
    options = settings.options
    options.java_home = java_home
    options.owns_process = True
    options.own_command = own_command
    host_locale().use_for_names()
    options.handle_signals = not options.flags.get("ReduceSignalUsage")
    options.launcher_agent_class = agent_class
    if options.flags.get("MaxFDLimit", True):
        raise_soft_limit()
    vm = Machine(options, LibraryNatives())
    vm.events = EventsWithRemedies(vm)
    if line.disables_files and vm.release.launcher_refuses_disabling_files:
        raise bad_vm_option("Unrecognized option: --disable-@files")
    warn_of_old_spellings(line.old_spellings, vm.release)
    choose_target(vm, line)
    try:
        add_logs(vm, settings.logs.values())
    except DiagnosticsError as error:
        raise bad_vm_option(str(error)) from None
    if os.isatty(2):
        from pyjava.diagnostics.cache_notice import CacheNotice
        from pyjava.diagnostics.explain.hint import suggest_explanation

        vm.events.listeners += [CacheNotice(vm.cache.store), suggest_explanation]
    return vm


def choose_target(vm: Machine, line: CommandLine) -> None:
    """A jar replaces the class path. A source file is the first argument of the compiler's own launcher."""
    properties = vm.options.properties
    properties["sun.java.launcher"] = "SUN_STANDARD"
    if line.tool:
        from pyjava.launcher.jdk_tools import properties_of_tool

        properties |= properties_of_tool(line.tool, vm.home) | properties
    if line.mode == LM_JAR and line.target:
        properties["java.class.path"] = line.target
    if line.dependencies:
        is_modular = line.mode == LM_MODULE or line.inspects_modules
        path, default = ("jdk.module.path", "") if is_modular else ("java.class.path", ".")
        properties[path] = ":".join(filter(None, (properties.get(path) or default, *line.dependencies)))
    if line.target is None:
        return
    if line.mode == LM_SOURCE:
        if not vm.home.has_module("jdk.compiler"):
            from pyjava.launcher.remedy_notice import source_file_refusal

            raise source_file_refusal(vm, line.target)
        line.program_arguments.insert(0, line.target)
        line.target = f"jdk.compiler/{vm.release.source_launcher}"
    Program(line.mode, line.target, line.program_arguments).describe_in(properties)


def run_java_main(
    vm: Machine, line: CommandLine, on_started: Callable[[], None], on_ended: Callable[[Machine], None] | None = None
) -> int:
    """Run JavaMain on a new thread, as `java` does, until the VM ends. Returns the exit status."""

    def java_main() -> None:
        start_vm(vm)
        on_started()
        destroy_vm(vm, launch(vm, line))

    try:
        vm.threads.run_on_new_stack(java_main)
        if 0 < (vm.threads.exit_status or 0) < 128 and not vm.threads.fault:
            tell_remedy(vm, lambda notice: notice.after_failing_exit())
        if on_ended and not vm.threads.fault:
            on_ended(vm)
    finally:
        vm.close()
    if vm.threads.fault:
        raise vm.threads.fault
    if vm.threads.end_process:
        vm.threads.end_process(vm.threads.exit_status or 0)
    return vm.threads.exit_status or 0


def start_vm(vm: Machine) -> None:
    with vm.events.phase("start the VM"):
        try:
            boot.start(vm)
        except boot.BootLayerError:
            tell_remedy(vm, lambda notice: notice.after_failed_launch())
            raise LaunchError from None
        except Thrown as thrown:
            raise start_failure(thrown.throwable) from None


def launch(vm: Machine, line: CommandLine) -> int:
    """The steps that run in a started VM. Returns the status that stands unless the program calls `System.exit`."""
    try:
        if answer_requests(vm, line):
            return 0
    except Thrown as thrown:
        return report_launch_failure(vm, thrown)
    assert line.program is not None  # or `create_vm` would have refused the line
    return run_program(vm, line.program, line.is_dry_run)


def run_program(vm: Machine, program: Program, is_dry_run: bool = False) -> int:
    try:
        main_class = load_main_class(vm, program)
    except Thrown as thrown:
        return report_launch_failure(vm, thrown)
    try:
        if not is_dry_run:
            invoke_main(vm, main_class, program.arguments)
    except Thrown as thrown:
        report_uncaught_exception(vm, thrown)
        return 1
    return 0


def load_main_class(vm: Machine, program: Program) -> JavaClass:
    """The library finds and checks the class. If it is unusable, the library says why and exits by itself."""
    with vm.events.phase(LOADING_MAIN):
        mirror = vm.calls.static(HELPER, _CHECK_AND_LOAD_MAIN, True, program.mode, platform_string(vm, program.target))
    main_class: JavaClass = mirror.vm_peer
    return main_class


def invoke_main(vm: Machine, main_class: JavaClass, arguments: list[str]) -> None:
    is_static, takes_arguments = main_form(vm)
    signature = "main([Ljava/lang/String;)V" if takes_arguments else "main()V"
    strings = [platform_string(vm, argument) for argument in arguments]
    parameters = [vm.objects.array_of("java/lang/String", strings)] if takes_arguments else []
    with vm.events.phase("main"):
        if is_static:
            vm.calls.static(main_class, signature, *parameters)
        else:
            vm.calls.virtual(vm.objects.new(main_class), signature, *parameters)


def report_launch_failure(vm: Machine, thrown: Thrown) -> int:
    os.write(vm.options.standard_streams[2], _JNI_ERROR)
    vm.threads.describe(thrown.throwable)
    return 1


def report_uncaught_exception(vm: Machine, thrown: Thrown) -> None:
    with vm.events.phase("uncaught exception"):
        vm.threads.dispatch_uncaught(thrown.throwable)


def destroy_vm(vm: Machine, status: int) -> None:
    """Wait for the non-daemon threads, run the shutdown hooks, and halt."""
    with vm.events.phase("destroy the VM"):
        vm.threads.destroy(status)
