"""The method area's accounts: which classes are loaded, their size, and `-XX:MaxMetaspaceSize`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.vm.events import ClassUnloaded
from pyjava.vm.execution.dispatch import enable_virtual_calls

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.machine import Machine

# About what HotSpot needs for each part of a class, so that a program fits the limit that it fits there.
_CLASS_SIZE, _METHOD_SIZE, _CONSTANT_SIZE = 600, 150, 12
_CLASSES_PER_COLLECTION = 2000


def _key(klass: JavaClass) -> tuple[int, str]:
    return klass.loader.serial, klass.name


def _size(klass: JavaClass) -> int:
    return _CLASS_SIZE + _METHOD_SIZE * len(klass.methods) + _CONSTANT_SIZE * len(klass.pool.entries)


class Metaspace:
    def __init__(self, vm: Machine) -> None:
        self.vm = vm
        self.limit = vm.options.max_metaspace
        self.used = self.peak = 0
        self.loaded_count = self.unloaded_count = 0
        self._unloadable: dict[tuple[int, str], tuple[str, int]] = {}  # the Java name and size of each
        self._collect_at = _CLASSES_PER_COLLECTION
        self._largest_loader = 0  # its classes are most likely the application's, and so in use

    def make_room(self, klass: JavaClass) -> None:
        """Called before a class is recorded. The boot loader is never refused: reporting an error may need it."""
        if klass.loader.object is None:
            return
        if not klass.loader.is_builtin:
            self._largest_loader = max(self._largest_loader, len(klass.loader.classes))
        if len(self._unloadable) - self._largest_loader >= self._collect_at:
            self.vm.memory.collect(counts=False)
        for clear_soft in (False, True):
            if self.limit is None or self.used + _size(klass) <= self.limit:
                return
            self.vm.memory.collect(clear_soft)
        if self.limit is not None and self.used + _size(klass) > self.limit:
            raise self.vm.memory.exhausted("Metaspace")

    def record(self, klass: JavaClass) -> None:
        """Called under the class lock."""
        size = _size(klass)
        self.loaded_count += 1
        self.used += size
        if klass.is_hidden or not klass.loader.is_builtin:
            self._unloadable[_key(klass)] = klass.java_name, size

    def record_again(self, classes: list[JavaClass]) -> None:
        """Put those that a finalizer has revived back in the weak sets that lost them."""
        with self.vm.classes.lock:
            for klass in classes:
                if getattr(klass, "vm", None) is self.vm and hasattr(klass, "mirror") and not klass.is_primitive:
                    if _key(klass) in self._unloadable:
                        self.vm.classes.loaders.add(klass.loader)
                        klass.loader.defined.add(klass)
                    if klass.allocate and _key(klass.element) in self._unloadable:
                        enable_virtual_calls(klass)

    def report_unloaded(self) -> None:
        self.peak = max(self.peak, self.used)
        with self.vm.classes.lock:
            alive = set(map(_key, self.vm.classes.loaded()))
            gone = {key: self._unloadable.pop(key) for key in list(self._unloadable) if key not in alive}
            freed = sum([size for _, size in gone.values()])
            self.used -= freed
            self.unloaded_count += len(gone)
            self._collect_at = 2 * len(self._unloadable) + max(_CLASSES_PER_COLLECTION, len(alive))
        if self.vm.events.listeners:
            for (loader_serial, _), (name, _) in gone.items():
                self.vm.events.report(ClassUnloaded(name, loader_serial))
