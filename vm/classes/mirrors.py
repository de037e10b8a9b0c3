"""The java.lang.Class object that stands for each class."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass


def create_mirror(klass: JavaClass) -> None:
    """Classes older than java.lang.Class itself get theirs from `boot`, once it is loaded."""
    class_class = klass.vm.classes.boot_loader.classes.get("java/lang/Class")
    if class_class is None:
        return
    mirror = class_class.allocator()()
    mirror.vm_peer = klass
    mirror.classLoader = klass.loader.object
    mirror.module = klass.module.object
    if klass.component:
        mirror.componentType = klass.component.mirror
    if klass.vm.release.mirror_holds_modifiers:
        mirror.modifiers = klass.modifiers
        mirror.primitive = int(klass.is_primitive)
        mirror.protectionDomain = klass.protection_domain
    klass.mirror = mirror
