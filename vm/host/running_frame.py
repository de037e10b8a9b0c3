"""Which frame was running when an alarm rang. It may have returned before its thread could be stopped."""

from __future__ import annotations

import ctypes
import os
import sys
from typing import NamedTuple

from pyjava.vm.host.alarm import Alarm
from pyjava.vm.host.frames import PythonFrame, calling_frame
from pyjava.vm.host.interpreter_lock import lock_address, own_state
from pyjava.vm.host.raw_memory import POINTERS

_WORD = POINTERS.itemsize
_HOLDER = 1  # the word of the interpreter lock's record
_RECORD = 3  # the word of a frame object that leads to the interpreter's own record
_C_FRAME = 7  # before 3.13, the word of a thread's state that leads to a record that has its frame
_WORDS = 16  # of a record or a thread's state, among which are all that is wanted
_TAGS = 3  # the low bits of a reference, from 3.14 on

_libc = ctypes.PyDLL(None)
_word = ctypes.c_uint64


class Glimpse(NamedTuple):
    """Addresses, of what may be gone."""

    code: int
    builtins: int
    caller: int


def record_of(frame: PythonFrame) -> int:
    return POINTERS[id(frame) // _WORD + _RECORD]


class _Read:
    """Copies words from `source[0]` on, after skipping some. A bad address makes the system call fail, and no more."""

    def __init__(self, skipped: int, target: ctypes.Array[_word], count: int) -> None:
        self.source = (_word * 2)(0, (skipped + count) * _WORD)
        self._skipped = (_word * skipped)()
        self._targets = (_word * 4)(
            ctypes.addressof(self._skipped), skipped * _WORD, ctypes.addressof(target), count * _WORD
        )
        self.arguments = os.getpid(), ctypes.addressof(self._targets), 2, ctypes.addressof(self.source), 1, 0


def _layout() -> tuple[list[int], list[int]]:
    """The words that lead from a thread's state to its frame, and those of the frame that a `Glimpse` has."""
    frame, state = calling_frame(0), own_state() // _WORD
    own, wanted = record_of(frame), (id(frame.f_code), id(frame.f_builtins), record_of(calling_frame()))
    del frame
    fields = list(map([each & ~_TAGS for each in POINTERS[own // _WORD :][:_WORDS]].index, wanted))
    words = POINTERS[state : state + _WORDS].tolist()
    if sys.version_info >= (3, 13):
        return [words.index(own)], fields
    c_frame = words[_C_FRAME] // _WORD
    return [_C_FRAME, POINTERS[c_frame : c_frame + 2].tolist().index(own)], fields


class RunningFrame:
    """Follows the pointers from the interpreter lock to its holder's innermost frame, while that thread runs on."""

    def __init__(self, alarm: Alarm) -> None:
        path, self._fields = _layout()
        self._record = (_word * _WORDS)()
        self._reads = [_Read(0, self._record, _WORDS)]
        for skipped in reversed([_HOLDER, *path]):
            self._reads.insert(0, _Read(skipped, self._reads[0].source, 1))
        self._reads[0].source[0] = lock_address()
        for read in self._reads:
            alarm.also_call(_libc.process_vm_readv, *read.arguments)

    def take(self) -> Glimpse:
        glimpse = Glimpse(*[self._record[each] & ~_TAGS for each in self._fields])
        self._record[:] = [0] * _WORDS
        return glimpse
