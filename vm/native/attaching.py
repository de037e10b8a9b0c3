"""Threads that C has started, as Java threads."""

from __future__ import annotations

import ctypes
from _thread import _local, get_ident, get_native_id
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from pyjava.vm.heap.objects import JavaObject, VmStop
from pyjava.vm.host.c_api import drop_thread_state, keep_thread_state
from pyjava.vm.host.frames import AllStacks
from pyjava.vm.host.stack import BYTES_PER_FRAME
from pyjava.vm.host.threads import frames_that_fit
from pyjava.vm.native.bridge import Bridge, owner_of
from pyjava.vm.native.registers import plan
from pyjava.vm.threads.java_thread import JavaThread

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine
    from pyjava.vm.native.environment import Environment
    from pyjava.vm.native.interface import NativeInterface

# What this registers runs before the destructors of pthread keys, by when Python has lost track of the thread.
_at_thread_exit = ctypes.CDLL(None)["__cxa_thread_atexit_impl"]
_at_thread_exit.argtypes = [ctypes.c_void_p] * 3
_awaited: set[int] = set()  # the kernel's numbers of the threads that it is registered for


class _Visits(_local):
    def __init__(self) -> None:
        # By the address of each JavaVM that the thread is attached to, whether it is detached as it exits.
        self.java_vms: dict[int, bool] = {}


_visits = _Visits()


class AttachedThread(JavaThread):
    def is_in_vm(self) -> bool:
        """Between callbacks it has no frames."""
        with AllStacks() as tops:
            return self.ident in tops


def own_thread(vm: Machine) -> JavaThread | None:
    """A thread may have exited without detaching, and left its ident to this one."""
    thread = vm.threads.by_ident(get_ident())
    return None if isinstance(thread, AttachedThread) and thread.native_id != get_native_id() else thread


def attach(
    interface: NativeInterface, name: str | None, group: JavaObject | None, is_daemon: bool, until_exit: bool = False
) -> Environment:
    vm, thread = interface.vm, AttachedThread(interface.vm)
    if get_native_id() not in _awaited:
        _awaited.add(get_native_id())
        _at_thread_exit(_exit_callback(interface.bridge), None, ctypes.cast(_at_thread_exit, ctypes.c_void_p))
    keep_thread_state()
    _visits.java_vms[interface.address] = until_exit
    vm.stack.limit_to(frames_that_fit() * BYTES_PER_FRAME)
    try:
        vm.threads.attach(thread, name, is_daemon, group)
    except BaseException:
        vm.threads.forget(thread)
        raise
    return interface.environment()


def detach(interface: NativeInterface) -> None:
    vm, env = interface.vm, interface.environment()
    if (throwable := env.pending) is not None:
        env.pending = None
        vm.threads.dispatch_uncaught(throwable)
    while env.locked:
        if vm.monitors.is_held(target := env.locked.pop()):
            vm.monitors.exit(target)
    vm.threads.detach()
    _end_visit(interface.address)


def _end_visit(java_vm: int) -> None:
    if _visits.java_vms.pop(java_vm, None) is not None:
        drop_thread_state()


@cache
def _exit_callback(bridge: Bridge) -> int:
    def leave() -> None:
        _awaited.discard(get_native_id())
        for java_vm, until_exit in list(_visits.java_vms.items()):
            if until_exit and (interface := owner_of(java_vm)) and not interface.vm.threads.has_ended:
                with suppress(VmStop):
                    detach(interface)
            _end_visit(java_vm)

    return bridge.callback(leave, plan("", "V")).address
