"""Loading with the bootstrap class loader (JVMS 5.3.1)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.vm.classes.derivation import define_class, derive_class, parse
from pyjava.vm.image.boot_path import ClassPathEntry

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.modules import Module
    from pyjava.vm.machine import Machine


class BootClassPath:
    """The image, the patches of its modules, and the entries appended to it."""

    def __init__(self, vm: Machine) -> None:
        self.vm = vm
        self.appended = [ClassPathEntry(path) for path in vm.options.boot_class_path]
        self.patches = {
            module: [ClassPathEntry(path) for path in paths] for module, paths in vm.options.patched_modules.items()
        }
        self._image_key = vm.cache.image_key(vm.home.image)
        self.package_sources: dict[str, str] = {}  # for each package with a loaded class, where that came from

    def close(self) -> None:
        for entries in (self.appended, *self.patches.values()):
            for entry in entries:
                entry.close()

    def load(self, name: str) -> JavaClass | None:
        vm = self.vm
        package = name.rpartition("/")[0]
        module = vm.classes.boot_loader.packages.get(package)
        if module is None and not vm.classes.modules_are_defined and vm.home.image.module_of(package) == "java.base":
            module = vm.classes.boot_loader.packages[package] = vm.classes.java_base
        if module is None:
            klass = self._load_from(self.appended, name)
        else:
            klass = self._load_from(self.patches.get(module.name or "", []), name) or self._load_image(module, name)
        if klass and klass.source:
            self.package_sources.setdefault(package, klass.source)
        return klass

    def _load_from(self, entries: list[ClassPathEntry], name: str) -> JavaClass | None:
        for entry in entries:
            if (data := entry.read(name + ".class")) is not None:
                return define_class(
                    self.vm.classes.boot_loader, name, data, entry.path, is_patch=entries is not self.appended
                )
        return None

    def _load_image(self, module: Module, name: str) -> JavaClass | None:
        vm = self.vm
        source = f"jrt:/{module.name}"
        needs_bytes = vm.classes.transform is not None or vm.options.verify == "all"
        key = f"{self._image_key}:{name}"
        record = None if needs_bytes else vm.cache.find(key)
        if record is None:
            data = vm.home.image.read(module.name or "", name + ".class")
            if data is None:
                return None
            if needs_bytes:
                return define_class(vm.classes.boot_loader, name, data, source)
            record = vm.cache.add(key, parse(vm, data, name, checked=False))
        return derive_class(vm.classes.boot_loader, record, source)
