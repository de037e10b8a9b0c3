"""Creation and loading (JVMS 5.3): from a name and an initiating loader to a class."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.vm.classes.array_classes import array_class_of
from pyjava.vm.classes.constraints import record_initiating_loader
from pyjava.vm.classfile.descriptors import PRIMITIVE_NAMES, class_name_of
from pyjava.vm.classfile.model import MAX_DIMENSIONS
from pyjava.vm.events import LoadEnded, LoadStarted
from pyjava.vm.heap.objects import Thrown

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.loader import Loader
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine


def load_class(loader: Loader, name: str, reason: str = "the VM", subject: str | None = None) -> JavaClass:
    """The class that `name` denotes in `loader`. Not finding it is a NoClassDefFoundError.

    `reason` and `subject` are for listeners: see `LoadStarted`.
    """
    if klass := loader.classes.get(name):
        return klass
    try:
        klass = find_class(loader, name, reason, subject)
    except Thrown as thrown:
        if not thrown.is_a("java/lang/ClassNotFoundException"):
            raise
        raise loader.vm.exceptions.new(
            "java/lang/NoClassDefFoundError", name, thrown.throwable, missing=name, loader=loader
        ) from None
    if klass is None:
        raise loader.vm.exceptions.new("java/lang/NoClassDefFoundError", name, missing=name, loader=loader)
    return klass


def load_type(loader: Loader, descriptor: str, reason: str = "reflection") -> JavaClass:
    """The class or primitive type that a field descriptor, or "V", denotes in `loader`."""
    return loader.vm.classes.primitives.get(descriptor) or load_class(loader, class_name_of(descriptor), reason)


def find_class(loader: Loader, name: str, reason: str, subject: str | None = None) -> JavaClass | None:
    """Like `load_class`, but gives None, or lets a loader's own ClassNotFoundException through."""
    if klass := loader.classes.get(name):
        return klass
    events = loader.vm.events
    with loader.vm.stack:
        if name.startswith("["):
            return _find_array_class(loader, name, reason, subject)
        if is_watched := bool(events.listeners):
            events.report(LoadStarted(loader, name, reason, subject))
        try:
            return (
                loader.vm.classes.boot_path.load(name)
                if loader.object is None
                else _ask_user_defined_loader(loader, name)
            )
        finally:
            if is_watched:
                events.report(LoadEnded())


def _ask_user_defined_loader(loader: Loader, name: str) -> JavaClass | None:
    """JVMS 5.3.2."""
    vm, java_loader = loader.vm, loader.object
    assert java_loader is not None
    is_parallel_capable = java_loader.parallelLockMap is not None
    if not is_parallel_capable:
        vm.monitors.enter(java_loader)
    try:
        if known := loader.classes.get(name):
            return known
        mirror = vm.calls.virtual(
            java_loader, "loadClass(Ljava/lang/String;)Ljava/lang/Class;", vm.strings.new(name.replace("/", "."))
        )
        if mirror is None or mirror.vm_peer.name != name or mirror.vm_peer.is_primitive:
            return None
        return record_initiating_loader(loader, mirror.vm_peer)
    finally:
        if not is_parallel_capable:
            vm.monitors.exit(java_loader)


def _find_array_class(loader: Loader, name: str, reason: str, subject: str | None) -> JavaClass | None:
    """JVMS 5.3.3."""
    element = name.lstrip("[")
    dimensions = len(name) - len(element)
    if dimensions > MAX_DIMENSIONS:
        return None
    if element in PRIMITIVE_NAMES and element != "V":
        klass: JavaClass | None = loader.vm.classes.primitives[element]
    elif len(element) > 2 and element[0] == "L" and element[-1] == ";" and element[1] != "[":
        klass = find_class(loader, element[1:-1], reason, subject)
    else:
        return None
    if klass is None:
        return None
    for _ in range(dimensions):
        klass = array_class_of(klass)
    return loader.classes.setdefault(name, klass)


def system_loader(vm: Machine) -> JavaObject:
    loader: JavaObject = vm.classes.boot_class("java/lang/ClassLoader").field("scl").value
    return loader
