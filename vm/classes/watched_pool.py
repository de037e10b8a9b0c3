"""A run-time constant pool that reports each resolution. Only a listener asks for one, so other pools pay nothing.

Tier 2 takes none of its short cuts in such a pool: it resolves nothing early, and leaves nothing unresolved.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from pyjava.vm.classes.constant_pool import ConstantPool
from pyjava.vm.classes.java_class import LOADED
from pyjava.vm.classfile.model import DYNAMIC, METHOD_HANDLE, METHOD_TYPE, STRING
from pyjava.vm.events import ReferenceResolved
from pyjava.vm.heap.objects import JavaObject, Thrown

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Field, Method


def watch_pool(klass: JavaClass) -> None:
    """For a listener to call before the resolutions that it wants to hear of. It lasts through redefinitions."""
    klass.pool.__class__ = WatchedPool


def unwatch_pool(klass: JavaClass) -> None:
    klass.pool.__class__ = ConstantPool


class WatchedPool(ConstantPool):
    __slots__ = ()

    is_watched = True

    def class_at(self, index: int) -> JavaClass:
        klass: JavaClass = self._reporting(super().class_at, index)
        return klass

    def field_at(self, index: int) -> Field:
        field: Field = self._reporting(super().field_at, index)
        return field

    def method_at(self, index: int) -> Method:
        method: Method = self._reporting(super().method_at, index)
        return method

    def constant_at(self, index: int) -> Any:
        tag = self.entries[index][0]
        # Before the class is linked, a string is a field's ConstantValue, and so belongs to preparation.
        if tag in (METHOD_TYPE, METHOD_HANDLE, DYNAMIC) or (tag == STRING and self.owner.state != LOADED):
            return self._reporting(super().constant_at, index)
        return super().constant_at(index)

    def _reporting(self, resolve: Callable[[int], Any], index: int) -> Any:
        if index in self.resolved or index in self.failures:
            return resolve(index)
        try:
            result = resolve(index)
        except Thrown as thrown:
            self._report(index, None, thrown.throwable)
            raise
        first = object()
        if self.resolved.setdefault(("reported", index), first) is first:  # a pool keeps no string, and threads race
            self._report(index, result, None)
        return result

    def _report(self, index: int, result: Any, failure: JavaObject | None) -> None:
        with self.owner.vm.stack.extended():
            self.owner.vm.events.report(ReferenceResolved(self, index, result, failure))
