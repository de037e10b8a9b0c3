"""The ClassType, ArrayType and InterfaceType sets."""

from __future__ import annotations

from typing import Any

from pyjava.vm.classes.java_class import JavaClass
from pyjava.vm.classes.members import Field, Method
from pyjava.vm.classfile.descriptors import split_method_descriptor
from pyjava.vm.debug.jdwp.commands.table import Thread, command
from pyjava.vm.debug.jdwp.constants import Error, require
from pyjava.vm.debug.jdwp.invocation import Invocation, checked_arguments
from pyjava.vm.debug.jdwp.reader import Reader
from pyjava.vm.debug.jdwp.session import Session
from pyjava.vm.debug.jdwp.values import Value, checked, tagged, write_field
from pyjava.vm.heap.objects import JavaObject

SET, ARRAY_TYPE, INTERFACE_TYPE = 3, 4, 5


@command(SET, 1)
def superclass(klass: JavaClass) -> JavaClass | None:
    return None if klass.is_interface else klass.superclass


@command(SET, 2)
def set_values(klass: JavaClass, reader: Reader) -> None:
    set_fields(klass, None, reader)


def set_fields(klass: JavaClass, target: JavaObject | None, reader: Reader) -> None:
    """All of them or none."""

    def read() -> tuple[Field, Any]:
        field = reader.field()
        require(field.owner in klass.supertypes and (field.is_static or target), Error.INVALID_FIELDID)
        return field, checked(reader.untagged_value(field.descriptor[0]), field.descriptor, field.owner.loader)

    for field, value in reader.repeated(read):
        write_field(field, target, value)


@command(SET, 3)
@command(INTERFACE_TYPE, 1)
def invoke_method(
    session: Session, klass: JavaClass, thread: Thread, method: Method, given: list[Value], options: int
) -> Invocation:
    require(method.is_static and method.owner in klass.supertypes and method.name[0] != "<", Error.INVALID_METHODID)
    vm, arguments = session.vm, checked_arguments(method, given)
    result = split_method_descriptor(method.descriptor)[1]
    return Invocation(
        session, thread, options, result, lambda: vm.calls.static(method.owner, method.signature, *arguments)
    )


@command(SET, 4)
def new_instance(
    session: Session, klass: JavaClass, thread: Thread, constructor: Method, given: list[Value], options: int
) -> Invocation:
    require(constructor.owner is klass and constructor.name == "<init>", Error.INVALID_METHODID)
    vm, arguments = session.vm, checked_arguments(constructor, given)

    def create() -> JavaObject:
        if klass.is_abstract or klass.name == "java/lang/Class":
            raise vm.exceptions.new("java/lang/InstantiationException", klass.java_name)
        return vm.objects.new(klass, constructor.descriptor, *arguments)

    return Invocation(session, thread, options, klass.descriptor, create)


@command(ARRAY_TYPE, 1)
def new_array(klass: JavaClass, length: int) -> Value:
    require(klass.component, Error.INVALID_ARRAY)
    require(length >= 0, Error.INVALID_LENGTH)
    return tagged(klass.allocator()(length))
