"""The functions of a JavaVM, with which threads that C has started become Java threads."""

from __future__ import annotations

import ctypes
from _thread import get_ident
from array import array
from collections.abc import Callable
from functools import cache, partial
from struct import Struct
from typing import TYPE_CHECKING, Any

from pyjava.vm.heap.objects import JavaObject, Thrown, VmStop
from pyjava.vm.host.c_api import drop_thread_state, keep_thread_state
from pyjava.vm.host.frames import AllStacks
from pyjava.vm.host.layout import WORD
from pyjava.vm.host.raw_memory import ADDRESS_SPACE, view
from pyjava.vm.host.stack import BYTES_PER_FRAME
from pyjava.vm.host.threads import frames_that_fit
from pyjava.vm.native.bridge import Bridge, owner_of
from pyjava.vm.native.handles import GLOBAL
from pyjava.vm.native.jni.strings import read_utf
from pyjava.vm.native.registers import POINTER, plan
from pyjava.vm.threads.frames import java_frames
from pyjava.vm.threads.java_thread import JavaThread

if TYPE_CHECKING:
    from pyjava.vm.native.environment import Environment
    from pyjava.vm.native.interface import NativeInterface

_OK, _ERROR, _DETACHED, _BAD_VERSION = 0, -1, -2, -3
_VERSIONS = (0x10001, 0x10002, 0x10004, 0x10006, 0x10008, *(feature << 16 for feature in (9, 10, 19, 20, 21, 24)))
_RESERVED = 3
_ATTACH_ARGUMENTS = Struct("iQQ")  # the version, the name and the group

_at_thread_exit = ctypes.CDLL(None)["__cxa_thread_atexit_impl"]
_at_thread_exit.argtypes = [ctypes.c_void_p] * 3
_guests: dict[int, list[Callable[[], None]]] = {}  # by ident, C's threads that have attached, and what each does last


class AttachedThread(JavaThread):
    def is_in_vm(self) -> bool:
        """Between callbacks it has no frames."""
        with AllStacks() as tops:
            return self.ident in tops


def is_supported(interface: NativeInterface, version: int) -> bool:
    return version in _VERSIONS and version <= interface.vm.release.jni_version


def attach(interface: NativeInterface, name: str | None, group: JavaObject | None, is_daemon: bool) -> Environment:
    vm, thread = interface.vm, AttachedThread(interface.vm)
    _keep_state_until_exit(interface.bridge)
    vm.stack.limit_to(frames_that_fit() * BYTES_PER_FRAME)
    try:
        vm.threads.attach(thread, name, is_daemon, group)
    except BaseException:
        vm.threads.forget(thread)
        raise
    return interface.environment()


def detach_at_exit(interface: NativeInterface) -> None:
    """For a thread that has no way to detach itself. This keeps no closed VM alive."""
    _guests[get_ident()].append(partial(_run, _detach, interface.address, 0, 0))


def _keep_state_until_exit(bridge: Bridge) -> None:
    if get_ident() not in _guests:
        _guests[get_ident()] = []
        keep_thread_state()
        # These run before the destructors of pthread keys, by when Python has lost track of the thread.
        _at_thread_exit(_exit_callback(bridge), None, ctypes.cast(_at_thread_exit, ctypes.c_void_p))


@cache
def _exit_callback(bridge: Bridge) -> int:
    def leave() -> None:
        for step in _guests[get_ident()]:
            step()
        del _guests[get_ident()]
        drop_thread_state()

    return bridge.callback(leave, plan("", "V")).address


def _store(place: int, value: int) -> None:
    view(place, WORD).cast("Q")[0] = value


def _get_env(interface: NativeInterface, place: int, version: int) -> int:
    status = _OK if is_supported(interface, version & 0xFFFFFFFF) else _BAD_VERSION
    if not interface.vm.threads.by_ident(get_ident()):
        status = _DETACHED
    _store(place, 0 if status else interface.environment().address)
    return status


def _attach(interface: NativeInterface, place: int, arguments: int, is_daemon: bool = False) -> int:
    if not interface.vm.threads.by_ident(get_ident()):
        version, name, group = _ATTACH_ARGUMENTS.unpack_from(ADDRESS_SPACE, arguments) if arguments else (0, 0, 0)
        if not is_supported(interface, version):
            name = group = 0
        attach(
            interface, read_utf(name), interface.globals.items[group >> 2] if group & 3 == GLOBAL else None, is_daemon
        )
    _store(place, interface.environment().address)
    return _OK


def _detach(interface: NativeInterface, *_: int) -> int:
    vm = interface.vm
    if not (thread := vm.threads.by_ident(get_ident())):
        return _OK
    if next(java_frames(), None) or not isinstance(thread, AttachedThread):
        return _ERROR
    env = interface.environment()
    if (throwable := env.pending) is not None:
        env.pending = None
        vm.threads.dispatch_uncaught(throwable)
    while env.locked:
        if vm.monitors.is_held(target := env.locked.pop()):
            vm.monitors.exit(target)
    vm.threads.detach()
    return _OK


def _destroy(interface: NativeInterface, *_: int) -> int:
    if next(java_frames(), None):
        return _ERROR
    threads = interface.vm.threads
    if not threads.by_ident(get_ident()):
        attach(interface, "DestroyJavaVM", None, is_daemon=False)
    try:
        threads.destroy()
    finally:
        threads.forget(threads.current())
    return _OK


def _run(function: Callable[..., int], java_vm: int, *arguments: int) -> Any:
    """Once the VM has ended, every thread counts as detached, and none can attach."""
    interface = owner_of(java_vm)
    try:
        if interface and not interface.vm.threads.has_ended:
            return function(interface, *arguments)
    except (Thrown, VmStop, RecursionError, MemoryError):
        return _ERROR
    except BaseException as error:
        interface.vm.threads.fail(error)
    if function is _get_env:
        _store(arguments[0], 0)
    return {_get_env: _DETACHED, _detach: _OK}.get(function, _ERROR)


def listing_vms(interface: NativeInterface) -> int:
    """The address of a JNI_GetCreatedJavaVMs for the libraries of one VM."""
    java_vm = interface.address

    def list_vms(found: int, room: int, count: int) -> int:
        if room > 0:
            _store(found, java_vm)
        if count:
            ctypes.c_int.from_address(count).value = 1
        return _OK

    return interface.bridge.callback(list_vms, plan(f"{POINTER}I{POINTER}", "I")).address


@cache
def invocation_table(bridge: Bridge) -> array[int]:
    functions: list[Callable[..., int]] = [_destroy, _attach, _detach, _get_env, partial(_attach, is_daemon=True)]
    callbacks = [bridge.callback(partial(_run, each), plan(POINTER * 3, "I")) for each in functions]
    return array("Q", [0] * _RESERVED + [callback.address for callback in callbacks])
