"""Finding a method's baseline code among the parts that the cache has for its class."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.vm.events import BaselineLoaded
from pyjava.vm.execution.binding import bindings_of
from pyjava.vm.execution.machine_forms import AsInstructions, machine_form_of
from pyjava.vm.tier2.baseline.parts import Part, parts_of
from pyjava.vm.tier2.baseline.tables import Asides, Table

if TYPE_CHECKING:
    from pyjava.vm.classes.constant_pool import ConstantPool
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.tier2.runtime.methods import Methods
    from pyjava.vm.tier2.runtime.records import MethodRecord


class ClassCode:
    """What one version of a class has. It is that version's `Bindings.baseline`."""

    __slots__ = ("entries", "linked")

    def __init__(self) -> None:
        # By method index: the table, the address, and whether that is for its bytecode. None if it cannot be compiled.
        self.entries: dict[int, tuple[Table, int, bool] | None] = {}
        self.linked: set[str] = set()


class KeptCode:
    """Its callers hold the class lock."""

    def __init__(self, methods: Methods) -> None:
        self.methods = methods
        self.vm = methods.runtime.vm
        self._asides: Asides = {}

    def address_of(self, record: MethodRecord) -> int:
        """0 if it has no code, or none that may be used now."""
        body = record.body
        if not (entry := self.code_of(body.pool).entries.get(body.index)):
            return 0
        table, address, is_bytecode = entry
        if not is_bytecode:
            return address if isinstance(machine_form_of(record.method), AsInstructions) else 0
        table.sites.bodies[body.index] = body
        # It reaches its class's own fields without resolving them, which would hide that from a listener.
        return 0 if record.refusal or body.pool.is_watched else address

    def code_of(self, pool: ConstantPool) -> ClassCode:
        bindings = bindings_of(pool)
        if bindings.baseline is None:
            bindings.baseline = ClassCode()
            self.add(pool, parts_of(self.vm.cache, pool.record), is_new=False)
        return bindings.baseline  # type: ignore[no-any-return]

    def add(self, pool: ConstantPool, parts: list[Part], is_new: bool) -> None:
        code = self.code_of(pool)
        for part in parts:
            if not (added := part.entries.keys() - code.entries.keys()):
                continue
            try:
                table = Table(self.methods, pool, part, code.linked, self._asides)
            except OSError:  # no memory for it, so its methods stay in tier 1
                return
            for index in added:
                offset = part.entries[index]
                entry = None if offset is None else (table, table.image.address + offset, index in part.starts)
                code.entries[index] = entry
            if self.vm.events.listeners:
                self.vm.events.report(BaselineLoaded(pool.owner, len(added), is_new))

    def initialisation_ended(self, klass: JavaClass) -> None:
        self.methods.initialisation_ended(klass)
        for aside, position in self._asides.pop(klass, ()):
            aside[position] = 0
