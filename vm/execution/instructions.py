"""What each instruction checks beyond resolving its operand: the "Linking Exceptions" of JVMS chapter 6."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.vm.classes.resolution import INCOMPATIBLE
from pyjava.vm.classfile.descriptors import source_signature
from pyjava.vm.classfile.model import ACC_FINAL, INTERFACE_METHODREF

if TYPE_CHECKING:
    from pyjava.vm.classes.constant_pool import ConstantPool
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Field, Method

FIRST_VERSION_WITH_STRICT_FINALS = 53


def field_operand(pool: ConstantPool, index: int, static: bool, writer: str | None = None) -> Field:
    """For the four field instructions. `writer` is the name of the method that stores into the field."""
    vm, field = pool.owner.vm, pool.field_at(index)
    kind, name = "static" if static else "non-static", field.name
    if field.is_static != static:
        raise vm.exceptions.new(
            INCOMPATIBLE,
            f"Expected {kind} field {_referenced(pool, index).java_name}.{name}",
            supplier=field.owner,
            member=(name, field.descriptor),
        )
    if writer is None or not field.flags & ACC_FINAL:
        return field
    initialiser = "<clinit>" if static else "<init>"
    if field.owner is not pool.owner:
        culprit = f"class ({pool.owner.java_name}) than the field's declaring class"
    elif writer != initialiser and pool.file.major_version >= FIRST_VERSION_WITH_STRICT_FINALS:
        culprit = f"method ({writer}) than the initializer method {initialiser} "
    else:
        return field
    message = f"Update to {kind} final field {_referenced(pool, index).java_name}.{name} attempted from a different "
    raise vm.exceptions.new(
        "java/lang/IllegalAccessError", message + culprit, supplier=field.owner, member=(name, field.descriptor)
    )


def method_operand(pool: ConstantPool, index: int, instruction: str) -> Method:
    """For `invoke<instruction>`: static, special, virtual or interface."""
    vm, referenced = pool.owner.vm, _referenced(pool, index)
    tag, _, name, descriptor = pool.entries[index]
    if instruction in ("static", "special") and referenced.is_interface != (tag == INTERFACE_METHODREF):
        expected = "InterfaceMethodref" if referenced.is_interface else "Methodref"
        signature = source_signature(f"{referenced.java_name}.{name}", descriptor)
        raise vm.exceptions.new(
            INCOMPATIBLE,
            f"Method '{signature}' must be {expected} constant",
            supplier=referenced,
            member=(name, descriptor),
        )
    method = pool.method_at(index)
    if method.is_static != (instruction == "static"):
        complaints = {"static": "Expected static method", "virtual": "Expecting non-static method"}
        complaint = complaints.get(instruction, "Expected instance not static method")
        signature = source_signature(f"{referenced.java_name}.{name}", descriptor)
        raise vm.exceptions.new(
            INCOMPATIBLE, f"{complaint} '{signature}'", supplier=method.owner, member=(name, descriptor)
        )
    return method


def class_to_instantiate(pool: ConstantPool, index: int) -> JavaClass:
    """For `new`."""
    klass = pool.class_at(index)
    if klass.is_abstract:
        raise klass.vm.exceptions.new("java/lang/InstantiationError", klass.java_name, supplier=klass)
    return klass


def _referenced(pool: ConstantPool, index: int) -> JavaClass:
    return pool.class_at(pool.entries[index][1])
