"""Opening a started VM to tools. SIGQUIT is either a tool's request to attach or a user's request for a thread dump."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # `signal` would import `enum` at every start
from typing import TYPE_CHECKING

from pyjava.vm.events import ThreadDumpRequested
from pyjava.vm.tools.perf_data import PerfData, remove, socket_path

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

_AT_EXHAUSTION = ("HeapDumpOnOutOfMemoryError", "OnOutOfMemoryError", "CrashOnOutOfMemoryError")


def open_to_tools(vm: Machine) -> None:
    """A tool sends SIGQUIT unless it finds a socket. So a VM with neither is not listed, or a tool would kill it."""
    options, flags, host = vm.options, vm.options.flags, vm.threads.host
    is_reachable = False
    if host and options.handle_signals:
        host.post(lambda: _signal.signal(_signal.SIGQUIT, lambda *_: host.post(lambda: _answer_quit(vm))))
        remove(socket_path())  # left by a process that had this number, and was killed
        is_reachable = True
    if flags.get("StartAttachListener") or (options.owns_process and not options.handle_signals):
        from pyjava.vm.tools.attach_listener import start_listener

        if start_listener(vm):
            is_reachable = True
        elif flags.get("StartAttachListener") and not flags.get("DisableAttachMechanism"):
            from pyjava.vm.tools.console import warn

            warn(vm, f"-XX:+StartAttachListener has no effect: {socket_path()} is another VM's, or cannot be made.")
    if (is_reachable or options.owns_process) and flags.get("UsePerfData", True):
        vm.state(PerfData).publish(is_attachable=is_reachable and not flags.get("DisableAttachMechanism"))
    if any(map(flags.get, _AT_EXHAUSTION)):
        from pyjava.vm.tools.exhaustion import ExhaustionActions

        vm.state(ExhaustionActions)
    if flags.get("PrintCommandLineFlags") or flags.get("PrintFlagsFinal"):
        from pyjava.vm.tools.console import say
        from pyjava.vm.tools.flags import requested_listing

        say(vm, requested_listing(vm))


def _answer_quit(vm: Machine) -> None:
    from pyjava.vm.threads.dump import thread_dump
    from pyjava.vm.tools.attach_listener import start_if_requested
    from pyjava.vm.tools.console import say

    if start_if_requested(vm):
        return
    flags = vm.options.flags
    if vm.options.dumps_threads:
        say(vm, thread_dump(vm, with_synchronizers=bool(flags.get("PrintConcurrentLocks"))))
    if flags.get("PrintClassHistogram"):
        from pyjava.vm.tools.histogram import class_histogram

        say(vm, class_histogram(vm, live=True))
    vm.events.report(ThreadDumpRequested())
