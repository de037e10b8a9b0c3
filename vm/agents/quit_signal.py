"""SIGQUIT, which is either a tool's request to attach or a user's request for a thread dump."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # `signal` would import `enum` at every start
from typing import TYPE_CHECKING

from pyjava.vm.events import ThreadDumpRequested

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine


def take_quit_signal(vm: Machine) -> None:
    host = vm.threads.host
    if host and vm.options.handle_signals:
        host.post(lambda: _signal.signal(_signal.SIGQUIT, lambda *_: host.post(lambda: _answer(vm))))


def _answer(vm: Machine) -> None:
    from pyjava.vm.agents.attach_listener import start_if_requested
    from pyjava.vm.threads.dump import print_thread_dump

    if start_if_requested(vm):
        return
    if vm.options.dumps_threads:
        print_thread_dump(vm)
    vm.events.report(ThreadDumpRequested())
