"""The size of one VM's heap."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from pyjava.vm.heap.objects import JavaObject, header_of
from pyjava.vm.heap.raw_memory import NativeHeap
from pyjava.vm.heap.references import PendingReferences

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

ALLOWANCE = 1 << 26


class Heap:
    def __init__(self, vm: Machine) -> None:
        self.vm = vm
        self.allowance = ALLOWANCE  # bytes of arrays that may be allocated before the next `make_room`
        self._hash_state = 0x2545F491
        self.limit = vm.options.max_heap or os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 4
        self.native = vm.state(lambda _: NativeHeap())
        self.pending = PendingReferences(vm)

    def make_room(self, size: int) -> None:
        """Called before an array of `size` bytes is allocated, once the allowance is used up."""
        self.allowance = ALLOWANCE
        if self.vm.options.max_heap is not None and size > self.vm.options.max_heap:
            raise self.vm.error("java/lang/OutOfMemoryError", "Java heap space")

    def identity_hash(self, target: JavaObject) -> int:
        header = header_of(target)
        if not header.identity_hash:
            # A multiplicative generator modulo the prime 2**31 - 1 never gives 0, and does not repeat early.
            header.identity_hash = self._hash_state = self._hash_state * 48271 % 0x7FFFFFFF
        return header.identity_hash
