"""Preparation (JVMS 5.4.2): where each field lives, and its value before any code has run."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pyjava.vm.classes.constraints import impose_constraints
from pyjava.vm.classes.descriptions import kind_of, where_is
from pyjava.vm.classes.selection import can_override
from pyjava.vm.classfile.model import ACC_PRIVATE, ACC_STATIC
from pyjava.vm.heap.objects import MAX_ATTRIBUTE_LENGTH

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Method

# By the first letter of a descriptor (JVMS 2.3 and 2.4).
DEFAULT_VALUES: dict[str, Any] = {"L": None, "[": None, "F": 0.0, "D": 0.0, **dict.fromkeys("ZBCSIJ", 0)}

_NARROWING = {"Z": (0, 1), "B": (0x80, 0xFF), "C": (0, 0xFFFF), "S": (0x8000, 0xFFFF)}


def lay_out_fields(klass: JavaClass) -> None:
    """Name a slot for each instance field: the field's own name, where Python allows it and nothing hides it."""
    added = []
    taken = {field.slot for field in klass.layout}
    for field in klass.fields.values():
        if field.flags & ACC_STATIC:
            field.value = DEFAULT_VALUES[field.descriptor[0]]
            continue
        name = field.name
        is_too_long = len(name) > MAX_ATTRIBUTE_LENGTH
        if name in taken or not name.isidentifier() or name.startswith(("__", "vm_")) or is_too_long:
            name = f"vm_field{len(taken)}"
        taken.add(name)
        field.slot = name
        added.append(field)
    klass.layout += tuple(added)


def assign_constant_values(klass: JavaClass) -> None:
    """JVMS 4.7.2. The specification does this in step 6 of initialisation; HotSpot, observably, before."""
    for field in klass.fields.values():
        if field.packed and field.flags & ACC_STATIC and (index := field.attributes.get("ConstantValue")):
            field.value = klass.pool.constant_at(index)
            if field.descriptor in _NARROWING:
                bias, mask = _NARROWING[field.descriptor]
                field.value = (field.value + bias & mask) - bias


def constrain_overriding_methods(klass: JavaClass) -> None:
    """A method and one that it overrides must mean the same classes by their descriptor."""
    if klass.is_interface or klass.loader.object is None:
        return
    for supertype in klass.supertypes:
        if supertype.is_interface and not (klass.superclass and supertype in klass.superclass.supertypes):
            implementors = list(klass.superclasses())  # an inherited method may implement a new interface
        else:
            implementors = [klass]
        for implementor in implementors:
            if implementor.loader is not supertype.loader:
                for signature in implementor.methods.keys() & supertype.methods.keys():
                    _constrain(klass, implementor.methods[signature], supertype.methods[signature])


def _constrain(klass: JavaClass, method: Method, inherited: Method) -> None:
    if method.name[0] == "<" or method.flags & ACC_PRIVATE or not can_override(method, inherited):
        return
    owner, above = method.owner, inherited.owner
    disputed = impose_constraints(owner.loader, above.loader, method.descriptor)
    if disputed is None:
        return
    if above.is_interface:
        parties = (
            f" in interface itable initialization for class {klass.java_name}: when selecting method "
            f"'{inherited.source_signature}' the class loader {above.loader.description} for super interface "
            f"{above.java_name}, and the class loader {owner.loader.description} of the selected method's "
            f"{kind_of(owner)}, {owner.java_name}"
        )
        owner, above = above, owner
    else:
        parties = (
            f" for class {klass.java_name}: when selecting overriding method '{method.source_signature}' the class "
            f"loader {owner.loader.description} of the selected method's type {owner.java_name} and the class loader "
            f"{above.loader.description} for its super type {above.java_name}"
        )
    raise klass.vm.exceptions.new(
        "java/lang/LinkageError",
        f"loader constraint violation{parties} have different Class objects for the type {disputed.replace('/', '.')} "
        f"used in the signature ({where_is(owner, True)}; {where_is(above, True)})",
    )
