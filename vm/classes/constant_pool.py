"""The run-time constant pool (JVMS 5.1): each entry is resolved once, at its first use."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from pyjava.vm.classes.resolution import resolve_class, resolve_field, resolve_method
from pyjava.vm.classfile.model import CLASS, DYNAMIC, INTERFACE_METHODREF, METHOD_HANDLE, METHOD_TYPE, STRING
from pyjava.vm.heap.objects import JavaObject, Thrown
from pyjava.vm.heap.strings import text_of

if TYPE_CHECKING:
    from pyjava.vm.cache.classes import ClassRecord
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.linker import Linker
    from pyjava.vm.classes.members import Field, Method


class ConstantPool:
    __slots__ = ("entries", "failures", "file", "linker", "owner", "previous", "record", "resolved")

    def __init__(self, owner: JavaClass, record: ClassRecord) -> None:
        self.owner = owner
        self.record = record
        self.file = record.file
        self.entries = record.file.pool
        self.resolved: dict[object, Any] = {record.file.this_index: owner}
        self.failures: dict[object, JavaObject] = {}
        self.linker: Linker | None = None  # once a method that refers to it is translated
        self.previous: ConstantPool | None = None  # the one from before a redefinition, for frames that still run

    def class_at(self, index: int) -> JavaClass:
        klass: JavaClass = self.resolved.get(index) or self.resolve_once(
            index, lambda: resolve_class(self.owner, self.entries[index][1])
        )
        return klass

    def field_at(self, index: int) -> Field:
        _, class_index, name, descriptor = self.entries[index]
        field: Field = self.resolved.get(index) or self.resolve_once(
            index, lambda: resolve_field(self.owner, self.class_at(class_index), name, descriptor)
        )
        return field

    def method_at(self, index: int) -> Method:
        tag, class_index, name, descriptor = self.entries[index]
        method: Method = self.resolved.get(index) or self.resolve_once(
            index,
            lambda: resolve_method(
                self.owner, self.class_at(class_index), name, descriptor, tag == INTERFACE_METHODREF
            ),
        )
        return method

    def constant_at(self, index: int) -> Any:
        """The Java value that `ldc` pushes for a loadable entry."""
        entry = self.entries[index]
        if entry[0] == STRING:
            return self.owner.vm.strings.literal(entry[1])
        if entry[0] == CLASS:
            return self.class_at(index).mirror
        if entry[0] in (METHOD_TYPE, METHOD_HANDLE, DYNAMIC):
            return self.resolve_once(index, lambda: self.owner.vm.call_sites.resolve_constant(self, index))
        return entry[1]

    def resolve_once(self, key: object, resolve: Callable[[], Any]) -> Any:
        """JVMS 5.4.3: the first outcome, a LinkageError included, is that of every later attempt on any thread."""
        if key in self.resolved:
            return self.resolved[key]
        if key not in self.failures:
            try:
                with self.owner.vm.stack:
                    result = resolve()
            except Thrown as thrown:
                if key in self.resolved:
                    return self.resolved[key]
                if thrown.is_a("java/lang/LinkageError"):
                    self.failures.setdefault(key, thrown.throwable)
                raise
            if key not in self.failures:
                return self.resolved.setdefault(key, result)
        raise self._repeat(self.failures[key])

    def _repeat(self, failure: JavaObject) -> Thrown:
        """Like HotSpot, throw a new error that says the same, so that its stack trace is that of this attempt."""
        message = text_of(failure.detailMessage) if failure.detailMessage else None
        cause = failure.cause if failure.cause is not failure else None
        return self.owner.vm.error(failure.vm_class, message, cause)
