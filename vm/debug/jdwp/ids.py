"""The numbers by which a debugger knows objects, classes and their members.

A class has the id of its mirror. An id keeps its object alive only while the debugger asks for that, or has had the
whole VM suspended since it was told of the object.
"""

from __future__ import annotations

from itertools import count
from typing import TYPE_CHECKING

from pyjava.vm.classes.members import Field, Method
from pyjava.vm.heap.objects import JavaObject
from pyjava.vm.heap.references import referent_of

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

_PHANTOM = ("java/lang/ref/PhantomReference", "(Ljava/lang/Object;Ljava/lang/ref/ReferenceQueue;)V")
MEMBERS_PER_CLASS = 1 << 16  # a member's id is its class's times this, plus its position
_FIRST_SWEEP = 1024


class _Entry:
    __slots__ = ("address", "id", "reference", "times_sent")

    def __init__(self, number: int, reference: JavaObject, address: int) -> None:
        self.id, self.reference, self.address = number, reference, address
        self.times_sent = 0


class Ids:
    def __init__(self, vm: Machine) -> None:
        self._model = vm.objects.new(
            *_PHANTOM, None, None
        )  # copied, since no Java code may run in the middle of a reply
        self.lock = vm.classes.lock
        self._numbers = count(1)
        self._by_id: dict[int, _Entry] = {}
        self._by_address: dict[int, _Entry] = {}
        self._sweep_at = _FIRST_SWEEP
        self.pinned: dict[int, JavaObject | None] = {}
        self._kept: set[JavaObject] | None = None

    def of(self, target: JavaObject | None) -> int:
        """For an object that is about to be sent."""
        if target is None:
            return 0
        with self.lock:
            entry = self._entry_of(target) or self._add(target)
            entry.times_sent += 1
            if self._kept is not None:
                self._kept.add(target)
            return entry.id

    def of_member(self, member: Method | Field) -> int:
        position = member.slot if isinstance(member, Method) else member.index
        return self.of(member.owner.mirror) * MEMBERS_PER_CLASS + position

    def known(self, target: JavaObject) -> int | None:
        entry = self._entry_of(target)
        return entry.id if entry else None

    def find(self, number: int) -> JavaObject | None:
        entry = self._by_id.get(number)
        return referent_of(entry.reference) if entry else None

    def _entry_of(self, target: JavaObject) -> _Entry | None:
        entry = self._by_address.get(id(target))
        return entry if entry and referent_of(entry.reference) is target else None

    def _add(self, target: JavaObject) -> _Entry:
        if len(self._by_id) >= self._sweep_at:
            for dead in [each for each in self._by_id.values() if referent_of(each.reference) is None]:
                self._drop(dead)
            self._sweep_at = 2 * len(self._by_id) + _FIRST_SWEEP
        reference = self._model.vm_class.python_type()
        reference.vm_peer = reference.next = reference.discovered = None
        reference.queue, reference.referent = self._model.queue, target
        entry = _Entry(next(self._numbers), reference, id(target))
        self._by_id[entry.id] = self._by_address[id(target)] = entry
        return entry

    def _drop(self, entry: _Entry) -> None:
        del self._by_id[entry.id]
        self.pinned.pop(entry.id, None)
        if self._by_address.get(entry.address) is entry:
            del self._by_address[entry.address]

    def dispose(self, number: int, times_received: int) -> None:
        """An id that is still on its way to the debugger stays, and so does a class's, which its members need."""
        with self.lock:
            if entry := self._by_id.get(number):
                entry.times_sent -= times_received
                target = self.find(number)
                if entry.times_sent <= 0:
                    self.pinned.pop(number, None)
                    if target is None or target.vm_class.name != "java/lang/Class":
                        self._drop(entry)

    def keep_what_is_sent(self, keeps: bool) -> None:
        with self.lock:
            self._kept = (self._kept or set()) if keeps else None

    def clear(self) -> None:
        with self.lock:
            for table in (self._by_id, self._by_address, self.pinned):
                table.clear()
            self._kept = None
