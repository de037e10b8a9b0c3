"""The functions of a JavaVM."""

from __future__ import annotations

import ctypes
from array import array
from collections.abc import Callable
from functools import partial
from struct import Struct
from typing import TYPE_CHECKING, Any

from pyjava.vm.heap.objects import Thrown, VmStop
from pyjava.vm.host.raw_memory import ADDRESS_SPACE, write_pointer
from pyjava.vm.native.attaching import AttachedThread, attach, detach, own_thread
from pyjava.vm.native.bridge import Bridge, owner_of
from pyjava.vm.native.handles import GLOBAL
from pyjava.vm.native.jni.strings import read_utf
from pyjava.vm.native.registers import POINTER, plan
from pyjava.vm.threads.frames import java_frames

if TYPE_CHECKING:
    from pyjava.vm.native.interface import NativeInterface

_OK, _ERROR, _DETACHED, _BAD_VERSION = 0, -1, -2, -3
_VERSIONS = (0x10001, 0x10002, 0x10004, 0x10006, 0x10008, *(feature << 16 for feature in (9, 10, 19, 20, 21, 24)))
_RESERVED = 3
_ATTACH_ARGUMENTS = Struct("iQQ")  # the version, the name and the group


def is_supported(interface: NativeInterface, version: int) -> bool:
    return version in _VERSIONS and version <= interface.vm.release.jni_version


def _get_env(interface: NativeInterface, place: int, version: int) -> int:
    status = _OK if is_supported(interface, version & 0xFFFFFFFF) else _BAD_VERSION
    if not own_thread(interface.vm):
        status = _DETACHED
    write_pointer(place, 0 if status else interface.environment().address)
    return status


def _attach(interface: NativeInterface, place: int, arguments: int, is_daemon: bool = False) -> int:
    if not own_thread(interface.vm):
        version, name, group = _ATTACH_ARGUMENTS.unpack_from(ADDRESS_SPACE, arguments) if arguments else (0, 0, 0)
        if not is_supported(interface, version):
            name = group = 0
        attach(
            interface, read_utf(name), interface.globals.items[group >> 2] if group & 3 == GLOBAL else None, is_daemon
        )
    write_pointer(place, interface.environment().address)
    return _OK


def _detach(interface: NativeInterface, *_: int) -> int:
    if thread := own_thread(interface.vm):
        if next(java_frames(), None) or not isinstance(thread, AttachedThread):
            return _ERROR
        detach(interface)
    return _OK


def _destroy(interface: NativeInterface, *_: int) -> int:
    if next(java_frames(), None):
        return _ERROR
    threads = interface.vm.threads
    if not own_thread(interface.vm):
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
        write_pointer(arguments[0], 0)
    return {_get_env: _DETACHED, _detach: _OK}.get(function, _ERROR)


def listing_vms(interface: NativeInterface) -> int:
    """The address of a JNI_GetCreatedJavaVMs for the libraries of one VM."""
    java_vm = interface.address

    def list_vms(found: int, room: int, count: int) -> int:
        if room > 0:
            write_pointer(found, java_vm)
        if count:
            ctypes.c_int.from_address(count).value = 1
        return _OK

    return interface.bridge.callback(list_vms, plan(f"{POINTER}I{POINTER}", "I")).address


def invocation_table(bridge: Bridge) -> array[int]:
    functions: list[Callable[..., int]] = [_destroy, _attach, _detach, _get_env, partial(_attach, is_daemon=True)]
    callbacks = [bridge.callback(partial(_run, each), plan(POINTER * 3, "I")) for each in functions]
    return array("Q", [0] * _RESERVED + [callback.address for callback in callbacks])
