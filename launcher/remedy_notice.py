"""Tells someone whose program has failed for want of a full JDK how to get one. Only a failure imports this."""

from __future__ import annotations

import os
from threading import Lock
from typing import TYPE_CHECKING

from pyjava.diagnostics.remedies import full_jdk_option, remedy_for, remedy_for_exit, remedy_for_launch
from pyjava.launcher.errors import LaunchError
from pyjava.launcher.own_command import is_script

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine


class RemedyNotice:
    """A VM's one line, however many of its threads fail."""

    def __init__(self, vm: Machine) -> None:
        self._vm = vm
        self._option = _full_jdk_option(vm)
        self._unsaid = Lock()  # taken for good by the first thread that has a line
        self._has_seen_a_throwable = False

    def after_uncaught(self, throwable: JavaObject) -> None:
        self._has_seen_a_throwable = True
        self._show(remedy_for(self._vm, throwable, self._option))

    def after_failed_launch(self) -> None:
        self._show(remedy_for_launch(self._vm, self._option))

    def after_failing_exit(self) -> None:
        if not self._has_seen_a_throwable:  # which would be the better evidence
            self._show(remedy_for_exit(self._vm, self._option))

    def _show(self, line: str | None) -> None:
        if line and self._unsaid.acquire(blocking=False):
            os.write(self._vm.options.standard_streams[2], f"pyjava: {line}\n".encode())


def source_file_refusal(vm: Machine, source: str) -> LaunchError:
    if vm.options.java_home or os.environ.get("PYJAVA_HOME"):
        cause, further = f"the Java home {vm.home.path} lacks", ""
    else:
        cause, further = "no JDK 17, 21 or 25 was found to supply", ", which fetches one, or name one with --java-home"
    option = _full_jdk_option(vm).format(vm.home.feature)
    return LaunchError(
        f"Error: running {source} needs the module jdk.compiler, which {cause}. For a full JDK, use {option}{further}"
    )


def _full_jdk_option(vm: Machine) -> str:
    if vm.options.owns_process and is_script(os.path.join(vm.home.path, "bin", "java")):
        return "a home made by pyjava --jdk {} --make-java-home"
    return full_jdk_option(vm)
