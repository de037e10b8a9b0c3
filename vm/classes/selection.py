"""Overriding (JVMS 5.4.5), and selecting the method that a call runs (JVMS 5.4.6 and `invokespecial`)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.vm.classes.descriptions import kind_of
from pyjava.vm.classes.resolution import INCOMPATIBLE, maximally_specific_methods
from pyjava.vm.classfile.descriptors import source_signature
from pyjava.vm.classfile.model import ACC_ABSTRACT, ACC_PRIVATE, ACC_PROTECTED, ACC_PUBLIC, ACC_STATIC

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Method
    from pyjava.vm.heap.objects import Thrown

_ABSTRACT = "java/lang/AbstractMethodError"


def can_override(method: Method, inherited: Method) -> bool:
    """For two methods of one name and descriptor."""
    if (method.flags | inherited.flags) & (ACC_PRIVATE | ACC_STATIC):
        return False
    if inherited.flags & (ACC_PUBLIC | ACC_PROTECTED) or method.owner.shares_package_with(inherited.owner):
        return True
    # A package-private method is also overridden through one in between, in its package, that widens its access.
    for klass in method.owner.superclasses():
        if klass is inherited.owner:
            break
        between = klass.methods.get(method.signature)
        is_wider = between and between.flags & (ACC_PUBLIC | ACC_PROTECTED) and not between.flags & ACC_STATIC
        if is_wider and klass.shares_package_with(inherited.owner):
            return True
    return False


def select_method(receiver: JavaClass, resolved: Method) -> Method:
    """The method that `invokevirtual` or `invokeinterface` runs on an instance of `receiver`."""
    if resolved.flags & ACC_PRIVATE:  # step 1
        return resolved
    signature = resolved.signature
    for klass in receiver.superclasses():  # step 2
        method = klass.methods.get(signature)
        if method and (method is resolved or can_override(method, resolved)):
            if resolved.owner.is_interface and not method.flags & ACC_PUBLIC:
                name = source_signature(f"{receiver.java_name}.{method.name}", method.descriptor)
                raise receiver.vm.exceptions.new(
                    "java/lang/IllegalAccessError", f"'{name}'", supplier=method.owner, unimplemented=resolved
                )
            if method.flags & ACC_ABSTRACT:
                raise _no_implementation(receiver, resolved, method)
            return method
    return _select_default(receiver, resolved)


def plainly_selected(receiver: JavaClass, through: JavaClass, resolved: Method) -> Method | None:
    """What `select_method` gives for a call through that type, or None where the call would fail."""
    if through not in receiver.supertypes:
        return None
    for klass in receiver.superclasses():
        method = klass.methods.get(resolved.signature)
        if method and (method is resolved or can_override(method, resolved)):
            is_hidden = resolved.owner.is_interface and not method.flags & ACC_PUBLIC
            return None if is_hidden or method.flags & ACC_ABSTRACT else method
    candidates = maximally_specific_methods(receiver, resolved.signature)
    defaults = [method for method in candidates if not method.flags & ACC_ABSTRACT]
    return defaults[0] if len(defaults) == 1 and not resolved.flags & ACC_PRIVATE else None


def select_special(caller: JavaClass, referenced: JavaClass, resolved: Method) -> Method:
    """The method that `invokespecial` runs. A call through a superclass starts at the direct one."""
    if resolved.name == "<init>":
        return resolved
    start = referenced
    if caller.superclass and not referenced.is_interface and referenced in caller.superclass.supertypes:
        start = caller.superclass
    for klass in start.superclasses():
        method = klass.methods.get(resolved.signature)
        if method and not method.is_static and (klass is start or not start.is_interface or method.flags & ACC_PUBLIC):
            if method.flags & ACC_ABSTRACT:
                raise caller.vm.exceptions.new(
                    _ABSTRACT, f"'{method.source_signature}'", supplier=method.owner, unimplemented=method
                )
            return method
    return _select_default(start, resolved)


def _select_default(receiver: JavaClass, resolved: Method) -> Method:
    candidates = maximally_specific_methods(receiver, resolved.signature)
    defaults = [method for method in candidates if not method.flags & ACC_ABSTRACT]
    if len(defaults) > 1:
        names = " ".join(f"{method.owner.name}.{method.name}" for method in defaults)
        raise receiver.vm.exceptions.new(INCOMPATIBLE, f"Conflicting default methods: {names}", supplier=receiver)
    if not defaults:
        if _has_overpass(receiver, resolved):
            raise receiver.vm.exceptions.new(
                _ABSTRACT,
                f"Method {receiver.name}.{resolved.signature} is abstract",
                supplier=receiver,
                unimplemented=resolved,
            )
        raise _no_implementation(receiver, resolved, None)
    return defaults[0]


def _has_overpass(klass: JavaClass, missing: Method) -> bool:
    """Whether HotSpot, while it sorts out default methods, gives the class a stand-in with a message of its own."""
    methods = (method for interface in klass.superinterfaces() for method in interface.methods.values())
    defaults = {method.signature for method in methods if not method.flags & (ACC_ABSTRACT | ACC_STATIC)}
    return bool(defaults) if klass.vm.release.any_default_method_causes_overpasses else missing.signature in defaults


def _no_implementation(receiver: JavaClass, resolved: Method, selected: Method | None) -> Thrown:
    abstract = "abstract " * bool(resolved.flags & ACC_ABSTRACT)
    message = (
        f"Receiver class {receiver.java_name} does not define or inherit an implementation of the resolved method "
        f"'{abstract}{source_signature(resolved.name, resolved.descriptor)}' of {kind_of(resolved.owner)} "
        f"{resolved.owner.java_name}."
    )
    if selected and selected is not resolved:
        message += f" Selected method is 'abstract {selected.source_signature}'."
    return receiver.vm.exceptions.new(_ABSTRACT, message, supplier=receiver, unimplemented=resolved)
