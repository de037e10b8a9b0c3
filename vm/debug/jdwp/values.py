"""Java values as the protocol tags them, and the checks that keep a debugger from storing one of the wrong type."""

from __future__ import annotations

from typing import Any, NamedTuple

from pyjava.vm.classes.java_class import JavaClass
from pyjava.vm.classes.loader import Loader
from pyjava.vm.classes.members import Field
from pyjava.vm.classfile.descriptors import NARROWING, class_name_of
from pyjava.vm.debug.jdwp.constants import Error, require
from pyjava.vm.heap.objects import JavaObject
from pyjava.vm.heap.references import clear_referent, referent_of

FORMATS = {"Z": "?", "B": "b", "C": "H", "S": "h", "I": "i", "J": "q", "F": "f", "D": "d"}  # by tag, for `struct`
_CLASS_TAGS = {
    "java/lang/String": "s",
    "java/lang/Thread": "t",
    "java/lang/ThreadGroup": "g",
    "java/lang/ClassLoader": "l",
    "java/lang/Class": "c",
}
OBJECT_TAGS = frozenset(("L", "[", *_CLASS_TAGS.values()))


class Value(NamedTuple):
    tag: str
    value: Any


def tagged(target: JavaObject | None) -> Value:
    if target is None:
        return Value("L", None)
    if target.vm_class.component:
        return Value("[", target)
    return Value(
        next(filter(None, (_CLASS_TAGS.get(each.name) for each in target.vm_class.superclasses())), "L"), target
    )


def typed(descriptor: str, value: Any) -> Value:
    """An operand or a local holds each of the narrow types as an int, which need not be in range."""
    if descriptor in NARROWING:
        bias, mask = NARROWING[descriptor]
        value = (value + bias & mask) - bias
    return tagged(value) if descriptor[0] in OBJECT_TAGS else Value(descriptor, value)


def is_instance(target: JavaObject, class_name: str) -> bool:
    """Of a class of the boot loader."""
    return target.vm_class.vm.classes.boot_loader.classes.get(class_name) in target.vm_supertypes


def checked(given: Value, descriptor: str, loader: Loader) -> Any:
    """The value, if it fits a variable that a class of this loader declares so. No class is loaded to tell."""
    if descriptor in FORMATS:
        fits = given.tag == descriptor
    else:
        fits = given.tag in OBJECT_TAGS and (given.value is None or _is_a(given.value.vm_class, descriptor, loader))
    require(fits, Error.TYPE_MISMATCH)
    return given.value


def _is_a(klass: JavaClass, descriptor: str, loader: Loader) -> bool:
    declared = loader.classes.get(class_name_of(descriptor.lstrip("[")))
    return any(each.descriptor == descriptor and declared in (None, each.element) for each in klass.supertypes)


def _is_referent(field: Field) -> bool:
    return field.name == "referent" and field.owner.name == "java/lang/ref/Reference"


def read_field(field: Field, target: JavaObject | None) -> Value:
    if field.is_static or target is None:
        return typed(field.descriptor, field.value)
    return typed(field.descriptor, referent_of(target) if _is_referent(field) else getattr(target, field.slot))


def write_field(field: Field, target: JavaObject | None, value: Any) -> None:
    if field.is_static or target is None:
        field.value = value
        return
    if _is_referent(field):
        clear_referent(target)
    setattr(target, field.slot, value)
