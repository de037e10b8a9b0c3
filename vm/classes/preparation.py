"""Preparation (JVMS 5.4.2): where each field lives, and its value before any code has run."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from pyjava.vm.classes.constraints import impose_constraints, rivals_for
from pyjava.vm.classes.descriptions import kind_of, where_is
from pyjava.vm.classes.selection import can_override, plainly_selected
from pyjava.vm.classfile.descriptors import NARROWING
from pyjava.vm.classfile.model import ACC_STATIC
from pyjava.vm.heap.objects import MAX_ATTRIBUTE_LENGTH

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Method

# By the first letter of a descriptor (JVMS 2.3 and 2.4).
DEFAULT_VALUES: dict[str, Any] = {"L": None, "[": None, "F": 0.0, "D": 0.0, **dict.fromkeys("ZBCSIJ", 0)}

_NARROWING = {"Z": (0, 1), **NARROWING}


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
    superclass = klass.superclass
    if klass.is_interface or klass.loader.object is None or superclass is None:
        return
    if not klass.interfaces and not _overrides_across_loaders(klass):
        return
    interfaces = klass.superinterfaces()
    inherited = [*superclass.superclasses(), *[each for each in interfaces if each in superclass.supertypes]]
    added = [each for each in interfaces if each not in superclass.supertypes]
    # The superclass has settled what its own supertypes owe each other. The order is that of HotSpot's two tables.
    for method, overridden in _across_loaders([klass, *added], inherited):
        if method.owner is klass or _is_selected(klass, method, overridden):
            _constrain(klass, method, overridden, is_new_interface=False)
    for method, overridden in _across_loaders([klass, *inherited, *added], added):
        if _is_selected(klass, method, overridden):
            _constrain(klass, method, overridden, is_new_interface=True)


def _overrides_across_loaders(klass: JavaClass) -> bool:
    """Whether it may. Most classes do not, and that is quick to tell."""
    foreign = [each.methods for each in klass.supertypes if each.loader is not klass.loader]
    return any(signature[0] != "<" for each in foreign for signature in each.keys() & klass.methods.keys())


def _across_loaders(owners: list[JavaClass], supertypes: list[JavaClass]) -> Iterator[tuple[Method, Method]]:
    """Each method of an owner, with one of a supertype from another loader that it can override."""
    for supertype in supertypes:
        for owner in owners:
            if owner.loader is not supertype.loader:
                for signature in sorted(owner.methods.keys() & supertype.methods.keys()):
                    method, overridden = owner.methods[signature], supertype.methods[signature]
                    if signature[0] != "<" and can_override(method, overridden):
                        yield method, overridden


def _is_selected(klass: JavaClass, method: Method, overridden: Method) -> bool:
    return plainly_selected(klass, overridden.owner, overridden) is method


def _constrain(klass: JavaClass, method: Method, inherited: Method, is_new_interface: bool) -> None:
    owner, above = method.owner, inherited.owner
    disputed = impose_constraints(owner.loader, above.loader, method.descriptor)
    if disputed is None:
        return
    if is_new_interface:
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
            f"loader {owner.loader.description} of the selected method's type {owner.java_name}, and the class "
            f"loader {above.loader.description} for its super type {above.java_name}"
        )
    raise klass.vm.exceptions.new(
        "java/lang/LinkageError",
        f"loader constraint violation{parties} have different Class objects for the type {disputed.replace('/', '.')} "
        f"used in the signature ({where_is(owner, True)}; {where_is(above, True)})",
        rivals=rivals_for(disputed, owner.loader, above.loader),
        user=klass,
    )
