"""The VM's record of one class loader (JVMS 5.3)."""

from __future__ import annotations

from typing import TYPE_CHECKING
from weakref import WeakSet

from pyjava.vm.classes.modules import Module
from pyjava.vm.heap.strings import text_of

if TYPE_CHECKING:
    from pyjava.vm.classes.constraints import Constraint
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

_PLATFORM_LOADER = "jdk/internal/loader/ClassLoaders$PlatformClassLoader"
_APPLICATION_LOADER = "jdk/internal/loader/ClassLoaders$AppClassLoader"
_REFLECTION_LOADER = "jdk/internal/reflect/DelegatingClassLoader"


class Loader:
    """Only its Java object and its classes refer to it strongly, so they are all unloaded together."""

    def __init__(self, vm: Machine, java_object: JavaObject | None, serial: int) -> None:
        self.vm = vm
        self.object = java_object  # None for the boot loader
        self.serial = serial
        self.classes: dict[str, JavaClass] = {}  # those for which it is an initiating loader
        self.defined: WeakSet[JavaClass] = WeakSet()  # those that it defined, hidden ones included
        self.strong_hidden: list[JavaClass] = []  # hidden classes that live as long as it does
        self.packages: dict[str, Module] = {}  # of its named modules
        self.module_names: set[str | None] = set()
        self.constraints: dict[str, Constraint] = {}
        self.unnamed_module = Module(None, self)
        kind = java_object.vm_class.name if java_object and not java_object.vm_class.loader.object else None
        self.is_privileged = java_object is None or kind == _PLATFORM_LOADER
        self.is_builtin = self.is_privileged or kind == _APPLICATION_LOADER
        self.is_for_reflection = kind == _REFLECTION_LOADER  # its generated accessors are exempt from checks

    def module_of(self, package: str) -> Module:
        return self.packages.get(package) or self.unnamed_module

    @property
    def description(self) -> str:
        """As HotSpot's messages name it: `'app'`, or `Child @1b6d3586`."""
        if self.object is None:
            return "'bootstrap'"
        return text_of(self.object.nameAndId) if self.object.nameAndId else self.object.vm_class.java_name
