"""The sets for strings, thread groups, class loaders, class objects and modules."""

from __future__ import annotations

from typing import Annotated, Any

from pyjava.vm.classes.java_class import JavaClass
from pyjava.vm.debug.jdwp.commands.table import command, instance_of
from pyjava.vm.debug.jdwp.constants import Error
from pyjava.vm.debug.jdwp.descriptions import with_arrays
from pyjava.vm.debug.jdwp.encoding import tagged_type
from pyjava.vm.debug.jdwp.session import Session
from pyjava.vm.heap.objects import JavaObject, JavaString
from pyjava.vm.heap.references import referent_of
from pyjava.vm.heap.strings import text_of

STRING, THREAD_GROUP, CLASS_LOADER, CLASS_OBJECT, MODULE = 10, 12, 14, 17, 18

String = Annotated[JavaString, instance_of("java/lang/String", Error.INVALID_STRING)]
Group = Annotated[JavaObject, instance_of("java/lang/ThreadGroup", Error.INVALID_THREAD_GROUP)]
ClassLoader = Annotated[JavaObject, instance_of("java/lang/ClassLoader", Error.INVALID_CLASS_LOADER)]
Module = Annotated[JavaObject, instance_of("java/lang/Module", Error.INVALID_MODULE)]


@command(STRING, 1)
def string_value(string: String) -> str:
    """One whose constructor is still running has no text yet."""
    return text_of(string) if string.value else ""


@command(THREAD_GROUP, 1)
def group_name(group: Group) -> str:
    return text_of(group.name) if group.name else ""


@command(THREAD_GROUP, 2)
def group_parent(group: Group) -> Any:
    return group.parent


@command(THREAD_GROUP, 3)
def group_children(session: Session, group: Group) -> tuple[list[Any], list[Any]]:
    """The fields are read, since a suspended thread may hold the lock that the group's methods take."""
    threads = [each.object for each in session.threads() if each.fields.group is group and not each.is_virtual]
    groups = list(group.groups.data) if group.groups else []
    if session.vm.release.thread_groups_are_held_weakly and group.weaks:
        groups += map(referent_of, filter(None, group.weaks.data))
    return threads, list(filter(None, groups))


@command(CLASS_LOADER, 1)
def visible_classes(session: Session, loader: ClassLoader) -> list[Any]:
    classes = session.vm.classes
    initiated = list(classes.loader_of(loader).classes.values())
    return list(map(tagged_type, dict.fromkeys(with_arrays([*initiated, *classes.primitives.values()]))))


@command(CLASS_OBJECT, 1)
def reflected_type(klass: JavaClass) -> tuple[bytes, JavaClass]:
    return tagged_type(klass)


@command(MODULE, 1)
def module_name(module: Module) -> str:
    return text_of(module.name) if module.name else ""


@command(MODULE, 2)
def module_loader(module: Module) -> Any:
    return module.loader
