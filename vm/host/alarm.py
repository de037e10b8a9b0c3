"""Stopping the running thread at a chosen moment, wherever it is.

A thread that wants the interpreter lock waits 5 ms before it asks for it. If the holder makes a system call sooner, the
lock changes hands there, so a sampler would only ever see that call. An alarm shortens the wait at the moment that it
rings. No Python can run then, so its steps are calls of the C library, chained by `makecontext`.
"""

from __future__ import annotations

import ctypes
import os
import time
from typing import Any

from pyjava.vm.host.atomics import atomic
from pyjava.vm.host.interpreter_lock import LOCK_RECORD, lock_address, switch_count

_AT_ONCE = 1  # microseconds
_SLACK = 10_000  # nanoseconds by which the kernel may lengthen that wait. With none, the waiter would spin.
_PR_SET_TIMERSLACK = 29
_CONTEXT_WORDS = 1024  # more than a ucontext_t
_LINK, _STACK, _STACK_SIZE = 1, 2, 4  # its words
_SEMAPHORE_WORDS = 8  # more than a sem_t
_STACK_BYTES = 1 << 16  # a signal's handler may run there

_libc, _libc_unlocked = ctypes.PyDLL(None), ctypes.CDLL(None)
_word = ctypes.c_uint64


class _SwitchInterval:
    """Python's setting, which belongs to the process. Several alarms may shorten it at once."""

    def __init__(self) -> None:
        self.cell = _word.from_address(lock_address())
        self.usual = self.cell.value
        self._switches = switch_count()

    @atomic
    def restore(self, former: int = _AT_ONCE) -> int:
        """Gives the count of the lock's changes of hands."""
        if former != _AT_ONCE:
            self.usual = former
        if self.cell.value == _AT_ONCE:  # Atomic with the store, so another thread's own setting stays
            self.cell.value = self.usual
        self._switches.value += 1  # so a thread that has begun a short wait does not ask for the lock at its end
        return self._switches.value


_interval = _SwitchInterval()
os.register_at_fork(after_in_child=_interval.restore)


class _Step:
    def __init__(self, function: Any, *arguments: int) -> None:
        self.function, self.arguments = function, [_word(each) for each in arguments]
        self.context, self._stack = (_word * _CONTEXT_WORDS)(), ctypes.create_string_buffer(_STACK_BYTES)
        _libc.getcontext(self.context)
        self.context[_STACK], self.context[_STACK_SIZE] = ctypes.addressof(self._stack), _STACK_BYTES

    def prepare(self, following: ctypes.Array[_word]) -> ctypes.Array[_word]:
        self.context[_LINK] = ctypes.addressof(following)
        _libc.makecontext(self.context, self.function, len(self.arguments), *self.arguments)
        return self.context


class Alarm:
    """Only one thread waits for it."""

    def __init__(self) -> None:
        self.is_cancelled = False
        self._switches = 0
        self._semaphore, self._deadline = (_word * _SEMAPHORE_WORDS)(), (_word * 2)()
        _libc.sem_init(self._semaphore, 0, 0)
        self._own_context = (_word * _CONTEXT_WORDS)()
        self._lock_then = ctypes.create_string_buffer(LOCK_RECORD.size)
        self._interval_then = _word.from_buffer(self._lock_then)
        self._stored: list[_word] = []
        self._steps = [
            _Step(_libc.sem_timedwait, ctypes.addressof(self._semaphore), ctypes.addressof(self._deadline)),
            _Step(_libc.memcpy, ctypes.addressof(self._lock_then), lock_address(), LOCK_RECORD.size),
        ]
        self.also_store(lock_address(), _AT_ONCE)

    def also_call(self, function: Any, *arguments: int) -> None:
        """A function of C, whenever it rings."""
        self._steps.append(_Step(function, *arguments))

    def also_store(self, address: int, value: int) -> None:
        self._stored.append(stored := _word(value))
        self.also_call(_libc.memcpy, address, ctypes.addressof(stored), ctypes.sizeof(stored))

    @property
    def is_ringing(self) -> bool:
        """Until the thread that waits for it has the interpreter lock."""
        return bool(self._interval_then.value)

    @property
    def has_kept_lock(self) -> bool:
        """Whether no other thread has run Python since the wait ended."""
        return switch_count().value == self._switches

    def cancel(self) -> None:
        """End the wait."""
        self.is_cancelled = True
        _libc.sem_post(self._semaphore)

    def wait(self, seconds: float) -> int:
        """Gives the address of the state of the thread that had the lock when it rang, or 0."""
        _libc.prctl(_PR_SET_TIMERSLACK, _word(_SLACK))
        self._deadline[:] = list(divmod(time.time_ns() + round(seconds * 1e9), 10**9))
        first = self._own_context
        for step in reversed(self._steps):
            first = step.prepare(first)
        _libc_unlocked.swapcontext(self._own_context, first)
        self._switches = _interval.restore(self._interval_then.value)
        _, holder, is_held = LOCK_RECORD.unpack(self._lock_then)
        self._interval_then.value = 0
        return holder if is_held else 0
