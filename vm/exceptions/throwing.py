"""Making the throwables that the VM, its natives and translated code throw."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pyjava.vm.classes.descriptions import cast_failure
from pyjava.vm.events import LinkageFailed
from pyjava.vm.exceptions.implicit import throwable_for
from pyjava.vm.heap.objects import JavaArray, JavaObject, Thrown

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.machine import Machine


class Exceptions:
    def __init__(self, vm: Machine) -> None:
        self.vm = vm
        interruptions = vm.options.interruptions
        self.catchable: Any = (Exception, *interruptions) if interruptions else Exception  # by Java code

    def new(
        self, klass: JavaClass | str, message: str | None = None, cause: JavaObject | None = None, **subjects: Any
    ) -> Thrown:
        """A throwable, ready to raise. With `subjects` it is a failure to link, which listeners are told of."""
        vm = self.vm
        with vm.stack:
            if message is None:
                throwable = vm.objects.new(klass)
            else:
                throwable = vm.objects.new(klass, "(Ljava/lang/String;)V", vm.strings.new(message))
        if cause:
            throwable.cause = cause
        if subjects and vm.events.listeners:
            with vm.stack.extended():
                vm.events.report(LinkageFailed(throwable, subjects))
        return Thrown(throwable)

    def unconstructed(self, class_name: str, message: str) -> JavaObject:
        """A throwable for when there may be nothing left to run a constructor with."""
        throwable = self.vm.objects.allocate(class_name)
        throwable.detailMessage = self.vm.strings.new(message)
        return throwable

    def index_error(self, index: int, length: int) -> Thrown:
        return self.new("java/lang/ArrayIndexOutOfBoundsException", self.index_message(index, length))

    @staticmethod
    def index_message(index: int, length: int) -> str:
        return f"Index {index} out of bounds for length {length}"

    def throwable_for(self, error: BaseException) -> JavaObject:
        """What Java sees of a Python error that was just caught. An error that Java has no part in is a `VmFault`."""
        return throwable_for(self.vm, error)

    # What translated code calls

    def caught(self, error: Exception) -> JavaObject:
        try:
            return error.args[0] if type(error) is Thrown else throwable_for(self.vm, error)
        finally:
            self.vm.stack.settle_catch()

    def fail_cast(self, value: JavaObject, target: JavaClass) -> None:
        actual = value.vm_class
        raise self.new("java/lang/ClassCastException", cast_failure(actual, target), actual=actual, expected=target)

    def fail_store(self, array: JavaArray, index: int, value: JavaObject) -> None:
        if not 0 <= index < len(array.data):
            raise self.index_error(index, len(array.data))
        raise self.new("java/lang/ArrayStoreException", value.vm_class.java_name)
