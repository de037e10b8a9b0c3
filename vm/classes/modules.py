"""Run-time modules (JVMS 5.3.6): what the library tells the VM, so that it can control access."""

from __future__ import annotations

from typing import TYPE_CHECKING
from weakref import WeakSet

if TYPE_CHECKING:
    from pyjava.vm.classes.loader import Loader
    from pyjava.vm.heap.objects import JavaObject


class Module:
    def __init__(self, name: str | None, loader: Loader) -> None:
        self.name = name
        self.loader = loader
        self.java_object: JavaObject | None = None
        self.version: str | None = None
        self.location: str | None = None
        self.is_open = name is None
        self.reads_all_unnamed = False
        self.exported_to_all: set[str] = set()
        self.exported_to_unnamed: set[str] = set()
        # Other modules are held weakly, so that an edge keeps no loader alive.
        self._reads: WeakSet[Module] | None = None
        self._exported_to: dict[str, WeakSet[Module]] = {}

    @property
    def object(self) -> JavaObject | None:
        """Its java.lang.Module. The boot loader's have none until the module system starts."""
        if self.name is None and self.loader.object:
            return self.loader.object.unnamedModule  # type: ignore[no-any-return]
        return self.java_object

    def define(self, java_object: JavaObject, packages: list[str]) -> None:
        self.java_object = java_object
        java_object.vm_peer = self
        self.loader.module_names.add(self.name)
        self.loader.packages.update(dict.fromkeys(packages, self))

    def add_reads(self, other: Module) -> None:
        if self._reads is None:
            self._reads = WeakSet()
        self._reads.add(other)

    def add_exports(self, package: str, other: Module) -> None:
        if package not in self._exported_to:
            self._exported_to[package] = WeakSet()
        self._exported_to[package].add(other)

    def reads(self, other: Module) -> bool:
        if self.name is None or other is self or other.name == "java.base":
            return True
        return (other.name is None and self.reads_all_unnamed) or other in (self._reads or ())

    def exports(self, package: str, other: Module) -> bool:
        if self.is_open or other is self or package in self.exported_to_all:
            return True
        if other.name is None and package in self.exported_to_unnamed:
            return True
        return other in self._exported_to.get(package, ())
