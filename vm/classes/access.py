"""Access control (JVMS 5.4.4)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.vm.classes.descriptions import where_both_are
from pyjava.vm.classfile.model import ACC_PRIVATE, ACC_PROTECTED, ACC_PUBLIC, ACC_STATIC
from pyjava.vm.heap.objects import Thrown
from pyjava.vm.heap.strings import text_of

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Field, Method
    from pyjava.vm.classes.modules import Module

_FIRST_STRICT_VERSION = 52


def can_access_class(accessor: JavaClass, target: JavaClass) -> bool:
    target = target.element if target.component else target
    if target.flags & ACC_PUBLIC:
        here, there = accessor.module, target.module
        if here is there or target.is_primitive or (here.reads(there) and there.exports(target.package, here)):
            return True
    elif accessor.shares_package_with(target):
        return True
    return _is_exempt(accessor)


def check_class_access(accessor: JavaClass, target: JavaClass) -> None:
    if can_access_class(accessor, target) or is_relaxed(accessor, target.element):
        return
    target = target.element
    if target.flags & ACC_PUBLIC:
        message = module_access_problem(accessor, target)
    else:
        message = (
            f"failed to access class {target.java_name} from class {accessor.java_name} "
            f"({where_both_are(target, accessor)})"
        )
    raise accessor.vm.exceptions.new("java/lang/IllegalAccessError", message, supplier=target, accessor=accessor)


def module_access_problem(accessor: JavaClass, target: JavaClass) -> str:
    here, there = _module_label(accessor.module), _module_label(target.module)
    if accessor.module.reads(target.module):
        reason = f"{there} does not export {target.package.replace('/', '.')} to {here}"
    else:
        reason = f"{here} does not read {there}"
    return (
        f"class {accessor.java_name} (in {here}) cannot access class {target.java_name} (in {there}) because {reason}"
    )


def _module_label(module: Module) -> str:
    if module.name:
        return f"module {module.name}"
    return f"unnamed module @{module.loader.vm.heap.identity_hash(module.object) if module.object else 0:#x}"


def can_access_member(accessor: JavaClass, referenced: JavaClass, member: Field | Method) -> bool:
    """Whether `accessor` may use `member`, which it names through the class `referenced`."""
    flags, owner = member.flags, member.owner
    if flags & ACC_PUBLIC or owner is accessor:
        return True
    if flags & ACC_PRIVATE:
        return _is_exempt(accessor) or nest_host_of(accessor) is nest_host_of(owner)
    if accessor.shares_package_with(owner):
        return True
    if flags & ACC_PROTECTED:
        if referenced.component and member.name == "clone":  # an array's clone is public (JLS 10.7)
            return True
        is_related = referenced in accessor.supertypes or accessor in referenced.supertypes
        if owner in accessor.supertypes and not accessor.is_interface and (flags & ACC_STATIC or is_related):
            return True
    return _is_exempt(accessor)


def _is_exempt(accessor: JavaClass) -> bool:
    """Older libraries reflect through generated subclasses of MagicAccessorImpl, which may access anything."""
    return accessor.vm.classes.boot_loader.classes.get("jdk/internal/reflect/MagicAccessorImpl") in accessor.supertypes


def is_relaxed(accessor: JavaClass, target: JavaClass) -> bool:
    """With -XX:+RelaxAccessControlCheck, old classes of one trusted loader may refer to anything of each other's."""
    options, loader = accessor.vm.options, accessor.loader
    return (
        bool(options.flags.get("RelaxAccessControlCheck"))
        and (options.verify == "none" or (options.verify == "remote" and loader.is_builtin))
        and (target.loader is loader and target.protection_domain is accessor.protection_domain)
        and max(accessor.pool.file.major_version, target.pool.file.major_version) < _FIRST_STRICT_VERSION
    )


def nest_host_of(klass: JavaClass) -> JavaClass:
    """A class whose claim to a nest fails is its own host, and the reason is kept for later messages."""
    if klass.nest_host is None:
        index = klass.attributes.get("NestHost")
        klass.nest_host = _validated_host(klass, index) if index else klass
    return klass.nest_host


def _validated_host(klass: JavaClass, index: int) -> JavaClass:
    try:
        host = klass.pool.class_at(index)
    except Thrown as thrown:
        if thrown.is_a("java/lang/VirtualMachineError"):
            raise
        reason = text_of(klass.vm.calls.virtual(thrown.throwable, "toString()Ljava/lang/String;"))
        host_name = klass.pool.entries[index][1].replace("/", ".")
        klass.nest_host_problem = f"Nest host resolution of {klass.java_name} with host {host_name} failed: {reason}"
        return klass
    if not host.shares_package_with(klass):
        reason = "types are in different packages"
    elif host.component:
        reason = "host is not an instance class"
    elif all(host.pool.entries[member][1] != klass.name for member in host.attributes.get("NestMembers", ())):
        reason = "current type is not listed as a nest member"
    else:
        return host
    klass.nest_host_problem = (
        f"Type {klass.java_name} (loader: {klass.loader.description}) is not a nest member of type "
        f"{host.java_name} (loader: {host.loader.description}): {reason}"
    )
    return klass
