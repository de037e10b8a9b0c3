"""Resolving symbolic references to classes, fields and methods (JVMS 5.4.3.1 to 5.4.3.4)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.vm.classes.access import can_access_member, check_class_access, is_relaxed
from pyjava.vm.classes.constraints import impose_constraints, rivals_for
from pyjava.vm.classes.descriptions import kind_of, where_both_are, where_is
from pyjava.vm.classes.loading import load_class
from pyjava.vm.classfile.descriptors import source_name, source_signature
from pyjava.vm.classfile.model import (
    ACC_ABSTRACT,
    ACC_NATIVE,
    ACC_PRIVATE,
    ACC_PROTECTED,
    ACC_PUBLIC,
    ACC_STATIC,
    ACC_VARARGS,
)
from pyjava.vm.well_known import SIGNATURE_POLYMORPHIC_CLASSES

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Field, Method
    from pyjava.vm.heap.objects import Thrown

INCOMPATIBLE = "java/lang/IncompatibleClassChangeError"


def resolve_class(accessor: JavaClass, name: str) -> JavaClass:
    """JVMS 5.4.3.1."""
    klass = load_class(accessor.loader, name, "resolution", accessor.name)
    check_class_access(accessor, klass)
    return klass


def resolve_field(accessor: JavaClass | None, klass: JavaClass, name: str, descriptor: str) -> Field:
    """JVMS 5.4.3.2. Without an accessor, neither access nor loading constraints are checked."""
    field = look_up_field(klass, (name, descriptor))
    if field is None:
        message = f"Class {klass.java_name} does not have member field '{source_name(descriptor)} {name}'"
        detailed = klass.vm.release.missing_field_message_is_detailed
        raise klass.vm.exceptions.new(
            "java/lang/NoSuchFieldError", message if detailed else name, supplier=klass, member=(name, descriptor)
        )
    if accessor is None:
        return field
    if not can_access_member(accessor, klass, field) and not is_relaxed(accessor, field.owner):
        raise _inaccessible(accessor, field, f"field {field.owner.java_name}.{name}")
    if disputed := impose_constraints(accessor.loader, field.owner.loader, descriptor):
        owner, rivals = field.owner, rivals_for(disputed, accessor.loader, field.owner.loader)
        disputed = disputed.replace("/", ".")
        raise klass.vm.exceptions.new(
            "java/lang/LinkageError",
            f'loader constraint violation: when resolving field "{name}" of type {disputed}, the class loader '
            f"{accessor.loader.description} of the current class, {accessor.java_name}, and the class loader "
            f"{owner.loader.description} for the field's defining {kind_of(owner)}, {owner.java_name}, have different "
            f"Class objects for type {disputed} ({where_is(accessor, True)}; {where_is(owner, True)})",
            rivals=rivals,
        )
    return field


def look_up_field(klass: JavaClass, key: tuple[str, str]) -> Field | None:
    """The class itself, then its superinterfaces, then its superclass."""
    if field := klass.fields.get(key):
        return field
    for interface in klass.interfaces:
        if field := look_up_field(interface, key):
            return field
    return look_up_field(klass.superclass, key) if klass.superclass else None


def resolve_method(
    accessor: JavaClass | None, klass: JavaClass, name: str, descriptor: str, of_interface: bool
) -> Method:
    """JVMS 5.4.3.3 and, if `of_interface`, 5.4.3.4."""
    vm = klass.vm
    if klass.is_interface != of_interface:  # step 1
        found, expected = ("class", "interface") if of_interface else ("interface", "class")
        message = f"Found {found} {klass.java_name}, but {expected} was expected"
        raise vm.exceptions.new(INCOMPATIBLE, message, supplier=klass, member=(name, descriptor))
    method = look_up_method(klass, name + descriptor) or signature_polymorphic_method(klass, name)
    if method is None or (name == "<init>" and method.owner is not klass):
        message = f"'{source_signature(f'{klass.java_name}.{name}', descriptor)}'"
        if method:
            message = f"{klass.java_name}: method '{_bare(method)}' not found"
        raise vm.exceptions.new("java/lang/NoSuchMethodError", message, supplier=klass, member=(name, descriptor))
    if accessor is None:
        return method
    if not can_access_member(accessor, klass, method) and not is_relaxed(accessor, method.owner):
        raise _inaccessible(accessor, method, f"method '{method.source_signature}'")
    if disputed := impose_constraints(accessor.loader, method.owner.loader, method.descriptor):
        owner = method.owner
        raise vm.exceptions.new(
            "java/lang/LinkageError",
            f"loader constraint violation: when resolving {'interface ' * of_interface}method "
            f"'{source_signature(f'{klass.java_name}.{name}', descriptor)}' the class loader "
            f"{accessor.loader.description} of the current class, {accessor.name}, and the class loader "
            f"{owner.loader.description} for the method's defining class, {owner.name}, have different Class objects "
            f"for the type {disputed} used in the signature ({where_is(accessor, True)}; {where_is(owner, True)})",
            rivals=rivals_for(disputed, accessor.loader, owner.loader),
        )
    return method


def _bare(method: Method) -> str:
    return source_signature(method.name, method.descriptor)


def look_up_method(klass: JavaClass, signature: str) -> Method | None:
    """Steps 2 and 3: the class and its superclasses, then its superinterfaces."""
    if method := klass.methods.get(signature):
        return method
    for each in klass.superclasses():
        method = each.methods.get(signature)
        # An interface sees only the public instance methods of Object.
        if method and (not klass.is_interface or method.flags & (ACC_PUBLIC | ACC_STATIC) == ACC_PUBLIC):
            return method
    candidates = maximally_specific_methods(klass, signature)
    concrete = [method for method in candidates if not method.flags & ACC_ABSTRACT]
    return concrete[0] if len(concrete) == 1 else candidates[0] if candidates else None


def maximally_specific_methods(klass: JavaClass, signature: str) -> list[Method]:
    """The superinterface methods that no other one overrides."""
    declared = [
        method
        for interface in klass.superinterfaces()
        if (method := interface.methods.get(signature)) and not method.flags & (ACC_PRIVATE | ACC_STATIC)
    ]
    return [
        method
        for method in declared
        if not any(other is not method and method.owner in other.owner.supertypes for other in declared)
    ]


def signature_polymorphic_method(klass: JavaClass, name: str) -> Method | None:
    """JVMS 2.9.3: such a method matches every descriptor."""
    for owner in klass.superclasses():
        if owner.name in SIGNATURE_POLYMORPHIC_CLASSES:
            return next((each for each in owner.methods.values() if each.name == name and is_polymorphic(each)), None)
    return None


def is_polymorphic(method: Method) -> bool:
    flags = ACC_NATIVE | ACC_VARARGS
    return method.flags & flags == flags and method.owner.name in SIGNATURE_POLYMORPHIC_CLASSES


def _inaccessible(accessor: JavaClass, member: Field | Method, what: str) -> Thrown:
    words = ((ACC_ABSTRACT, "abstract "), (ACC_PROTECTED, "protected "), (ACC_PRIVATE, "private "))
    modifiers = "".join(word for flag, word in words if member.flags & flag)
    message = f"class {accessor.java_name} tried to access {modifiers}{what} ({where_both_are(accessor, member.owner)})"
    problems = [each.nest_host_problem for each in (accessor, member.owner) if each.nest_host_problem]
    if member.flags & ACC_PRIVATE and problems:
        message += f", ({', '.join(problems)})"
    return accessor.vm.exceptions.new(
        "java/lang/IllegalAccessError", message, supplier=member.owner, member=(member.name, member.descriptor)
    )
