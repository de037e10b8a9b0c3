"""Finding the classes that a user names."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.api.errors import WrongVM
from pyjava.api.objects import JClass
from pyjava.vm.classes import loading
from pyjava.vm.classes.array_classes import array_class_of
from pyjava.vm.classes.loading import system_loader
from pyjava.vm.classfile.descriptors import PRIMITIVE_NAMES
from pyjava.vm.classfile.model import MAX_DIMENSIONS
from pyjava.vm.heap.objects import JavaObject, Thrown

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.machine import Machine

_NOT_FOUND = "java/lang/ClassNotFoundException"
_PRIMITIVES = {name: descriptor for descriptor, name in PRIMITIVE_NAMES.items() if descriptor != "V"}


def find_class(vm: Machine, wanted: str | JClass, loader: JavaObject | None = None) -> JavaClass:
    """A name is as in Java source, in full, or as `Class.getName` gives it."""
    if isinstance(wanted, JClass):
        if wanted._class.vm is not vm:
            raise WrongVM(f"this {wanted._class.java_name} belongs to another VM")
        return wanted._class
    if not isinstance(wanted, str):
        raise TypeError(f"a Java class is given by its name or as a JClass, not as {type(wanted).__name__}")
    element = wanted.rstrip("[]")
    dimensions = wanted.count("[]", len(element))
    klass = vm.classes.primitives[_PRIMITIVES[element]] if element in _PRIMITIVES else _load(vm, element, loader)
    if klass is None or len(wanted) != len(element) + 2 * dimensions or dimensions > MAX_DIMENSIONS:
        raise vm.exceptions.new(_NOT_FOUND, wanted)
    for _ in range(dimensions):
        klass = array_class_of(klass)
    return klass


def _load(vm: Machine, name: str, loader: JavaObject | None) -> JavaClass | None:
    """Any of the last dots may stand before a nested class."""
    parts = name.split(".")
    for nested in range(len(parts) if "/" not in name else 0):
        outer = len(parts) - nested
        if klass := class_if_present(vm, "$".join(["/".join(parts[:outer]), *parts[outer:]]), loader):
            return klass
    return None


def class_if_present(vm: Machine, internal_name: str, loader: JavaObject | None = None) -> JavaClass | None:
    try:
        return loading.find_class(vm.classes.loader_of(loader or system_loader(vm)), internal_name, "reflection")
    except Thrown as thrown:
        if not thrown.is_a(_NOT_FOUND):
            raise
        return None
