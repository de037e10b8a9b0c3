"""java.lang.Object: identity, cloning and wait sets."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.execution.allocators import object_copier
from pyjava.vm.execution.functions import native_function
from pyjava.vm.execution.machine_forms import AsRoutine
from pyjava.vm.heap.arrays import REFERENCE_SIZE

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Function, Method
    from pyjava.vm.heap.objects import JavaArray, JavaObject
    from pyjava.vm.machine import Machine

natives = NativeClass("java/lang/Object")


@natives.leaf("getClass()Ljava/lang/Class;", compiled=AsRoutine("native_get_class"))
def get_class(this: JavaObject) -> JavaObject:
    return this.vm_class.mirror


@natives.factory("hashCode()I", compiled=AsRoutine("native_identity_hash"))
def hash_code(vm: Machine, method: Method) -> Function:
    identity_hash = vm.heap.identity_hash

    def hash_of(this: JavaObject) -> int:
        try:
            return this.vm_header.identity_hash or identity_hash(this)
        except AttributeError:
            return identity_hash(this)

    return hash_of


@natives.method("wait(J)V", "wait0(J)V")
def wait(vm: Machine, this: JavaObject, milliseconds: int) -> None:
    if milliseconds < 0:
        raise vm.exceptions.new("java/lang/IllegalArgumentException", "timeout value is negative")
    vm.monitors.wait(this, milliseconds / 1000 or None)


@natives.method("notify()V")
def notify(vm: Machine, this: JavaObject) -> None:
    vm.monitors.notify(this)


@natives.method("notifyAll()V")
def notify_all(vm: Machine, this: JavaObject) -> None:
    vm.monitors.notify(this, everyone=True)


@natives.factory("clone()Ljava/lang/Object;", compiled=AsRoutine("native_clone"))
def clone(vm: Machine, method: Method) -> Function:
    first_clone = native_function(method, _clone_first_instance, (None,), None)

    def clone_instance(this: JavaObject) -> Any:
        return (this.vm_class.copy or first_clone)(this)

    return clone_instance


def _clone_first_instance(vm: Machine, this: JavaObject) -> Any:
    klass = this.vm_class
    is_cloneable = vm.classes.boot_class("java/lang/Cloneable") in klass.supertypes
    if not is_cloneable or vm.classes.boot_class("java/lang/ref/Reference") in klass.supertypes:
        raise vm.exceptions.new("java/lang/CloneNotSupportedException", klass.java_name)
    with vm.stack.extended():
        klass.copy = _array_copier(klass, this) if klass.component else object_copier(klass)
    return klass.copy(this)


def _array_copier(klass: JavaClass, example: Any) -> Function:
    heap, instance_type = klass.vm.heap, klass.instance_type()
    element_size = getattr(example.data, "itemsize", REFERENCE_SIZE)

    def copy(original: JavaArray) -> Any:
        size = len(original.data) * element_size
        heap.allowance -= size
        if heap.allowance < 0:
            klass.vm.memory.make_room(size)
        created = instance_type()
        created.data = original.data[:]
        return created

    return copy
