"""The ObjectReference set."""

from __future__ import annotations

from typing import Any

from pyjava.vm.classes.java_class import JavaClass
from pyjava.vm.classes.members import Field, Method
from pyjava.vm.classes.selection import select_method
from pyjava.vm.classfile.descriptors import split_method_descriptor
from pyjava.vm.debug.jdwp.commands.class_type import set_fields
from pyjava.vm.debug.jdwp.commands.table import Long, Thread, command
from pyjava.vm.debug.jdwp.constants import INVOKE_NONVIRTUAL, Error, require
from pyjava.vm.debug.jdwp.encoding import tagged_type
from pyjava.vm.debug.jdwp.invocation import Invocation, checked_arguments
from pyjava.vm.debug.jdwp.reader import Reader
from pyjava.vm.debug.jdwp.session import Session
from pyjava.vm.debug.jdwp.values import Value, read_field
from pyjava.vm.heap.objects import JavaObject, header_of

SET = 9


@command(SET, 1)
def reference_type(target: JavaObject) -> tuple[bytes, JavaClass]:
    return tagged_type(target.vm_class)


@command(SET, 2)
def get_values(target: JavaObject, fields: list[Field]) -> list[Value]:
    require(all(each.owner in target.vm_supertypes for each in fields), Error.INVALID_FIELDID)
    return [read_field(each, target) for each in fields]


@command(SET, 3)
def set_values(target: JavaObject, reader: Reader) -> None:
    set_fields(target.vm_class, target, reader)


@command(SET, 5)
def monitor_info(session: Session, target: JavaObject) -> tuple[JavaObject | None, int, list[Any]]:
    """The threads are those that wait to enter it, and then those that wait to be notified."""
    header, owner = header_of(target), session.vm.monitors.owner_of(target)
    waiting = [each.object for each in (*(header.entrants or ()), *(header.waiters or ()))]
    return (owner.object, header.recursions + 1, waiting) if owner else (None, 0, waiting)


@command(SET, 6)
def invoke_method(
    session: Session,
    target: JavaObject,
    thread: Thread,
    klass: JavaClass,
    method: Method,
    given: list[Value],
    options: int,
) -> Invocation:
    require(method.owner in target.vm_supertypes and method.name[0] != "<", Error.INVALID_METHODID)
    vm, arguments = session.vm, checked_arguments(method, given)

    def call() -> Any:
        if method.is_static:
            return vm.calls.static(method.owner, method.signature, *arguments)
        selected = method if options & INVOKE_NONVIRTUAL else select_method(target.vm_class, method)
        return vm.calls.exact(selected, target, *arguments)

    return Invocation(session, thread, options, split_method_descriptor(method.descriptor)[1], call)


@command(SET, 7)
def disable_collection(session: Session, number: Long) -> None:
    target = session.ids.find(number)
    require(target, Error.INVALID_OBJECT)
    session.ids.pinned[number] = target


@command(SET, 8)
def enable_collection(session: Session, number: Long) -> None:
    session.ids.pinned.pop(number, None)


@command(SET, 9)
def is_collected(session: Session, number: Long) -> bool:
    require(number, Error.INVALID_OBJECT)
    return session.ids.find(number) is None
