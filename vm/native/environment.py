"""A thread's JNIEnv: its local references, its pending exception, and what happens when a callback fails."""

from __future__ import annotations

from _thread import get_ident
from array import array
from typing import TYPE_CHECKING, Any

from pyjava.vm.heap.objects import JavaObject, Thrown, VmFault, VmStop
from pyjava.vm.host.code import retain
from pyjava.vm.host.layout import WORD
from pyjava.vm.native.bridge import never_returning
from pyjava.vm.native.handles import BAD_REFERENCE, LOCAL, new_table

if TYPE_CHECKING:
    from pyjava.vm.native.interface import NativeInterface
    from pyjava.vm.native.jni.checks import Checks

TABLE, OWNER, LANDING = range(3)  # the words at a JNIEnv's address. A JavaVM has the first two.


class Environment:
    """`held` has the local references of all the thread's native methods, and the current frame's start at `base`.

    Below a frame that C code has pushed, it has the `base` of the frame before.
    """

    __slots__ = (
        "__weakref__", "address", "base", "checks", "escaping", "held", "ident", "interface", "landing", "locked",
        "note_crossing", "pending", "tables", "vacant", "vm", "words",
    )  # fmt: skip

    def __init__(self, interface: NativeInterface, table: array[int], checks: Checks | None) -> None:
        self.interface, self.vm, self.checks = interface, interface.vm, checks
        self.ident = get_ident()
        self.words = array("Q", [table.buffer_info()[0], id(self), 0])
        self.address = self.words.buffer_info()[0]
        self.landing = self.address + LANDING * WORD  # where the innermost call into C notes its jump buffer
        self.held, self.vacant = new_table(checks is not None)
        self.base = len(self.held)
        self.tables = ((None,), self.held, interface.globals.items, interface.weak_globals)
        self.pending: JavaObject | None = None
        self.escaping: BaseException | None = None  # a Python error that the native method ends with, whatever it does
        self.locked: list[JavaObject] = []  # by MonitorEnter
        self.note_crossing = self.vm.threads.right_of_way.crossers.add

    def resolve(self, handle: int) -> Any:
        return self.tables[handle & 3][handle >> 2]

    def result(self, handle: int) -> Any:
        """Of a native method."""
        if self.checks:
            self.checks.argument(self, handle)
        try:
            return self.tables[handle & 3][handle >> 2]
        except IndexError:
            self.interface.abort(BAD_REFERENCE)

    def local(self, target: JavaObject | None) -> int:
        if target is None:
            return 0
        vacant = self.vacant
        if vacant and vacant[-1] >= self.base:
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
            if index >= self.base:
                self.vacant.append(index)

    def push_frame(self) -> None:
        self.held.append(self.base)
        self.base = len(self.held)

    def pop_frame(self) -> None:
        if self.base and isinstance(outer := self.held[self.base - 1], int):
            self.end_frame(self.base - 1, outer)

    def end_frame(self, start: int, outer: int) -> None:
        del self.held[start:]
        self.base, vacant = outer, self.vacant
        while vacant and vacant[-1] >= start:
            vacant.pop()

    def take_error(self) -> BaseException:
        """What a native method raises when it returns with something pending."""
        error, self.pending, self.escaping = self.escaping or Thrown(self.pending), None, None
        return error

    def catch(self, error: BaseException) -> None:
        """Make the error of a callback pending. One that Java has no part in is raised again, as a `VmFault`."""
        exceptions = self.vm.exceptions
        if not isinstance(error, exceptions.catchable):
            raise error
        self.pending = exceptions.throwable_for(error)

    def escape(self, error: BaseException, failure: bytes) -> bytes:
        """The answer of a callback whose error no Java code may catch. C code sees an Error."""
        if isinstance(error, VmFault):
            self.vm.threads.fail(error)
        self.escaping, self.pending = error, self.vm.memory.prepared_error
        if not self.vm.threads.has_ended:
            return failure
        # C code that has lost its VM does not go on, as under HotSpot. But the Java frames beneath it unwind.
        self.escaping = VmStop()
        return never_returning(self.words[LANDING] if self.ident == get_ident() else 0)

    def close(self) -> None:
        """C code may still have its address."""
        self.words[OWNER] = id(None)
        retain(self.words)
