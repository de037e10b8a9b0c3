"""Calls into Java from the VM, natives and launchers. Each raises `Thrown` for whatever the Java code throws."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pyjava.vm.classes.resolution import look_up_method
from pyjava.vm.classes.selection import select_method
from pyjava.vm.heap.objects import JavaObject, Thrown

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Method
    from pyjava.vm.machine import Machine


class Calls:
    """A signature is a method's name and its descriptor."""

    def __init__(self, vm: Machine) -> None:
        self.vm = vm

    def exact(self, method: Method, *arguments: Any) -> Any:
        """Run exactly this method, with no selection and no initialisation."""
        try:
            return method.entry()(*arguments)
        except Thrown:
            raise
        except self.vm.exceptions.catchable as error:
            throwable = self.vm.exceptions.throwable_for(error)
        raise Thrown(throwable)

    def static(self, klass: JavaClass | str, signature: str, *arguments: Any) -> Any:
        return self.exact(required_method(self.vm.classes.initialised(klass), signature), *arguments)

    def virtual(self, receiver: JavaObject, signature: str, *arguments: Any) -> Any:
        """Call an instance method as the receiver's class implements it."""
        klass = receiver.vm_class
        method = required_method(klass, signature)
        return self.exact(select_method(klass, method) if method.owner.is_interface else method, receiver, *arguments)


def required_method(klass: JavaClass, signature: str) -> Method:
    method = look_up_method(klass, signature)
    if method is None:
        raise klass.vm.exceptions.new("java/lang/NoSuchMethodError", f"{klass.java_name}.{signature}")
    return method
