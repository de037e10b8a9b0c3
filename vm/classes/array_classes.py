"""Array classes (JVMS 5.3.3) and primitive types, which the VM creates from no class file."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.vm.classes.java_class import INITIALISED, JavaClass
from pyjava.vm.classes.mirrors import create_mirror
from pyjava.vm.classfile.model import ACC_ABSTRACT, ACC_FINAL, ACC_PUBLIC

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine


def array_class_of(component: JavaClass) -> JavaClass:
    if component.array_class:
        return component.array_class
    vm = component.vm
    root = vm.classes.boot_class("java/lang/Object")
    interfaces = (vm.classes.boot_class("java/lang/Cloneable"), vm.classes.boot_class("java/io/Serializable"))
    # Arrays are covariant (JLS 4.10.3).
    covariant = [array_class_of(each) for each in component.supertypes if each is not component]
    with vm.classes.lock:
        if component.array_class is None:
            flags = component.flags & ACC_PUBLIC | ACC_ABSTRACT | ACC_FINAL
            klass = JavaClass("[" + component.descriptor, flags, component.loader, component.module, root, interfaces)
            klass.component = component
            klass.supertypes = klass.supertypes.union(covariant)
            klass.state = INITIALISED
            create_mirror(klass)
            component.array_class = klass
        return component.array_class


def create_primitive_type(vm: Machine, name: str) -> JavaClass:
    klass = JavaClass(
        name, ACC_PUBLIC | ACC_ABSTRACT | ACC_FINAL, vm.classes.boot_loader, vm.classes.java_base, None, ()
    )
    klass.is_primitive = True
    klass.state = INITIALISED
    create_mirror(klass)
    return klass
