"""The threads of the Python process: starting one with a large stack, and giving work to one that waits."""

from __future__ import annotations

import _thread
import ctypes
import os
import resource
import sys
from _queue import SimpleQueue
from collections.abc import Callable
from functools import cache, partial
from time import pthread_getcpuclockid
from typing import Any, TypeVar

from pyjava.vm.host.address_space import bytes_to_spare
from pyjava.vm.host.atomics import atomic
from pyjava.vm.host.frames import PythonFrame
from pyjava.vm.host.locks import reset_in_child
from pyjava.vm.host.stack import BYTES_PER_FRAME

Result = TypeVar("Result")

# Most Python frames take no C stack, but any of them may. Pages that are never touched cost nothing.
_C_BYTES_PER_FRAME = 1024
_C_BYTES_PER_JAVA_BYTE = _C_BYTES_PER_FRAME // BYTES_PER_FRAME
_C_BYTES_FOR_THE_VM, _LEAST_FOR_THE_VM = 24 << 20, 2 << 20
_LEAST_FRAMES = 4096
_SHARED_AS_IF = 32 << 20  # the stacks that are still to come, when spare address space is shared out
_ATTRIBUTES_BYTES = 128  # more than a pthread_attr_t
_ROOMY_FRAME_WORDS = 1 << 15  # twice that would make a chunk of an arena's size, which gets a huge page
_MAX_THREADS = 25_000
_PR_FUTEX_HASH, _PR_FUTEX_HASH_SET_SLOTS = 78, 1

_stack_size_lock = _thread.allocate_lock()  # the setting that it guards belongs to the process
os.register_at_fork(after_in_child=lambda: reset_in_child(_stack_size_lock))

# Makes a thread raise an exception of the given class at its next call or loop.
_raise_in_thread = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_ulong, ctypes.py_object)(
    ("PyThreadState_SetAsyncExc", ctypes.pythonapi)
)


@atomic
def raise_if_still_at(ident: int, frame: PythonFrame, instruction: int, error: type[BaseException]) -> None:
    """Make a thread raise at this instruction of its innermost frame, unless it has moved on. Needs `AllStacks`."""
    for tops in iter(sys._current_frames, None):  # Atomic from here on, as it would not be after a call
        if ident in tops and tops[ident] is frame and frame.f_lasti == instruction:
            _raise_in_thread(ident, error)
        return


@cache
def max_host_threads() -> int:
    """A thread takes up to three of the process's memory mappings, and `malloc` fails once they are used up."""
    with open("/proc/sys/vm/max_map_count") as setting:
        most = min(int(setting.read()) // 4, _MAX_THREADS)
    tasks = resource.getrlimit(resource.RLIMIT_NPROC)[0]
    return most if tasks == resource.RLIM_INFINITY or not os.getuid() else min(most, tasks)


def make_room_for_waiters(count: int) -> None:
    """Since 6.16, Linux sizes a process's table of blocked threads by its processors. Older kernels refuse this."""
    ctypes.CDLL(None).prctl(_PR_FUTEX_HASH, *map(ctypes.c_ulong, (_PR_FUTEX_HASH_SET_SLOTS, count, 0, 0)))


def own_id_and_clock() -> tuple[int, int]:
    """The kernel's number for the calling thread, and the clock of the processor time that it uses."""
    return _thread.get_native_id(), pthread_getcpuclockid(_thread.get_ident())


def frames_that_fit() -> int:
    """How deep Java code may go on the C stack of the calling thread, which the VM did not start."""
    libc, attributes, size = ctypes.CDLL(None), ctypes.create_string_buffer(_ATTRIBUTES_BYTES), ctypes.c_size_t()
    if error := libc.pthread_getattr_np(ctypes.c_ulong(_thread.get_ident()), attributes):
        raise OSError(error, os.strerror(error))
    libc.pthread_attr_getstacksize(attributes, ctypes.byref(size))
    libc.pthread_attr_destroy(attributes)
    return size.value * 3 // 4 // _C_BYTES_PER_FRAME


def on_roomy_frame(function: Callable[..., Result], *arguments: Any) -> Result:
    """Python keeps frames in chunks of 16 KB, and maps and unmaps one whenever calls cross its edge.

    A frame that claims a little over a power of two gets a chunk of twice that, whose other half serves its callees.
    """
    return function(*arguments)


on_roomy_frame.__code__ = on_roomy_frame.__code__.replace(co_stacksize=_ROOMY_FRAME_WORDS)


def start_host_thread(function: Callable[[], object], java_stack_size: int) -> None:
    """Raises RuntimeError if the system has no more threads to give."""
    for_the_vm = _C_BYTES_FOR_THE_VM if bytes_to_spare() is None else _LEAST_FOR_THE_VM
    with _stack_size_lock:
        previous = _thread.stack_size(java_stack_size * _C_BYTES_PER_JAVA_BYTE + for_the_vm)
        try:
            _thread.start_new_thread(on_roomy_frame, (function,))
        finally:
            _thread.stack_size(previous)


def start_java_thread(function: Callable[[int], object], java_stack_size: int) -> None:
    """Where address space is short, it reserves about what was asked for. `function` gets the size that this gives."""
    least = min(max(java_stack_size // _C_BYTES_PER_JAVA_BYTE, _LEAST_FRAMES * BYTES_PER_FRAME), java_stack_size)
    size = java_stack_size
    if (spare := bytes_to_spare()) is not None:
        size = min(least + spare * size // (2 * size + _SHARED_AS_IF) // _C_BYTES_PER_JAVA_BYTE, size)
    while True:
        try:
            return start_host_thread(partial(function, size), size)
        except RuntimeError:  # Linux refuses to promise more than its memory
            if size == least:
                raise
            size = max(size // 2, least)


class WaitingHost:
    """A Python thread that waits for a VM. It runs errands meanwhile, since only Python's main thread has signals."""

    def __init__(self) -> None:
        self.ident = _thread.get_ident()
        self._errands: SimpleQueue[Callable[[], Any] | None] = SimpleQueue()

    def wait(self) -> None:
        while errand := self._errands.get():
            errand()

    def post(self, errand: Callable[[], Any]) -> None:
        self._errands.put(errand)

    def release(self) -> None:
        self._errands.put(None)
