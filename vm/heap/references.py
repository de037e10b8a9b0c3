"""Soft, weak and phantom references, and finalization.

A `Reference` holds its referent strongly, so that reference counting never clears it. For the length of a collection
it holds instead, in `vm_peer`, a Python weak reference to the referent's header, whose `anchor` leads back to the
referent. Other threads keep running meanwhile, so all that read a referent go through `referent_of`.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any
from weakref import ref

from pyjava.vm.heap.objects import Header, JavaObject, header_of
from pyjava.vm.host.atomics import atomic
from pyjava.vm.host.collector import CLEARED_BEFORE_FINALIZERS

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.machine import Machine
    from pyjava.vm.threads.java_thread import JavaThread

_EMPTY_BODY = b"\xb1"  # return


class WeakReferent(ref[Header]):
    """A weakened referent. `header_id` finds the header again if a finalizer has revived it."""

    __slots__ = ("header_id",)

    header_id: int


@atomic
def referent_of(reference: JavaObject) -> Any:
    weak = reference.vm_peer
    if weak is None:
        return reference.referent
    header = weak()
    return (header and header.anchor) or reference.referent  # it may have been restored during that call


@atomic
def clear_referent(reference: JavaObject) -> None:
    reference.referent = reference.vm_peer = None


@atomic
def weaken(references: Iterable[JavaObject]) -> list[WeakReferent]:
    """The caller keeps the result: Python clears a weak reference that is itself garbage, whatever it refers to."""
    weakened = []
    for reference in references:
        referent = getattr(reference, "referent", None)  # unset while another thread is allocating it
        if referent is not None:
            header = header_of(referent)
            header.anchor = referent
            weak = WeakReferent(header, CLEARED_BEFORE_FINALIZERS)
            weak.header_id = id(header)
            weakened.append(weak)
            if reference.referent is referent:
                reference.vm_peer = weak
                reference.referent = None
    return weakened


@atomic
def restore(references: Iterable[JavaObject], revived: dict[int, Header]) -> list[JavaObject]:
    """Undo `weaken`, and give the references whose referent has gone. `revived` headers count as still there."""
    cleared = []
    for reference in references:
        if weak := getattr(reference, "vm_peer", None):
            header = weak() or revived.get(weak.header_id)
            if reference.vm_peer is weak:  # unless Java code has cleared it meanwhile
                reference.referent = header and header.anchor
                reference.vm_peer = None
                if header is None:
                    cleared.append(reference)
    return cleared


class PendingReferences:
    """What collections have found, on its way to the library's Reference Handler thread."""

    def __init__(self, vm: Machine) -> None:
        self.vm = vm
        self.finalizes = vm.options.flags.get("Finalization", True)
        self.unreachable: list[JavaObject] = []  # objects with a finalizer, which wait for the next collection
        self._to_finalize: list[JavaObject] = []
        self._cleared: list[JavaObject] = []
        self._handler: JavaThread | None = None

    def __bool__(self) -> bool:
        return bool(self._cleared or self._to_finalize)

    def watch_for_finalization(self, klass: JavaClass) -> None:
        """Python calls `__del__` once only, and lets it revive the object: just what JLS 12.6 asks."""
        finalizer = next(filter(None, [each.methods.get("finalize()V") for each in klass.superclasses()]))
        if self.finalizes and finalizer.owner.superclass:
            code = finalizer.code
            if code and code.bytecode != _EMPTY_BODY:
                keep = self.unreachable.append
                klass.python_type.__del__ = lambda instance: keep(instance)

    def add(self, cleared: list[JavaObject]) -> None:
        self._cleared.extend(cleared)
        while self.unreachable:
            self._to_finalize.append(self.unreachable.pop())
        if self and self._handler:
            self._handler.wake()

    def take(self) -> JavaObject | None:
        """Everything pending, as a list linked through `Reference.discovered`."""
        while self._to_finalize:
            finalizer = self.vm.objects.new("java/lang/ref/Finalizer", "(Ljava/lang/Object;)V", self._to_finalize.pop())
            finalizer.next = finalizer  # how the library knows an inactive one
            self._cleared.append(finalizer)
        first = None
        while self._cleared:
            reference = self._cleared.pop()
            reference.discovered, first = first, reference
        return first

    def wait(self) -> None:
        handler = self._handler = self.vm.threads.current()
        while not self:
            handler.block()
