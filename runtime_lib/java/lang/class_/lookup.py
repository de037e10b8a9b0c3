"""Finding a class by name, and what its name and loader decide."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.classes.initialisation import initialise_class
from pyjava.vm.classes.loading import find_class
from pyjava.vm.classfile.descriptors import PRIMITIVE_NAMES
from pyjava.vm.events import ClassFoundByName

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.loader import Loader
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

natives = NativeClass("java/lang/Class")


@natives.method("forName0(Ljava/lang/String;ZLjava/lang/ClassLoader;Ljava/lang/Class;)Ljava/lang/Class;")
def for_name(vm: Machine, name: str, initialise: int, loader: Loader, caller: JavaObject | None) -> JavaClass:
    if "/" in name:
        raise vm.exceptions.new("java/lang/ClassNotFoundException", name)
    internal_name = name.replace(".", "/")
    klass = find_class(loader, internal_name, "reflection") if _is_class_name(internal_name) else None
    if klass is None:
        raise vm.exceptions.new("java/lang/ClassNotFoundException", internal_name)
    if vm.events.listeners:
        vm.events.report(ClassFoundByName(klass))
    if initialise:
        initialise_class(klass, "reflection")
    return klass


def _is_class_name(name: str) -> bool:
    """No loader is asked for a malformed name (JVMS 4.2.1)."""
    if name.startswith("["):
        name = name.lstrip("[")
        if not (name.startswith("L") and name.endswith(";")):
            return len(name) == 1
        name = name[1:-1]
    return all(name.split("/")) and ";" not in name and "[" not in name


@natives.method("getPrimitiveClass(Ljava/lang/String;)Ljava/lang/Class;")
def primitive_class(vm: Machine, name: str) -> JavaClass:
    for descriptor, primitive_name in PRIMITIVE_NAMES.items():
        if primitive_name == name:
            return vm.classes.primitives[descriptor]
    raise vm.exceptions.new("java/lang/ClassNotFoundException", name)


@natives.leaf("initClassName()Ljava/lang/String;")
def init_class_name(this: JavaObject) -> JavaObject:
    klass: JavaClass = this.vm_peer
    this.name = name = klass.vm.strings.literal(klass.java_name)
    return name


@natives.method("desiredAssertionStatus0(Ljava/lang/Class;)Z")
def wants_assertions(vm: Machine, klass: JavaClass) -> bool:
    """The last rule for the class wins, then the last for its nearest package, then the default."""
    if rules := dict(vm.options.assertion_rules):
        name = klass.java_name
        if name in rules:
            return rules[name]
        while True:
            name = name.rpartition(".")[0]
            if name + "..." in rules and (name or not klass.package):
                return rules[name + "..."]
            if not name:
                break
    return vm.options.user_assertions if klass.loader.object else vm.options.system_assertions
