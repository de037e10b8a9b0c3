"""What a class may extend, implement and override (JVMS 5.3.5, steps 3 and 4)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.vm.classes.access import can_access_class, module_access_problem
from pyjava.vm.classes.descriptions import where_both_are, where_is
from pyjava.vm.classfile.model import ACC_ABSTRACT, ACC_FINAL, ACC_PRIVATE, ACC_PROTECTED, ACC_PUBLIC, ACC_STATIC

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass

_INCOMPATIBLE = "java/lang/IncompatibleClassChangeError"


def check_superclass(klass: JavaClass, superclass: JavaClass) -> None:
    vm = klass.vm
    if superclass.is_interface:
        raise vm.exceptions.new(
            _INCOMPATIBLE,
            f"class {klass.java_name} has interface {superclass.java_name} as super class",
            supplier=superclass,
            user=klass,
        )
    if superclass.flags & ACC_FINAL:
        raise vm.exceptions.new(
            _INCOMPATIBLE,
            f"class {klass.java_name} cannot inherit from final class {superclass.java_name}",
            supplier=superclass,
            user=klass,
        )
    _check_permitted(klass, superclass, "inherit from sealed class")
    _check_access(klass, superclass, "superclass", "abstract " * bool(superclass.flags & ACC_ABSTRACT))


def check_superinterface(klass: JavaClass, interface: JavaClass) -> None:
    if not interface.is_interface:
        raise klass.vm.exceptions.new(
            _INCOMPATIBLE,
            f"class {klass.java_name} can not implement {interface.java_name}, because it is not an interface "
            f"({where_is(interface)})",
            supplier=interface,
            user=klass,
        )
    _check_permitted(klass, interface, f"{'extend' if klass.is_interface else 'implement'} sealed interface")
    _check_access(klass, interface, "superinterface")


def _check_permitted(klass: JavaClass, supertype: JavaClass, action: str) -> None:
    permitted = supertype.attributes.get("PermittedSubclasses")
    if permitted is None:
        return
    name, sealed = klass.java_name, supertype.java_name
    if klass.module is not supertype.module:
        problem = (
            f"subclass {name} is in module '{klass.module.name or 'unnamed module'}' with loader "
            f"{klass.loader.description}, and sealed class {sealed} is in module "
            f"'{supertype.module.name or 'unnamed module'}' with loader {supertype.loader.description}"
        )
        problem = f"Failed same module check: {problem}"
    elif not klass.flags & ACC_PUBLIC and not klass.shares_package_with(supertype):
        problem = (
            f"Failed same package check: non-public subclass {name} is in package "
            f"'{klass.package.replace('/', '.') or 'unnamed'}' with classloader {klass.loader.description}, and sealed "
            f"class {sealed} is in package '{supertype.package.replace('/', '.') or 'unnamed'}' with classloader "
            f"{supertype.loader.description}"
        )
    elif all(supertype.pool.entries[index][1] != klass.name for index in permitted):
        problem = f"Failed listed permitted subclass check: class {name} is not a permitted subclass of {sealed}"
    else:
        return
    detailed = klass.vm.release.sealed_message_is_detailed
    raise klass.vm.exceptions.new(
        _INCOMPATIBLE, problem if detailed else f"class {name} cannot {action} {sealed}", supplier=supertype, user=klass
    )


def _check_access(klass: JavaClass, supertype: JavaClass, role: str, adjective: str = "") -> None:
    if can_access_class(klass, supertype):
        return
    if supertype.flags & ACC_PUBLIC:
        message = f"{role} {'access ' * (role == 'superclass')}check failed: {module_access_problem(klass, supertype)}"
    else:
        message = (
            f"class {klass.java_name} cannot access its {adjective}{role} {supertype.java_name} "
            f"({where_both_are(klass, supertype)})"
        )
    raise klass.vm.exceptions.new("java/lang/IllegalAccessError", message, supplier=supertype, user=klass)


def check_final_methods(klass: JavaClass) -> None:
    for superclass in klass.superclasses():
        if superclass is klass:
            continue
        for signature in klass.methods.keys() & superclass.methods.keys():
            method, inherited = klass.methods[signature], superclass.methods[signature]
            if not inherited.flags & ACC_FINAL or (method.flags | inherited.flags) & (ACC_PRIVATE | ACC_STATIC):
                continue
            if inherited.flags & (ACC_PUBLIC | ACC_PROTECTED) or klass.shares_package_with(superclass):
                message = f"class {klass.java_name} overrides final method {superclass.java_name}.{signature}"
                raise klass.vm.exceptions.new(_INCOMPATIBLE, message, supplier=superclass, user=klass)
