"""The references that a collection has cleared, on their way to the library's Reference Handler thread."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine
    from pyjava.vm.threads.java_thread import JavaThread


class PendingReferences:
    """A list linked through `Reference.discovered`."""

    def __init__(self, vm: Machine) -> None:
        self.vm = vm
        self.first: JavaObject | None = None
        self._handler: JavaThread | None = None

    def add(self, references: list[JavaObject]) -> None:
        for reference in references:
            reference.discovered, self.first = self.first, reference
        if references and self._handler:
            self._handler.wake()

    def take(self) -> JavaObject | None:
        first, self.first = self.first, None
        return first

    def wait(self) -> None:
        handler = self._handler = self.vm.threads.current()
        while self.first is None:
            handler.block()
