"""The launcher's smaller calls into the class library, most of them to sun.launcher.LauncherHelper."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from pyjava.launcher.errors import LaunchError, vm_cannot_start
from pyjava.vm.heap.objects import JavaObject
from pyjava.vm.heap.strings import text_of

if TYPE_CHECKING:
    from pyjava.launcher.command_line import CommandLine
    from pyjava.vm.machine import Machine

HELPER = "sun/launcher/LauncherHelper"
_VERSION = "java/lang/VersionProps"
_MAIN_WITHOUT_ARGS, _MAIN_NONSTATIC = 1, 2


def platform_string(vm: Machine, text: str) -> JavaObject:
    """A word of the command line, decoded from its original bytes by the library's own rules."""
    encoded = vm.objects.byte_array(os.fsencode(text))
    string: JavaObject = vm.calls.static(HELPER, "makePlatformString(Z[B)Ljava/lang/String;", True, encoded)
    return string


def main_form(vm: Machine) -> tuple[bool, bool]:
    """Whether the main method that the library chose is static, and whether it takes the arguments."""
    recorded = {field.name: field.value for field in vm.classes.boot_class(HELPER).fields.values() if field.is_static}
    if "isStaticMain" in recorded:  # release 25
        return bool(recorded["isStaticMain"]), not recorded["noArgMain"]
    kind = recorded.get("mainType", 0)  # release 21; 17 has one form only
    return not kind & _MAIN_NONSTATIC, not kind & _MAIN_WITHOUT_ARGS


def answer_requests(vm: Machine, line: CommandLine) -> bool:
    """Print the settings, modules or version that were asked for. True if that was the whole task."""
    if line.shown_settings:
        options = vm.options
        sizes = (options.initial_heap or 0, options.max_heap or 0, options.stack_size)
        vm.calls.static(
            HELPER, "showSettings(ZLjava/lang/String;JJJ)V", True, vm.strings.new(line.shown_settings), *sizes
        )
    if line.shows_resolved_modules:
        vm.calls.static(HELPER, "showResolvedModules()V")
    if line.lists_modules:
        vm.calls.static(HELPER, "listModules()V")
    elif line.described_module:
        vm.calls.static(HELPER, "describeModule(Ljava/lang/String;)V", platform_string(vm, line.described_module))
    elif line.request == "full-version":
        _print_full_version(vm, line.answers_on_stderr)
    elif line.request == "version" or line.shows_version:
        vm.calls.static(_VERSION, "print(Z)V", line.answers_on_stderr)
    return bool(line.request or line.inspects_modules)


def _print_full_version(vm: Machine, on_stderr: bool) -> None:
    name, version = (
        text_of(vm.classes.initialised(_VERSION).field(field).value)
        for field in ("launcher_name", "java_runtime_version")
    )
    if on_stderr:
        os.write(2, f'{name} full version "{version}"\n'.encode())
    else:
        os.write(1, f"{name} {version}\n".encode())


def start_failure(throwable: JavaObject) -> LaunchError:
    """The report of a throwable that ended start-up. It calls no Java code, which may not work yet."""
    from pyjava.vm.exceptions.backtrace import frames_of
    from pyjava.vm.threads.frames import printed_frame

    lines: list[str] = []
    chain: list[JavaObject] = []
    current: JavaObject | None = throwable
    while current is not None and current not in chain:  # a throwable with no cause names itself
        message = f": {text_of(current.detailMessage)}" if current.detailMessage else ""
        lines.append(f"{'Caused by: ' if chain else ''}{current.vm_class.java_name}{message}")
        lines += map(printed_frame, frames_of(current.backtrace) if current.backtrace else ())
        chain.append(current)
        current = current.cause
    return vm_cannot_start("\n".join(lines) + "\n")
