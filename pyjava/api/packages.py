"""Which Java packages a VM has, and what is in each. This reads files, and runs no Java code."""

from __future__ import annotations

import os
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from pyjava.diagnostics.explain.names import location_of
from pyjava.diagnostics.explain.places import Places

if TYPE_CHECKING:
    from pyjava.vm.classes.modules import Module
    from pyjava.vm.machine import Machine


class Packages:
    """Names are internal ones, such as `java/util`. The root is the empty name."""

    def __init__(self, vm: Machine) -> None:
        self.vm = vm
        self._class_path: str | None = None
        self._folders: list[Path] = []  # which may be large, or change, and so are never listed whole
        self._subpackages: dict[str, set[str]] = defaultdict(set)
        self._classes: dict[str, set[str]] = defaultdict(set)
        self._modules: dict[str, Module] = {}
        self._classes_of_module = cache(self._list_module)

    def exists(self, package: str) -> bool:
        self._update()
        parent, _, name = package.rpartition("/")
        return name in self._subpackages.get(parent, ()) or any(_has_classes(each / package) for each in self._folders)

    def members(self, package: str) -> tuple[set[str], set[str]]:
        """The simple names of its subpackages, and of its top-level classes."""
        self._update()
        subpackages, classes = set(self._subpackages.get(package, ())), set(self._classes.get(package, ()))
        for folder in self._folders:
            classes.update(each.stem for each in (folder / package).glob("*.class"))
            subpackages.update(each.name for each in (folder / package).glob("*") if _has_classes(each))
        if module := self._modules.get(package):
            split = (each.rpartition("/") for each in self._classes_of_module(module))
            classes.update(name for parent, _, name in split if parent == package)
        return set(filter(str.isidentifier, subpackages)), set(filter(str.isidentifier, classes))

    def _update(self) -> None:
        class_path = self.vm.options.properties["java.class.path"]
        if class_path == self._class_path:
            return
        for loader in list(self.vm.classes.loaders):
            for package, module in list(loader.packages.items()) if loader.is_builtin else ():
                if module.is_open or package in module.exported_to_all or package in module.exported_to_unnamed:
                    self._modules[package] = module
                    self._add_package(package)
        entries = [os.path.abspath(each) for each in class_path.split(":") if each]
        self._folders = [Path(each) for each in entries if os.path.isdir(each)]
        for place in Places(self.vm.release.feature).along(filter(os.path.isfile, entries)):
            for name in place.readers:
                package, _, simple_name = name.rpartition("/")
                self._classes[package].add(simple_name)
        for package in list(self._classes):
            self._add_package(package)
        self._class_path = class_path

    def _add_package(self, package: str) -> None:
        while package:
            package, _, name = package.rpartition("/")
            self._subpackages[package].add(name)

    def _list_module(self, module: Module) -> list[str]:
        if not module.location or module.location.startswith("jrt:"):
            return list(self.vm.home.image.class_names(module.name or ""))
        return list(Places(self.vm.release.feature).at(location_of(module.location)).readers)


def _has_classes(folder: Path) -> bool:
    return any(folder.rglob("*.class"))
