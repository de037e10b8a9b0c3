"""java.lang.SecurityManager."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.classfile.model import ACC_NATIVE
from pyjava.vm.invoke.reflection import mirrors_of
from pyjava.vm.threads.callers import calling_methods

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaArray, JavaObject
    from pyjava.vm.machine import Machine

natives = NativeClass("java/lang/SecurityManager")


@natives.method("getClassContext()[Ljava/lang/Class;")
def class_context(vm: Machine, this: JavaObject) -> JavaArray:
    return mirrors_of(vm, [method.owner for method in calling_methods() if not method.flags & ACC_NATIVE])
