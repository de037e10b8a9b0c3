"""JavaMain: what `java` does between reading its options and exiting, a function for each step."""

from __future__ import annotations

import os
from collections.abc import Callable

from pyjava.launcher.command_line import LM_JAR, LM_SOURCE, CommandLine
from pyjava.launcher.errors import LaunchError, bad_vm_option
from pyjava.launcher.launcher_helper import (
    HELPER,
    answer_requests,
    describe_exception,
    main_form,
    platform_string,
    start_failure,
)
from pyjava.launcher.vm_arguments import parse_vm_arguments
from pyjava.launcher.vm_settings import VmSettings
from pyjava.runtime_lib.registry import LibraryNatives
from pyjava.vm import boot
from pyjava.vm.classes.java_class import JavaClass
from pyjava.vm.heap.objects import Thrown
from pyjava.vm.machine import Machine

_CHECK_AND_LOAD_MAIN = "checkAndLoadMain(ZILjava/lang/String;)Ljava/lang/Class;"
_JNI_ERROR = b"Error: A JNI error has occurred, please check your installation and try again\n"


def create_vm(line: CommandLine, java_home: str | None) -> Machine:
    """A VM set up for this command line, with its listeners, that has run no Java code yet."""
    manifest = read_manifest(line)
    implied = ["--add-modules=ALL-DEFAULT"] if line.mode == LM_SOURCE else []
    settings = parse_vm_arguments([*line.vm_arguments, *implied], os.environ)
    if line.lacks_a_task:
        raise LaunchError(with_usage=True)
    options = settings.options
    options.java_home = java_home
    options.owns_process = True
    options.handle_signals = not options.flags.get("ReduceSignalUsage")
    options.launcher_agent_class = manifest.get("launcher-agent-class")
    vm = Machine(options, LibraryNatives())
    if line.disables_files and vm.release.launcher_refuses_disabling_files:
        raise bad_vm_option("Unrecognized option: --disable-@files")
    choose_target(vm, line)
    add_logs(vm, settings)
    if os.isatty(2):
        from pyjava.diagnostics.cache_notice import CacheNotice
        from pyjava.diagnostics.explain.hint import suggest_explanation

        vm.events.listeners += [CacheNotice(vm.cache.store), suggest_explanation]
    return vm


def add_logs(vm: Machine, settings: VmSettings) -> None:
    if settings.logs:
        from pyjava.diagnostics.class_log import listener_for

        vm.events.listeners += [listener_for(output, vm) for output in settings.logs.values() if output.tag_sets]
    if vm.options.flags.get("PrintCompilation"):
        from pyjava.diagnostics.compilation_log import CompilationLog

        vm.events.listeners.append(CompilationLog(vm))


def read_manifest(line: CommandLine) -> dict[str, str]:
    if line.mode != LM_JAR or line.target is None:
        return {}
    from pyjava.launcher.manifest import read_main_attributes

    return read_main_attributes(line.target)


def choose_target(vm: Machine, line: CommandLine) -> None:
    """A jar is the whole class path. A source file is the first argument of the compiler's own launcher."""
    properties = vm.options.properties
    properties["sun.java.launcher"] = "SUN_STANDARD"
    if line.target is None:
        return
    if line.mode == LM_JAR:
        properties["java.class.path"] = line.target
    elif line.mode == LM_SOURCE:
        if not vm.home.image.module_of("com/sun/tools/javac/launcher"):
            raise LaunchError(
                f"Error: running {line.target} needs the module jdk.compiler, which this Java home lacks:"
                " name a full JDK 17, 21 or 25 with --java-home or PYJAVA_HOME"
            )
        line.program_arguments.insert(0, line.target)
        line.target = f"jdk.compiler/{vm.release.source_launcher}"
    properties["sun.java.command"] = " ".join([line.target, *line.program_arguments])


def run_java_main(vm: Machine, line: CommandLine, on_started: Callable[[], None]) -> int:
    """Run JavaMain on a new thread, as `java` does, until the VM ends. Returns the exit status."""

    def java_main() -> None:
        start_vm(vm)
        on_started()
        destroy_vm(vm, launch(vm, line))

    try:
        vm.threads.run_on_new_stack(java_main)
    finally:
        vm.close()
    if vm.threads.fault:
        raise vm.threads.fault
    return vm.threads.exit_status or 0


def start_vm(vm: Machine) -> None:
    with vm.events.phase("start the VM"):
        try:
            boot.start(vm)
        except boot.BootLayerError:
            raise LaunchError from None
        except Thrown as thrown:
            raise start_failure(thrown.throwable) from None


def launch(vm: Machine, line: CommandLine) -> int:
    """The steps that run in a started VM. Returns the status that stands unless the program calls `System.exit`."""
    try:
        if answer_requests(vm, line):
            return 0
        main_class = load_main_class(vm, line)
    except Thrown as thrown:
        os.write(vm.options.standard_streams[2], _JNI_ERROR)
        describe_exception(vm, thrown.throwable)
        return 1
    try:
        if not line.is_dry_run:
            invoke_main(vm, main_class, line.program_arguments)
    except Thrown as thrown:
        report_uncaught_exception(vm, thrown)
        return 1
    return 0


def load_main_class(vm: Machine, line: CommandLine) -> JavaClass:
    """The library finds and checks the class. If it is unusable, the library says why and exits by itself."""
    with vm.events.phase("load the main class"):
        mirror = vm.call_static(HELPER, _CHECK_AND_LOAD_MAIN, True, line.mode, platform_string(vm, line.target or ""))
    main_class: JavaClass = mirror.vm_peer
    return main_class


def invoke_main(vm: Machine, main_class: JavaClass, arguments: list[str]) -> None:
    is_static, takes_arguments = main_form(vm)
    signature = "main([Ljava/lang/String;)V" if takes_arguments else "main()V"
    strings = [platform_string(vm, argument) for argument in arguments]
    parameters = [vm.array_of("java/lang/String", strings)] if takes_arguments else []
    with vm.events.phase("main"):
        if is_static:
            vm.call_static(main_class, signature, *parameters)
        else:
            vm.call(vm.new(main_class), signature, *parameters)


def report_uncaught_exception(vm: Machine, thrown: Thrown) -> None:
    with vm.events.phase("uncaught exception"):
        vm.threads.dispatch_uncaught(thrown.throwable)


def destroy_vm(vm: Machine, status: int) -> None:
    """Wait for the non-daemon threads, run the shutdown hooks, and halt."""
    with vm.events.phase("destroy the VM"):
        vm.threads.destroy(status)
