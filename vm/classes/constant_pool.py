"""The run-time constant pool (JVMS 5.1): each entry is resolved once, at its first use."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from pyjava.vm.classes.access import can_access_class
from pyjava.vm.classes.resolution import resolve_class, resolve_field, resolve_method
from pyjava.vm.classfile.model import CLASS, DYNAMIC, INTERFACE_METHODREF, METHOD_HANDLE, METHOD_TYPE, STRING
from pyjava.vm.heap.objects import JavaObject, Thrown
from pyjava.vm.heap.strings import text_of

if TYPE_CHECKING:
    from pyjava.vm.cache.classes import ClassRecord
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Field, Method
    from pyjava.vm.execution.binding import Bindings


class ConstantPool:
    __slots__ = ("bindings", "entries", "failures", "file", "owner", "previous", "record", "resolved")

    is_watched = False  # see `watched_pool`

    def __init__(self, owner: JavaClass, record: ClassRecord) -> None:
        self.owner = owner
        self.record = record
        self.file = record.file
        self.entries = record.file.pool
        self.resolved: dict[object, Any] = {record.file.this_index: owner}
        self.failures: dict[object, JavaObject] = {}
        self.bindings: Bindings | None = None  # once a method that refers to it is translated
        self.previous: ConstantPool | None = None  # the one from before a redefinition, for frames that still run

    def class_at(self, index: int) -> JavaClass:
        klass: JavaClass | None = self.resolved.get(index)
        if klass is None:
            name, owner = self.entries[index][1], self.owner
            klass = owner.loader.classes.get(name)
            if klass and not self.failures and can_access_class(owner, klass):  # which is all that resolving would do
                self.resolved[index] = klass
            else:
                klass = self.resolve_once(index, resolve_class, owner, name)
        return klass

    def field_at(self, index: int) -> Field:
        field: Field = self.resolved.get(index) or self.resolve_once(index, self._resolve_field, index)
        return field

    def method_at(self, index: int) -> Method:
        method: Method = self.resolved.get(index) or self.resolve_once(index, self._resolve_method, index)
        return method

    def _resolve_field(self, index: int) -> Field:
        _, class_index, name, descriptor = self.entries[index]
        return resolve_field(self.owner, self.class_at(class_index), name, descriptor)

    def _resolve_method(self, index: int) -> Method:
        tag, class_index, name, descriptor = self.entries[index]
        return resolve_method(self.owner, self.class_at(class_index), name, descriptor, tag == INTERFACE_METHODREF)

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

    def resolve_once(self, key: object, resolve: Callable[..., Any], *arguments: Any) -> Any:
        """JVMS 5.4.3: the first outcome, a LinkageError included, is that of every later attempt on any thread."""
        if key in self.resolved:
            return self.resolved[key]
        if key not in self.failures:
            try:
                with self.owner.vm.stack:
                    result = resolve(*arguments)
            except Thrown as thrown:
                if key in self.resolved:
                    return self.resolved[key]
                if thrown.is_a("java/lang/LinkageError"):
                    self.failures.setdefault(key, thrown.throwable)
                raise
            if key not in self.failures:
                return self.resolved.setdefault(key, result)
        raise self._repeat(self.failures[key], with_cause=isinstance(key, int))

    def _repeat(self, failure: JavaObject, with_cause: bool) -> Thrown:
        """Like HotSpot, throw a new error that says the same, so that its stack trace is that of this attempt.

        HotSpot keeps the cause for an entry of the pool, but not for a call site.
        """
        message = text_of(failure.detailMessage) if failure.detailMessage else None
        cause = failure.cause if with_cause and failure.cause is not failure else None
        return self.owner.vm.exceptions.new(failure.vm_class, message, cause)
