"""The report of a crash in native code. Any other fatal signal goes to the handler that the process had before."""

from __future__ import annotations

import ctypes
import os
import signal
from _thread import _local, get_ident
from ctypes import c_int, c_size_t, c_void_p
from mmap import MAP_PRIVATE, mmap
from typing import TYPE_CHECKING, Any, NoReturn
from weakref import WeakSet

from pyjava.vm.heap.objects import VmStop
from pyjava.vm.heap.strings import text_of
from pyjava.vm.host.code import retain
from pyjava.vm.native.libraries.dynamic_linker import place_of
from pyjava.vm.native.libraries.instances import originals
from pyjava.vm.native.registers import IS_X86
from pyjava.vm.threads.frames import printed_stack

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

_FATAL = (signal.SIGSEGV, signal.SIGBUS, signal.SIGILL, signal.SIGFPE, signal.SIGABRT, signal.SIGTRAP)
_WITH_INFO, _ON_SPARE_STACK, _NO_SPARE_STACK = 4, 0x08000000, 2
_SIGNAL_CODE, _PROGRAM_COUNTER = 8, 168 if IS_X86 else 440  # offsets in siginfo_t and in ucontext_t
_SPARE_STACK_BYTES = 256 << 10
_MOST_FRAMES = 40
_ABORTED = 134  # the status that a shell shows for SIGABRT
_PATIENCE = 10  # seconds. The crash may have left a lock held, such as malloc's.

_libc = ctypes.CDLL(None)
watched: WeakSet[Machine] = WeakSet()
_own = _local()


class _Action(ctypes.Structure):
    _fields_ = (("handler", c_void_p), ("mask", c_size_t * 16), ("flags", c_int), ("restorer", c_void_p))


_former_actions: dict[int, _Action] = {number: _Action() for number in _FATAL}


class _Stack(ctypes.Structure):
    _fields_ = (("start", c_void_p), ("flags", c_int), ("size", c_size_t))


class _SpareStack:
    """On which the current thread can still report that its own has overflowed."""

    def __init__(self) -> None:
        self._memory = mmap(-1, _SPARE_STACK_BYTES, MAP_PRIVATE)
        start = ctypes.addressof(ctypes.c_char.from_buffer(self._memory))
        self._set, self._none, self._ident = _libc.sigaltstack, ctypes.byref(_Stack(0, _NO_SPARE_STACK)), get_ident()
        self._set(ctypes.byref(_Stack(start, 0, _SPARE_STACK_BYTES)), None)

    def __del__(self, current: Any = get_ident, keep: Any = retain) -> None:
        if current() == self._ident:
            self._set(self._none, None)
        else:  # Python is ending, and that thread may still get signals
            keep(self._memory)


def prepare_thread() -> None:
    if not hasattr(_own, "stack"):
        _own.stack = _SpareStack()


def abort(vm: Machine) -> NoReturn:
    """End the VM, with no shutdown hooks. The launcher then aborts the process, as HotSpot does."""
    vm.threads.end_process = lambda _: _abort_process(vm)
    vm.threads.halt(_ABORTED)
    raise VmStop


def _abort_process(vm: Machine) -> None:
    if not vm.options.flags.get("CreateCoredumpOnCrash", True):
        os._exit(1)
    _libc.signal(signal.SIGABRT, None)
    os.abort()


def install_handler() -> None:
    """The handler is ctypes', since `backtrace` cannot get past the bridge's code."""
    _native_frames()  # which loads the unwinder
    handler = ctypes.CFUNCTYPE(None, c_int, c_void_p, c_void_p)(_on_signal)
    retain(handler)
    action = _Action(handler=ctypes.cast(handler, c_void_p), flags=_WITH_INFO | _ON_SPARE_STACK)
    for number, each in _former_actions.items():
        _libc.sigaction(number, ctypes.byref(action), ctypes.byref(each))


def _on_signal(number: int, info: int, context: int) -> None:
    _libc.sigaction(number, ctypes.byref(_former_actions[number]), None)
    counter = c_size_t.from_address(context + _PROGRAM_COUNTER).value
    frames = _native_frames()
    places = [place_of(each) for each in (frames[frames.index(counter) :] if counter in frames else [counter])]
    threads = [(vm, thread) for vm in watched if (thread := vm.threads.by_ident(get_ident()))]
    if any(each and each[0] in originals for each in places) or any(thread.is_in_c() for _, thread in threads):
        _libc.signal(signal.SIGALRM, None)
        signal.alarm(_PATIENCE)
        _report(number, counter, places, threads[0][1] if threads else None)
        if owner := next((vm for vm in watched if vm.options.owns_process), None):
            _abort_process(owner)
    # On return a faulting instruction runs again, but a signal that was sent does not come again.
    if c_int.from_address(info + _SIGNAL_CODE).value <= 0 or number == signal.SIGTRAP:
        _libc["raise"](number)


def _native_frames() -> list[int]:
    frames = (c_size_t * _MOST_FRAMES)()
    return frames[: _libc.backtrace(frames, _MOST_FRAMES)]


def _report(number: int, counter: int, places: list[tuple[str, int, str] | None], thread: Any) -> None:
    lines = [f"pyjava: native code has crashed: {signal.Signals(number).name} at pc={counter:#x}", "Native frames:"]
    for file, offset, function in filter(None, places):
        lines.append(f"\t[{originals.get(file, file)}+{offset:#x}] {function}".rstrip())
    os.write(2, os.fsencode("\n".join([*lines, ""])))  # before the riskier half
    if thread and thread.object:
        with thread.vm.stack.extended():
            lines = [f'Java frames of thread "{text_of(thread.object.name)}":', *printed_stack()]
    else:
        lines = ["The thread is not a Java thread."]
    os.write(2, "\n".join([*lines, ""]).encode(errors="replace"))
