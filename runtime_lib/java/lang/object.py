"""java.lang.Object: identity, cloning and wait sets."""

from __future__ import annotations

from functools import cache
from types import CodeType
from typing import TYPE_CHECKING, Any

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.execution.functions import native_function
from pyjava.vm.heap.arrays import REFERENCE_SIZE
from pyjava.vm.host.code import compile_function, make_function

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Function, Method
    from pyjava.vm.heap.objects import JavaArray, JavaObject
    from pyjava.vm.machine import Machine

natives = NativeClass("java/lang/Object")


@natives.leaf("getClass()Ljava/lang/Class;")
def get_class(this: JavaObject) -> JavaObject:
    return this.vm_class.mirror


@natives.factory("hashCode()I")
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
        raise vm.error("java/lang/IllegalArgumentException", "timeout value is negative")
    vm.monitors.wait(this, milliseconds / 1000 or None)


@natives.method("notify()V")
def notify(vm: Machine, this: JavaObject) -> None:
    vm.monitors.notify(this)


@natives.method("notifyAll()V")
def notify_all(vm: Machine, this: JavaObject) -> None:
    vm.monitors.notify(this, everyone=True)


@natives.factory("clone()Ljava/lang/Object;")
def clone(vm: Machine, method: Method) -> Function:
    first_clone = native_function(method, _clone_first_instance, (None,), None)

    def clone_instance(this: JavaObject) -> Any:
        return (this.vm_class.copy or first_clone)(this)

    return clone_instance


def _clone_first_instance(vm: Machine, this: JavaObject) -> Any:
    klass = this.vm_class
    is_cloneable = vm.boot_class("java/lang/Cloneable") in klass.supertypes
    if not is_cloneable or vm.boot_class("java/lang/ref/Reference") in klass.supertypes:
        raise vm.error("java/lang/CloneNotSupportedException", klass.java_name)
    with vm.stack.extended():
        klass.copy = _array_copier(klass, this) if klass.component else _object_copier(klass)
    return klass.copy(this)


def _array_copier(klass: JavaClass, example: Any) -> Function:
    heap, instance_type = klass.vm.heap, klass.instance_type()
    element_size = getattr(example.data, "itemsize", REFERENCE_SIZE)

    def copy(original: JavaArray) -> Any:
        size = len(original.data) * element_size
        heap.allowance -= size
        if heap.allowance < 0:
            heap.make_room(size)
        created = instance_type()
        created.data = original.data[:]
        return created

    return copy


def _object_copier(klass: JavaClass) -> Function:
    slots = [field.slot for field in klass.layout]
    if hasattr(klass.python_type, "vm_peer"):
        slots.append("vm_peer")
    code = _copier_template(len(slots)).replace(co_names=("<type>", *slots))
    return make_function(code, {"<type>": klass.python_type})


@cache
def _copier_template(slots: int) -> CodeType:
    stores = "".join([f" created.slot{number} = original.slot{number}\n" for number in range(slots)])
    return compile_function(f"def copy(original):\n created = python_type()\n{stores} return created")
