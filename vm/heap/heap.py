"""One VM's heap (JVMS 2.5.3), as allocation sees it. Its limits and collections are in `memory`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.vm.heap.objects import JavaObject, header_of
from pyjava.vm.heap.references import PendingReferences
from pyjava.vm.host.raw_memory import NativeHeap

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

# A multiplicative generator modulo the prime 2**31 - 1 never gives 0, and does not repeat early.
HASH_MULTIPLIER, HASH_MODULUS = 48271, 0x7FFFFFFF


class Heap:
    __slots__ = (
        "allowance",
        "hash_state",
        "native",
        "pending",
        "vm",
    )  # machine code finds the first two by their slots

    def __init__(self, vm: Machine) -> None:
        self.vm = vm
        self.allowance = 0  # bytes that may be allocated before the next `Memory.make_room`
        self.native = NativeHeap()
        self.pending = PendingReferences(vm)
        self.hash_state = 0x2545F491

    def debit(self, size: int) -> None:
        """For whatever makes an array without its allocator."""
        self.allowance -= size
        if self.allowance < 0:
            self.vm.memory.make_room(size)

    def identity_hash(self, target: JavaObject) -> int:
        header = header_of(target)
        if not header.identity_hash:
            header.identity_hash = self.hash_state = self.hash_state * HASH_MULTIPLIER % HASH_MODULUS
        return header.identity_hash
