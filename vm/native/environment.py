"""A thread's JNIEnv: its local references, its pending exception, and what happens when a callback fails."""

from __future__ import annotations

from _thread import get_ident
from array import array
from typing import TYPE_CHECKING, Any
from weakref import ref

from pyjava.vm.heap.objects import JavaObject, Thrown, VmFault, VmStop
from pyjava.vm.host.code import retain
from pyjava.vm.native.bridge import BASE, LANDING, OWNER, WAS_USED, never_returning
from pyjava.vm.native.handles import BAD_REFERENCE, LOCAL, new_table

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Function, Method
    from pyjava.vm.native.interface import NativeInterface
    from pyjava.vm.native.jni.checks import Checks

_CALLS_PER_SAMPLE = 503  # a prime, so that it is not in step with a loop
_PADDING = 64  # so that a list is not resized at each call


class Environment:
    """`held` has the local references of all the thread's native methods. The bridge begins and ends their frames.

    Below a frame that C code has pushed, it has the start of the frame before.
    """

    def __init__(self, interface: NativeInterface, table: array[int], checks: Checks | None) -> None:
        self.interface, self.vm, self.checks = interface, interface.vm, checks
        self.threads, self.ident = self.vm.threads, get_ident()
        self._bridges_list: list[Any] = [None] * _PADDING
        self.held, self.vacant = new_table(checks is not None)
        if not checks:
            self.held = self._bridges_list
        self.words = array("Q", [table.buffer_info()[0], id(self), 0, id(self._bridges_list), _PADDING, 0])
        self.address = self.words.buffer_info()[0]
        self.tables = ((None,), self.held, interface.globals.items, interface.weak_globals)
        self.pending: JavaObject | None = None
        self.escaping: BaseException | None = None  # a Python error that the native method ends with, whatever it does
        self.locked: list[JavaObject] = []  # by MonitorEnter
        self.note_crossing = self.threads.right_of_way.crossers.add
        self.calls_to_sample = _CALLS_PER_SAMPLE

    def entry_of(self, method: Method) -> Function:
        """For a call from C."""
        self.calls_to_sample -= 1
        if self.calls_to_sample <= 0:
            self.calls_to_sample = _CALLS_PER_SAMPLE
            self.vm.execution.called_by_c.append(ref(method))
        return method.function or method.entry()

    def is_calling_c(self) -> bool:
        return bool(self.words[LANDING])

    # Local references

    def resolve(self, handle: int) -> Any:
        return self.tables[handle & 3][handle >> 2]

    def local(self, target: JavaObject | None) -> int:
        if target is None:
            return 0
        vacant = self.vacant
        if vacant and vacant[-1] >= self.words[BASE]:
            index: int = vacant.pop()
            self.held[index] = target
        else:
            index = len(self.held)
            self.held.append(target)
        return index << 2 | LOCAL

    def delete_local(self, handle: int) -> None:
        index = handle >> 2
        if handle & 3 == LOCAL and index < len(self.held) and isinstance(self.held[index], JavaObject):
            self.held[index] = None
            if index >= self.words[BASE]:
                self.vacant.append(index)

    def push_frame(self) -> None:
        self.held.append(self.words[BASE])
        self.words[BASE] = len(self.held)

    def pop_frame(self) -> None:
        start = self.words[BASE] - 1
        if isinstance(outer := self.held[start], int):
            self._forget_vacancies()
            del self.held[start:]
            self.words[BASE] = outer

    def _forget_vacancies(self) -> None:
        vacant, base = self.vacant, self.words[BASE]
        while vacant and vacant[-1] >= base:
            vacant.pop()

    # When C code returns

    def conclude(self, result: Any) -> Any:
        if self.vacant:
            self._forget_vacancies()
        if self.pending is not None:
            raise self._take_error()
        return result

    def conclude_with_object(self, handle: int) -> Any:
        if self.vacant or self.pending is not None:
            self.conclude(None)
        try:
            return self.tables[handle & 3][handle >> 2]
        except IndexError:
            self.interface.abort(BAD_REFERENCE)

    def _take_error(self) -> BaseException:
        error, self.pending, self.escaping = self.escaping or Thrown(self.pending), None, None
        return error

    # When a callback fails

    def catch(self, error: BaseException) -> None:
        """Make its error pending. One that Java has no part in is raised again, as a `VmFault`."""
        exceptions = self.vm.exceptions
        if not isinstance(error, exceptions.catchable):
            raise error
        self.pending = exceptions.throwable_for(error)

    def escape(self, error: BaseException) -> bytes | None:
        """For an error that no Java code may catch. C code sees an Error, unless this gives the callback's answer."""
        if isinstance(error, VmFault):
            self.threads.fail(error)
        self.escaping, self.pending, self.words[WAS_USED] = error, self.vm.memory.prepared_error, True
        if not self.threads.has_ended:
            return None
        # C code that has lost its VM does not go on, as under HotSpot. But the Java frames beneath it unwind.
        self.escaping = VmStop()
        return never_returning(self.words[LANDING] if self.ident == get_ident() else 0)

    def close(self) -> None:
        """C code may still have its address."""
        self.words[OWNER] = id(None)
        retain(self.words)
