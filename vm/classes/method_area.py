"""The method area (JVMS 2.5.4): one VM's loaders and classes, and what their loading shares."""

from __future__ import annotations

from _thread import RLock
from collections.abc import Callable
from itertools import count
from typing import TYPE_CHECKING
from weakref import WeakSet

from pyjava.vm.classes.boot_loading import BootClassPath
from pyjava.vm.classes.initialisation import initialise_class
from pyjava.vm.classes.java_class import JavaClass
from pyjava.vm.classes.loader import Loader
from pyjava.vm.classes.loading import load_class
from pyjava.vm.classes.modules import Module
from pyjava.vm.heap.objects import JavaObject

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine
    from pyjava.vm.threads.java_thread import JavaThread

ClassTransformer = Callable[[Loader, str | None, bytes, JavaObject | None], tuple[bytes, bytes]]


class MethodArea:
    def __init__(self, vm: Machine) -> None:
        self.vm = vm
        self.lock = RLock()  # guards the records of classes; never held while Java code runs
        self.serials = count()
        self.boot_loader = Loader(vm, None, next(self.serials))
        self.loaders = WeakSet([self.boot_loader])
        self.boot_path = BootClassPath(vm)
        self.java_base = Module("java.base", self.boot_loader)
        self.modules_are_defined = False
        self.primitives: dict[str, JavaClass] = {}  # by descriptor, void included
        self.derivations: set[tuple[int, int, str]] = set()  # (thread, loader, name) whose supertypes are loading
        self.initialisation_waiters: dict[JavaThread, JavaClass] = {}
        self.transform: ClassTransformer | None = None  # an agent's view of each class file
        self.reuses_verdicts = True  # or else the verifier runs even on a class that the cache has seen pass

    def boot_class(self, name: str) -> JavaClass:
        return self.boot_loader.classes.get(name) or load_class(self.boot_loader, name)

    def initialised(self, klass: JavaClass | str) -> JavaClass:
        """Wherever the VM takes a class or a name, the name stands for the boot loader's class."""
        if isinstance(klass, str):
            klass = self.boot_class(klass)
        initialise_class(klass)
        return klass

    def loader_of(self, java_object: JavaObject | None) -> Loader:
        if java_object is None:
            return self.boot_loader
        if java_object.vm_peer is None:
            with self.lock:
                java_object.vm_peer = java_object.vm_peer or Loader(self.vm, java_object, next(self.serials))
                self.loaders.add(java_object.vm_peer)
        return java_object.vm_peer  # type: ignore[no-any-return]

    def loaded(self) -> list[JavaClass]:
        """Every class and interface that has not been unloaded."""
        with self.lock:
            return [klass for loader in self.loaders for klass in loader.defined]

    def clear_static_fields(self) -> None:
        """Once no Java code can run. Reference counts then free what the program's classes held, in one pass.

        Python's collector would take many, and makes them when the process exits if not before.
        """
        for klass in self.loaded():
            for field in klass.fields.values() if klass.loader.object is not None else ():
                if field.is_static and field.descriptor[0] in "L[":
                    field.value = None

    def checks_supertypes(self, loader: Loader) -> bool:
        return loader.object is not None or self.vm.options.verify == "all"

    def verifies(self, loader: Loader) -> bool:
        verify = self.vm.options.verify
        return not loader.is_for_reflection and (verify == "all" or (verify == "remote" and loader.object is not None))
