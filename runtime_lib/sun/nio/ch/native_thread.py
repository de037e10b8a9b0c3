"""sun.nio.ch.NativeThread: how closing a channel reaches the threads that are blocked on it."""

from __future__ import annotations

from _thread import get_ident
from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine


natives = NativeClass("sun/nio/ch/NativeThread")

natives.constant(None, "init()V")  # C installs a signal handler; here a thread's `poll` is woken directly
natives.constant(False, "supportPendingSignals0()Z")


@natives.method("current()J", "current0()J")
def current(vm: Machine) -> int:
    return get_ident()


@natives.method("signal(J)V", "signal0(J)V")
def interrupt_poll(vm: Machine, ident: int) -> None:
    if thread := vm.threads.by_ident(ident):
        thread.signal()
